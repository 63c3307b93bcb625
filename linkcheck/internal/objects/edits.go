package objects

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// editSearch looks for an edit that will make the build write a file again. Its methods name the edited
// file for a person, or return "". It holds the paths visited, since inputs are shared and may form a cycle.
type editSearch struct {
	*tree
	seen map[string]bool
}

func (t *tree) newSearch() editSearch { return editSearch{t, map[string]bool{}} }

// visit reports whether the path is new to the search.
func (e editSearch) visit(path string) bool {
	isNew := !e.seen[path]
	e.seen[path] = true
	return isNew
}

func first[T any](items []T, search func(T) string) string {
	for _, item := range items {
		if edited := search(item); edited != "" {
			return edited
		}
	}
	return ""
}

func (e editSearch) inUnit(unit *build.Unit) string {
	object, err := e.store.Stat(unit.Object)
	if err != nil {
		return ""
	}
	inFile := func(path string) string {
		file := e.sourceFile(path)
		if file.gone || file.modified.After(object.ModTime()) {
			return e.plan.Relative(path)
		}
		if file.generated {
			return e.behindGenerated(path)
		}
		return ""
	}
	return cmp.Or(inFile(unit.Source), first(e.headers(unit), inFile))
}

// inInputs looks behind what a product's command reads, version scripts and the like included.
func (e editSearch) inInputs(product *build.Product) string {
	if !e.steps.exist() {
		return ""
	}
	paths := slices.Clone(e.options.Inputs(product))
	if product.Link != nil {
		for _, arg := range product.Link.Args {
			for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return r == ',' || r == '=' }) {
				if !filepath.IsAbs(word) {
					word = filepath.Join(product.Link.Dir, word)
				}
				if _, generated := e.plan.History.Generated(word); generated {
					paths = append(paths, word)
				}
			}
		}
	}
	return first(paths, e.behindInput)
}

func (e editSearch) behindGenerated(path string) string {
	made, generated := e.generation(path)
	if !generated || !e.visit(path) {
		return ""
	}
	if made.Changed {
		return "the command that makes " + filepath.Base(path)
	}
	return first(made.Inputs, func(input string) string { return e.since(input, made.Ran) })
}

// since names the file if it changed after a time, or else an edit that is going to change it.
func (e editSearch) since(path string, when time.Time) string {
	canonical := e.store.Canonical(path)
	_, reconfigured := e.overlay[canonical]
	if info, err := e.store.Stat(path); reconfigured || err == nil && info.Mode().IsRegular() && info.ModTime().After(when) {
		return e.plan.Relative(path)
	}
	product := e.options.Maker(canonical)
	if product == nil || !e.visit(product.Target.Name) {
		return e.behindGenerated(path)
	}
	if _, err := e.store.Stat(product.Output); err == nil && !e.plan.History.LinkedAsPlanned(product) {
		return "the command that makes " + filepath.Base(product.Output)
	}
	if edited := first(e.options.Inputs(product), func(input string) string { return e.since(input, when) }); edited != "" {
		return edited
	}
	reflagged := func(unit *build.Unit) string {
		if e.plan.History.CompiledBy(unit) == build.OtherCommand {
			return "the command that compiles " + e.plan.Relative(unit.Source)
		}
		return ""
	}
	return cmp.Or(first(product.Units, e.inUnit), first(product.Units, reflagged), e.inInputs(product))
}

// behindInput looks behind a linked file that is not one of the project's targets or objects.
func (e editSearch) behindInput(path string) string {
	if e.options.Maker(e.store.Canonical(path)) != nil {
		return ""
	}
	info, err := e.store.Stat(path)
	if err != nil {
		return ""
	}
	if rest, ok := fspath.Below(e.store.Canonical(e.plan.BuildDir+"/."), path); ok {
		path = filepath.Join(e.plan.BuildDir, rest)
	}
	if _, generated := e.plan.History.Generated(path); !generated && !fspath.Within(e.plan.BuildDir, path) {
		return ""
	}
	if edited := e.behindGenerated(path); edited != "" {
		return edited
	}
	for _, product := range e.plan.Products {
		// A file named like a target's is taken for a copy of it.
		if name := filepath.Base(path); slices.ContainsFunc(product.Files(), func(file string) bool { return name == filepath.Base(file) }) {
			return e.since(product.Output, info.ModTime())
		}
	}
	if newest := e.steps.newestSource(); newest.changed.After(info.ModTime()) {
		return e.plan.Relative(newest.path)
	}
	return ""
}
