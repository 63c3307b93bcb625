package rules

import (
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/replay"
)

var underlinkedLibrary = &Rule{
	Name:    "underlinked-library",
	Summary: "A shared library links, but leaves symbols for which it brings no provider.",
	Explanation: `A shared library may leave symbols undefined, and then fails in any process that does not happen to
supply them. This is a warning, with the cause that the other rules find. It is silent when a
program of the project exports the symbol, and for a MODULE that calls a well-known host such as
Python.`,
	// Its failures have the same causes as any undefined symbol; see inquiry.explain.
	diagnose: func(*inquiry, *failure) *cause { return nil },
}

// Interpreters and servers that load modules export these.
var hostPrefixes = strings.Fields("Py _Py napi_ node_ _ZN2v8 _ZN4node uv_ lua rb_ ruby_ Perl_ PL_ zend_ php_ Rf_ R_ Tcl_ ap_ apr_ ngx_ jl_ ijl_ enif_")

// looseEnds lists a library's imports that neither its own link nor a program of the project provides.
func (q *inquiry) looseEnds(link *replay.Link) []*failure {
	var found []*failure
	for _, unresolved := range link.Process.Unresolved {
		symbol := unresolved.Symbol
		if unresolved.By != link.Process.Objects[0] || symbol.Doubtful || q.hostProvides(link, symbol.Name) {
			continue
		}
		// The loader may lack a library that the link had.
		if ld := q.Replay(link); ld == nil || ld.Resolve(symbol.Name, "").Place.Input != nil {
			continue
		}
		problem := linker.Problem{Kind: linker.Undefined, Symbol: symbol.Name, Version: symbol.Version}
		found = append(found, &failure{Problem: problem, link: link, stage: byLooseEnd, user: q.loadedUser(unresolved.By)})
	}
	return found
}

func (q *inquiry) hostProvides(library *replay.Link, symbol string) bool {
	module := library.Target.Type == graph.ModuleLibrary
	// Clang puts a sanitizer's runtime in the program alone.
	if strings.HasPrefix(instrumentationOption(symbol), "-fsanitize") || strings.HasPrefix(symbol, "__sanitizer_") ||
		module && slices.ContainsFunc(hostPrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) }) {
		return true
	}
	return slices.ContainsFunc(q.Links, func(host *replay.Link) bool {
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
