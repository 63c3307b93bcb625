package objects

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// Steps says what a plan's custom commands and external projects may do. linkgraph never runs them.
type Steps struct {
	plan  *build.Plan
	store *objfile.Store
	calls []build.Call
	// tied holds, by target, the arguments of each command that runs as part of building it.
	tied         map[string][]string
	newestSource func() datedFile
	// runFirst is set if any product waits for a custom target.
	runFirst bool
}

func newSteps(plan *build.Plan, store *objfile.Store) *Steps {
	steps := &Steps{plan: plan, store: store, tied: map[string][]string{}}
	steps.newestSource = sync.OnceValue(steps.findNewestSource)
	steps.runFirst = slices.ContainsFunc(plan.Products, func(product *build.Product) bool { return product.AfterCustomStep })
	for _, call := range plan.Calls {
		if !strings.HasPrefix(call.Stack[0].Command, "add_custom_") {
			continue
		}
		steps.calls = append(steps.calls, call)
		if len(call.Args) > 2 && call.Args[0] == "TARGET" {
			steps.tied[call.Args[1]] = append(steps.tied[call.Args[1]], strings.Join(call.Args[2:], " "))
		}
	}
	return steps
}

// unknown is true of a plan with no trace.
func (s *Steps) unknown() bool { return len(s.plan.Calls) == 0 }

func (s *Steps) exist() bool { return s.unknown() || len(s.calls) > 0 }

// MayTouch reports whether a step could change a target's file after it is made.
func (s *Steps) MayTouch(target *graph.Target) bool {
	return s.unknown() || len(s.tied[target.Name]) > 0
}

// symbolEditor matches the tools that rename symbols or merge archives. Saving debug information does neither.
var symbolEditor = memo.Regexp(`(^|[ /-])ar (-M|-?[a-z]*[qr][a-z]*\b)|objcopy .*--(redefine-sym|(prefix|globalize|localize|weaken|add|keep-global)-symbol|localize-hidden|weaken)`)

// Rewrites says that a step gives an archive other symbols than its objects have, or returns "".
func (s *Steps) Rewrites(target *graph.Target) string {
	if target.Type == graph.StaticLibrary && slices.ContainsFunc(s.tied[target.Name], symbolEditor().MatchString) {
		return "a custom build step rewrites " + target.Name
	}
	return ""
}

var runPathTool = memo.Regexp(`(?i)patchelf|chrpath|rpath`)

// MayEditRunPath reports whether any step could change a file's run path.
func (s *Steps) MayEditRunPath() bool {
	return slices.ContainsFunc(s.calls, func(call build.Call) bool { return slices.ContainsFunc(call.Args, runPathTool().MatchString) })
}

// MayMake reports whether a step could make one of these paths in time for a product.
func (s *Steps) MayMake(product *build.Product, candidates []string) bool {
	inBuildTree := func(path string) bool { return fspath.Within(s.plan.BuildDir, filepath.Clean(path)) }
	couldBeMade := func(path string) bool {
		_, err := s.store.Stat(filepath.Dir(path))
		return inBuildTree(path) || fspath.Within(s.plan.SourceDir, path) || err != nil && !strings.HasPrefix(path, "/usr/") && !strings.HasPrefix(path, "/lib")
	}
	if product.AfterCustomStep && slices.ContainsFunc(candidates, couldBeMade) {
		return true
	}
	// A step tied to a target can write anything, under a name that is not spelled out.
	if (s.unknown() || len(s.tied) > 0) && slices.ContainsFunc(candidates, inBuildTree) {
		return true
	}
	return slices.ContainsFunc(lists.Distinct(candidates, filepath.Base), s.mention)
}

// mention reports whether a file's name is in the arguments of any step.
func (s *Steps) mention(name string) bool {
	return slices.ContainsFunc(s.calls, func(call build.Call) bool {
		return slices.ContainsFunc(call.Args, func(arg string) bool { return strings.Contains(arg, name) })
	})
}

// undeclaredInputs returns the project's files that are named beside a file of the build tree, by the custom targets
// that may write it without saying so.
func (s *Steps) undeclaredInputs(path string) (inputs []string) {
	if !s.runFirst || !fspath.Within(s.plan.BuildDir, path) {
		return nil
	}
	namesIt := func(word string) bool { return filepath.Base(word) == filepath.Base(path) }
	for _, call := range s.calls {
		words := strings.Split(strings.Join(call.Args, ";"), ";")
		if call.Stack[0].Command == "add_custom_target" && slices.ContainsFunc(words, namesIt) {
			inputs = append(inputs, slices.DeleteFunc(words, func(word string) bool { return !s.inSources(word) })...)
		}
	}
	return inputs
}

func (s *Steps) inSources(path string) bool {
	return fspath.Within(s.plan.SourceDir, path) && !fspath.Within(s.plan.BuildDir, path)
}

type datedFile struct {
	path    string
	changed time.Time
}

var sourceName = memo.Regexp(`\.([ch](c|h|pp|xx)?|cuh?|[sS]|asm|[fF](90)?|rs|go|zig)$`)

// findNewestSource returns the last edited source among the files and folders that the steps name.
// An external project declares no inputs, so this is all that can be known of them.
func (s *Steps) findNewestSource() datedFile {
	var newest datedFile
	seen := map[string]bool{s.plan.BuildDir: true}
	for _, product := range s.plan.Products {
		for _, unit := range product.Units {
			seen[unit.Source] = true
		}
	}
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_, notBuildTree := s.store.Stat(filepath.Join(path, "CMakeCache.txt"))
			if seen[path] || entry.Name() == ".git" || notBuildTree == nil {
				return fs.SkipDir
			}
			seen[path] = true
			_, _ = s.store.Stat(path) // so that a new file here outdates a cached report
		case !seen[path] && sourceName().MatchString(path):
			if info, err := s.store.Stat(path); err == nil && info.ModTime().After(newest.changed) {
				newest = datedFile{path, info.ModTime()}
			}
		}
		return nil
	}
	for _, call := range s.calls {
		for path := range strings.SplitSeq(strings.Join(call.Args, ";"), ";") {
			path = filepath.Clean(path)
			if s.inSources(path) {
				_ = filepath.WalkDir(path, visit)
			}
		}
	}
	return newest
}

// MayEditRunPathOf reports whether a step tied to the target could change its run path.
func (s *Steps) MayEditRunPathOf(target *graph.Target) bool {
	return slices.ContainsFunc(s.tied[target.Name], runPathTool().MatchString)
}

var madeByQt = memo.Regexp(`^(moc_.*\.cpp|.*\.moc|ui_.*\.h)$`)

// MayMakeHeader reports whether a step could put a header into one of these folders in time for a product.
func (s *Steps) MayMakeHeader(product *build.Product, name string, dirs []string) bool {
	base := filepath.Base(name)
	isOutputDir := func(dir string) bool {
		_, err := s.store.Stat(dir)
		return err != nil || fspath.Within(s.plan.BuildDir, dir)
	}
	stepRuns := s.unknown() || product.AfterCustomStep || madeByQt().MatchString(base) || s.tied[product.Target.Name] != nil
	return stepRuns && slices.ContainsFunc(dirs, isOutputDir) || s.mention(base)
}
