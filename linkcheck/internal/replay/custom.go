package replay

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// This file finds the edits that will make a custom step write its files again.

// edits is one search for an edited file. It holds the paths visited, since inputs are shared.
type edits struct {
	*Result
	seen map[string]bool
}

// EditedBefore names, for a person, something whose change will alter what goes into a product, or
// returns "". That is a source or a header, or what a custom step makes one of them or a linked file from.
func (f *Result) EditedBefore(product *build.Product) string {
	return edits{f, map[string]bool{}}.inProduct(product)
}

func (e edits) inProduct(product *build.Product) string {
	for _, unit := range product.Units {
		if edited := e.inUnit(unit); edited != "" {
			return edited
		}
	}
	for _, path := range e.filesOf(product) {
		if edited := e.behindInput(path); edited != "" {
			return edited
		}
	}
	return ""
}

// filesOf returns what a product's command reads, version scripts and the like included.
func (e edits) filesOf(product *build.Product) []string {
	link := e.links[product.Target]
	if link == nil || link.Line == nil {
		return product.Members
	}
	paths := slices.Clone(link.inputs)
	for _, arg := range product.Link.Args {
		for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return r == ',' || r == '=' }) {
			if !filepath.IsAbs(word) {
				word = filepath.Join(product.Link.Dir, word)
			}
			if _, generated := e.Plan.History.Generated(word); generated {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

func (e edits) inUnit(unit *build.Unit) string {
	object, err := e.Store.Stat(unit.Object)
	if err != nil {
		return ""
	}
	headers, _ := e.Plan.History.Headers(unit)
	for _, path := range append([]string{unit.Source}, headers...) {
		if source, err := e.Store.Stat(path); err != nil || source.ModTime().After(object.ModTime()) {
			return e.Plan.Relative(path)
		}
		if edited := e.behindGenerated(path); edited != "" {
			return edited
		}
	}
	return ""
}

func (e edits) behindGenerated(path string) string {
	made, generated := e.Plan.History.Generated(path)
	if !generated || e.seen[path] {
		return ""
	}
	if e.seen[path] = true; made.Changed {
		return "the command that makes " + filepath.Base(path)
	}
	for _, input := range made.Inputs {
		if edited := e.since(input, made.Ran); edited != "" {
			return edited
		}
	}
	return ""
}

// since names the file if it changed after a time, or else an edit that is going to change it.
func (e edits) since(path string, when time.Time) string {
	if info, err := e.Store.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().After(when) {
		return e.Plan.Relative(path)
	}
	if made := e.outputs[e.Store.Canonical(path)]; made != nil && !e.seen[made.path] {
		e.seen[made.path] = true
		if _, err := e.Store.Stat(made.path); err == nil && !e.Plan.History.LinkedAsPlanned(made.product) {
			return "the command that makes " + filepath.Base(made.path)
		}
		inputs := made.product.Members
		if made.link != nil {
			inputs = made.link.inputs
		}
		for _, input := range inputs {
			if edited := e.since(input, when); edited != "" {
				return edited
			}
		}
		return e.inProduct(made.product)
	}
	return e.behindGenerated(path)
}

// behindInput looks behind a linked file that is not one of the project's targets or objects.
func (e edits) behindInput(path string) string {
	canonical := e.Store.Canonical(path)
	if _, own := e.objects[canonical]; own || e.outputs[canonical] != nil {
		return ""
	}
	info, err := e.Store.Stat(path)
	if err != nil {
		return ""
	}
	spelt := path
	if rest, ok := fspath.Below(fspath.Resolved(e.Plan.BuildDir), path); ok {
		spelt = filepath.Join(e.Plan.BuildDir, rest)
	}
	if _, generated := e.Plan.History.Generated(spelt); !generated && !fspath.Within(e.Plan.BuildDir, spelt) {
		return ""
	}
	for _, product := range e.Plan.Products {
		// A file named like a target's is taken for a copy of it.
		if name := filepath.Base(path); name == filepath.Base(product.Output) || name == filepath.Base(product.NameLink) {
			return cmp.Or(e.behindGenerated(spelt), e.since(product.Output, info.ModTime()))
		}
	}
	if edited := e.behindGenerated(spelt); edited != "" {
		return edited
	}
	if newest := e.lazy.newestForeign(); newest.changed.After(info.ModTime()) {
		return e.Plan.Relative(newest.path)
	}
	return ""
}

type datedFile struct {
	path    string
	changed time.Time
}

var sourceName = regexp.MustCompile(`\.([ch](c|h|pp|xx)?|cuh?|[sS]|asm|[fF](90)?|rs|go|zig)$`)

// findNewestForeign returns the last edited source among the files and folders that custom steps name.
// An external project declares no inputs, so this is all that can be known of them.
func (f *Result) findNewestForeign() datedFile {
	var newest datedFile
	seen := map[string]bool{f.Plan.BuildDir: true}
	for _, product := range f.Plan.Products {
		for _, unit := range product.Units {
			seen[unit.Source] = true
		}
	}
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_, notBuildTree := f.Store.Stat(filepath.Join(path, "CMakeCache.txt"))
			if seen[path] || entry.Name() == ".git" || notBuildTree == nil {
				return fs.SkipDir
			}
			seen[path] = true
		case !seen[path] && sourceName.MatchString(path):
			if info, err := entry.Info(); err == nil && info.ModTime().After(newest.changed) {
				newest = datedFile{path, info.ModTime()}
			}
		}
		return nil
	}
	for _, call := range f.Plan.Calls {
		if !strings.HasPrefix(call.Stack[0].Command, "add_custom_") {
			continue
		}
		for path := range strings.SplitSeq(strings.Join(call.Args, ";"), ";") {
			if path = filepath.Clean(path); fspath.Within(f.Plan.SourceDir, path) && !fspath.Within(f.Plan.BuildDir, path) {
				_ = filepath.WalkDir(path, visit)
			}
		}
	}
	return newest
}

// UnsettledArguments names a response file of the product's link that the build may write again, or returns "".
func (f *Result) UnsettledArguments(product *build.Product) string {
	for _, path := range product.ResponseFiles {
		_, generated := f.Plan.History.Generated(path)
		link := f.links[product.Target]
		if generated && (edits{f, map[string]bool{}}).behindGenerated(path) != "" || !generated && link != nil && f.MayAppear(link, []string{path}) {
			return f.Plan.Relative(path)
		}
	}
	return ""
}

// StepsTiedTo returns the arguments of each custom command that runs as part of building a target.
func (f *Result) StepsTiedTo(target *graph.Target) [][]string {
	return f.lazy.tiedSteps()[target.Name]
}

func (f *Result) indexTiedSteps() map[string][][]string {
	steps := map[string][][]string{}
	for _, call := range f.Plan.Calls {
		if call.Stack[0].Command == "add_custom_command" && len(call.Args) > 2 && call.Args[0] == "TARGET" {
			steps[call.Args[1]] = append(steps[call.Args[1]], call.Args[2:])
		}
	}
	return steps
}

// MayAppear reports whether a custom command or an external project could make one of these paths.
func (f *Result) MayAppear(link *Link, candidates []string) bool {
	inBuildTree := func(path string) bool { return fspath.Within(f.Plan.BuildDir, filepath.Clean(path)) }
	couldBeMade := func(path string) bool {
		_, err := f.Store.Stat(filepath.Dir(path))
		return inBuildTree(path) || fspath.Within(f.Plan.SourceDir, path) || err != nil && !strings.HasPrefix(path, "/usr/") && !strings.HasPrefix(path, "/lib")
	}
	if link.AfterCustomStep && slices.ContainsFunc(candidates, couldBeMade) {
		return true
	}
	if len(f.Plan.Calls) == 0 { // without a trace, custom commands are unknown
		return slices.ContainsFunc(candidates, inBuildTree)
	}
	names := map[string]bool{}
	for _, path := range candidates {
		names[filepath.Base(path)] = true
	}
	for _, call := range f.Plan.Calls {
		if !strings.HasPrefix(call.Stack[0].Command, "add_custom_") {
			continue
		}
		text := strings.Join(call.Args, " ")
		for name := range names {
			if strings.Contains(text, name) {
				return true
			}
		}
		// A step tied to a target can write anything, under a name that is not spelled out.
		if call.Args[0] == "TARGET" && slices.ContainsFunc(candidates, inBuildTree) {
			return true
		}
	}
	return false
}
