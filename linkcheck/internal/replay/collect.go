package replay

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

// collector turns what the models met into failures.
type collector struct{ *Result }

// failures gathers all that the models found, before any rule explains it.
func (c collector) failures() []*Failure {
	var all, ofLibraries []*Failure
	used := c.loadedByOthers()
	for _, link := range c.Links {
		found := c.linkFailures(link)
		all = append(all, found...)
		switch {
		case slices.ContainsFunc(found, func(f *Failure) bool { return f.How != Unanalysed }):
		case c.Plan.ForWindows:
			all = append(all, c.notBeside(link)...)
		case link.Process == nil:
		case link.Target.Type == graph.Executable:
			failures := c.loadFailures(link)
			all = append(append(all, failures...), relativeNeeds(link, failures)...)
		default:
			ofLibraries = append(ofLibraries, c.underlinked(link)...)
			if !used[link.Process.Objects[0].Module] && !link.Process.NoLoader {
				ofLibraries = append(ofLibraries, c.loadFailures(link)...)
			}
		}
	}
	// Skip a library's failure that a program's own failure already names.
	type reference struct {
		user   *objfile.Module
		target *graph.Target
		what   string
	}
	of := func(f *Failure) reference {
		if f.Symbol != "" {
			return reference{target: f.User.Target, what: f.Symbol}
		}
		return reference{user: f.User.Module, what: f.Name}
	}
	breaking := map[reference]bool{}
	for _, f := range all {
		breaking[of(f)] = true
	}
	all = append(all, slices.DeleteFunc(ofLibraries, func(f *Failure) bool { return breaking[of(f)] })...)
	for _, f := range all {
		c.traceOrigin(f)
		if f.Doubt == "" && f.How != Unanalysed && f.How != NeedsHost {
			f.Doubt = c.weakEvidence(f)
		}
	}
	return all
}

// relativeNeeds finds the libraries that a program names by a path from the build folder, unless it fails even there.
func relativeNeeds(link *Link, failures []*Failure) (found []*Failure) {
	for _, name := range link.Module.Needed {
		if IsRelativeNeed(name) && !slices.ContainsFunc(failures, func(f *Failure) bool { return f.Name == name }) {
			found = append(found, &Failure{
				Link: link, How: ByFolder, User: User{Path: link.Output, Target: link.Target, Module: link.Module},
				Problem: linker.Problem{Kind: linker.NotFound, Name: name, Doubt: "it does start in the build folder"},
			})
		}
	}
	return found
}

// IsRelativeNeed reports whether the loader takes a DT_NEEDED entry for a path from the working folder.
func IsRelativeNeed(name string) bool {
	return strings.Contains(name, "/") && name[0] != '/' && name[0] != '$'
}

// weakEvidence says why the inputs behind a failure may be out of date, or returns "".
func (c collector) weakEvidence(f *Failure) string {
	prerequisites := c.Prerequisites(f.Link.Target)
	for _, product := range prerequisites {
		if doubt := c.Objects.CommandDoubt(product); doubt != "" {
			return doubt
		}
	}
	followsFromCommand := f.How != ByLoader && f.Symbol == "" &&
		slices.Contains([]linker.ProblemKind{linker.NotFound, linker.BadOption, linker.SharedInStaticLink, linker.BadInput}, f.Kind)
	if followsFromCommand || f.How == BySources {
		return ""
	}
	// Any object in the link may gain the definition or lose the reference.
	failed := objects.Reference{Symbol: f.Symbol, User: f.User.Object, NotPIC: f.Kind == linker.NotPIC || f.Kind == linker.CopiesProtected}
	failed.Program = f.Link.Target.Type == graph.Executable && f.Kind != linker.CopiesProtected
	for _, product := range prerequisites {
		if doubt := cmp.Or(c.Objects.Edited(product), c.Objects.Steps.Rewrites(product.Target), c.Objects.FlagsDoubt(product, failed)); doubt != "" {
			return doubt
		}
	}
	return ""
}

// traceOrigin follows a library's reference back to the object that has it, if the project builds the library.
func (c collector) traceOrigin(f *Failure) {
	f.Home, f.Origin = f.Link, f.User
	own := c.LinkOf(f.User.Target)
	if f.User.Module == nil || f.Symbol == "" || own.Replay() == nil {
		return
	}
	f.Home = own
	for _, version := range []string{"", f.Version} {
		if referrer := own.Replay().Resolve(f.Symbol, version).Referrer; referrer.Object != nil {
			f.Origin = c.UserAt(referrer)
		}
	}
}

func (c collector) linkFailures(link *Link) []*Failure {
	ld := link.problems
	switch {
	case link.Refused != "":
		return []*Failure{{Link: link, How: ByDriver, Problem: linker.Problem{Kind: linker.BadOption, Detail: link.Refused}}}
	case link.Unanalysed != "":
		return []*Failure{{Link: link, How: Unanalysed, Problem: linker.Problem{Detail: link.Unanalysed}}}
	case ld == nil:
		return nil
	}
	var found []*Failure
	for _, problem := range ld.Problems {
		f := &Failure{Problem: problem, Link: link, User: c.UserAt(problem.User)}
		if c.Plan.ForWindows && f.LacksSymbol() {
			f.Symbol, f.Imported = strings.CutPrefix(f.Symbol, objfile.ImportPrefix)
		}
		if problem.Kind == linker.NotPIC {
			if compiled, ok := c.ObjectAt(f.User.Object.Path); ok && c.Objects.AssumedPIC(compiled.Unit, link.Module.Program) {
				continue
			}
		}
		found = append(found, f)
	}
	if ld.Partial && ld.ChecksLibraries && len(found) == 0 {
		found = c.likelyFailures(link)
	}
	if len(found) == 0 {
		for _, what := range ld.Unmodelled {
			found = append(found, &Failure{Link: link, How: Unanalysed, Problem: linker.Problem{Detail: "linkgraph does not model " + what}})
		}
	}
	return found
}

// likelyFailures covers a link whose objects are not all compiled. It is known that GNU ld will not
// find a library; what is asked of that library comes from the imports so far and from the sources.
func (c collector) likelyFailures(link *Link) []*Failure {
	ld := link.problems
	var found []*Failure
	for _, in := range ld.Inputs {
		shared := in.Module()
		if shared == nil || in.Dropped {
			continue
		}
		u := c.UserAt(linker.Place{Input: in})
		add := func(symbol, version string, mention *finding.Location) {
			if ld.Resolve(symbol, version).Place.Input == nil {
				problem := linker.Problem{Kind: linker.Undefined, Symbol: symbol, Version: version, User: linker.Place{Input: in}}
				found = append(found, &Failure{Problem: problem, Link: link, How: BySources, User: u, Mention: mention})
			}
		}
		for _, missing := range ld.Missing {
			if !slices.Contains(shared.Needed, missing.Name) {
				continue
			}
			provider := c.Libraries.WithSONAME(missing.Name, u)
			for _, imported := range shared.Imports() {
				if !imported.Weak && (provider == nil && !shared.Partial || provider != nil && provider.Defines(imported.Name)) {
					add(imported.Name, imported.Version, nil)
				}
			}
			for _, mention := range c.Sources.Mentioned(u.Target, provider) {
				add(mention.Name, "", &finding.Location{File: c.Plan.Relative(mention.File), Line: mention.Line, Column: 1})
			}
		}
	}
	return found
}
