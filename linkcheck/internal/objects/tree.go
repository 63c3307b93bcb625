package objects

import (
	"slices"
	"strings"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// tree judges the objects that the build made, by their times and the build tool's records.
type tree struct {
	plan    *build.Plan
	store   *objfile.Store
	options Options
	steps   *Steps
	// overlay and absent are the plan's, by canonical path.
	overlay map[string]string
	absent  map[string]bool

	evidence    memo.Table[*build.Unit, Evidence]
	headerLists memo.Table[*build.Unit, []string]
	sourceFiles memo.Table[string, sourceFile]
}

func newTree(plan *build.Plan, store *objfile.Store, options Options) *tree {
	t := &tree{plan: plan, store: store, options: options, steps: newSteps(plan, store), overlay: map[string]string{}, absent: map[string]bool{}}
	for path, text := range plan.Overlay {
		t.overlay[store.Canonical(path)] = text
	}
	for _, path := range plan.Absent {
		t.absent[store.Canonical(path)] = true
	}
	return t
}

// inTree judges the object that the build made.
func (t *tree) inTree(unit *build.Unit) Evidence {
	return t.evidence.Get(unit, func() Evidence {
		if _, err := t.store.Stat(unit.Object); err != nil {
			return Evidence{Missing, NotCompiled}
		}
		if edited := t.newSearch().inUnit(unit); edited != "" {
			return Evidence{Stale, changed(edited)}
		}
		switch source := t.plan.Relative(unit.Source); t.maker(unit) {
		case build.OtherCommand:
			return Evidence{Reflagged, source + " was compiled with other flags than it has now"}
		case build.Unrecorded:
			return Evidence{Unrecorded, "the build has no record of how " + source + " was compiled"}
		}
		return Evidence{Kind: Current}
	})
}

func changed(what string) string { return what + " changed after the last compile" }

var includesHeaders = memo.Regexp(`\.(c|C|cc|cpp|cxx|c\+\+|cu|hip)$`)

// maker counts an object as unrecorded if its headers are, since any of them may have changed.
func (t *tree) maker(unit *build.Unit) build.Maker {
	maker := t.plan.History.CompiledBy(unit)
	if maker == build.SameCommand && includesHeaders().MatchString(unit.Source) && len(t.headers(unit)) == 0 {
		return build.Unrecorded
	}
	return maker
}

func (t *tree) headers(unit *build.Unit) []string {
	return t.headerLists.Get(unit, func() []string {
		headers, _ := t.plan.History.Headers(unit)
		// The compiler does not list the headers that it got from a precompiled one.
		if unit.Precompiled != nil && len(headers) > 0 {
			headers = slices.DeleteFunc(lists.Unique(slices.Concat(headers, t.headers(unit.Precompiled))), func(path string) bool {
				return path == unit.Precompiled.Source || path == unit.Precompiled.Object
			})
		}
		return headers
	})
}

// read returns the files that went into the tree's object, the source first.
func (t *tree) read(unit *build.Unit) []string {
	if headers := t.headers(unit); len(headers) > 0 && headers[0] == unit.Source {
		return headers[:len(headers):len(headers)]
	}
	return append([]string{unit.Source}, t.headers(unit)...)
}

// sourceFile is the state of a source or header.
type sourceFile struct {
	modified time.Time
	// gone is set for a file that is absent, or that the next configure run will replace.
	gone, generated bool
	// linksToReplaced is set for a symbolic link, through which a compiler would see the text on disk.
	linksToReplaced bool
}

// sourceFile asks once for each of the headers that hundreds of units share.
func (t *tree) sourceFile(path string) sourceFile {
	return t.sourceFiles.Get(path, func() sourceFile {
		info, err := t.store.Stat(path)
		if err != nil || len(t.absent) > 0 && t.absent[t.store.Canonical(path)] {
			return sourceFile{gone: true}
		}
		file := sourceFile{modified: info.ModTime()}
		if len(t.overlay) > 0 {
			_, replaced := t.overlay[t.store.Canonical(path)]
			if !replaced && t.isOwn(path) {
				_, file.linksToReplaced = t.overlay[fspath.Resolved(path)]
			}
			file.gone = replaced || file.linksToReplaced
		}
		_, file.generated = t.generation(path)
		return file
	})
}

// generation describes the custom command that makes a file, whether or not it declares that.
func (t *tree) generation(path string) (build.Generation, bool) {
	if made, declared := t.plan.History.Generated(path); declared {
		return made, true
	}
	inputs := t.steps.undeclaredInputs(path)
	if len(inputs) == 0 {
		return build.Generation{}, false
	}
	// A custom target runs in every build, and may leave the file as it was.
	made := build.Generation{Inputs: inputs, Ran: t.lastBuild()}
	info, err := t.store.Stat(path)
	if err == nil && info.ModTime().After(made.Ran) {
		made.Ran = info.ModTime()
	}
	return made, err == nil
}

// lastBuild returns the time of the newest object.
func (t *tree) lastBuild() (last time.Time) {
	for _, product := range t.plan.Products {
		for _, unit := range product.Units {
			if info, err := t.store.Stat(unit.Object); err == nil && info.ModTime().After(last) {
				last = info.ModTime()
			}
		}
	}
	return last
}

func (t *tree) isOwn(path string) bool {
	return fspath.Within(t.plan.SourceDir, path) || fspath.Within(t.plan.BuildDir, path)
}

// foundBefore returns the path at which the unit's last compile found a header, or "".
func (t *tree) foundBefore(unit *build.Unit, header string) string {
	return first(t.headers(unit), func(path string) string {
		if strings.HasSuffix(path, "/"+header) {
			return path
		}
		return ""
	})
}
