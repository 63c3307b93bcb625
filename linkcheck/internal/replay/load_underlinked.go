package replay

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
)

var sanitizerSymbol = memo.Regexp(`^__(sanitizer|(a|t|ub|m|hwa|l)san)_`)

// underlinked lists a library's imports that neither its own link nor a program of the project provides.
func (c collector) underlinked(link *Link) []*Failure {
	var found []*Failure
	for _, unresolved := range link.Process.Unresolved {
		symbol := unresolved.Symbol
		if unresolved.By != link.Process.Objects[0] || symbol.Doubtful || c.hostProvides(link, symbol.Name) {
			continue
		}
		// The loader may lack a library that the link had.
		if ld := link.Replay(); ld == nil || ld.Resolve(symbol.Name, "").Place.Input != nil {
			continue
		}
		problem := linker.Problem{Kind: linker.Undefined, Symbol: symbol.Name, Version: symbol.Version}
		found = append(found, &Failure{Problem: problem, Link: link, How: Underlinked, User: c.LoadedUser(unresolved.By)})
	}
	return found
}

func (c collector) hostProvides(library *Link, symbol string) bool {
	module := library.Target.Type == graph.ModuleLibrary
	// Clang puts a sanitizer's runtime in the program alone.
	if sanitizerSymbol().MatchString(symbol) || module && loader.IsHostAPI(symbol) {
		return true
	}
	return slices.ContainsFunc(c.Links, func(host *Link) bool {
		switch {
		case host.Target.Type != graph.Executable:
			return false
		case host.Module.Partial:
			return module // nothing can be said until the host is compiled
		case module && host.Process != nil:
			return slices.ContainsFunc(host.Process.Objects, func(o *loader.Object) bool { return o.Module.Defines(symbol) })
		}
		return host.Module.Defines(symbol)
	})
}
