package link

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

var missingEdge = rule{&diag.Rule{
	Name:    "missing-edge",
	Command: diag.Check,
	Summary: "A target uses a library that it does not link.",
	Explanation: `No edge leads from the target that uses the symbol to the library that defines it. The provider is
sought among the project's targets, then on disk along the link's search path. The edge belongs on
the target whose code makes the call, which need not be the one that fails.`,
}, diagnoseMissingEdge}

// lackedEdge is a library, and the target that should link it.
type lackedEdge struct {
	user     *graph.Target
	provider *lookup.Provider
}

func (p *pass) lackedEdge(f *failure) (edge lackedEdge, ok bool) {
	if !f.LacksSymbol() || f.Symbol == "main" && p.Providers.For(f) == nil {
		return edge, false
	}
	provider := p.Providers.For(f)
	if provider == nil && len(p.Providers.Compiled()[f.Symbol]) == 0 {
		if provider = p.Providers.OnDisk(f); provider != nil && p.meansItsOwn(f) {
			return edge, false
		}
	}
	if provider == nil {
		return edge, false
	}
	user, to := p.consumers(group{f}, provider.Target)[0], provider.Target
	linked := to != nil && to.Type != graph.ObjectLibrary && !to.Type.IsRaw() && p.Routes.Closure(user).Has(to) && p.Routes.Closure(f.Home.Target).Has(to)
	return lackedEdge{user, provider}, !linked
}

// meansItsOwn is true where the project has a definition that the reference is surely for, so that a library on disk
// has only a namesake.
func (p *pass) meansItsOwn(f *failure) bool {
	return p.definitionInHeader(f).line > 0 || unlistedDefinition(p, f.Symbol, func(file string) bool {
		return slices.ContainsFunc(p.Prerequisites(f.Home.Target), func(product *build.Product) bool { return compiledBefore(p, product, file) })
	}).line > 0
}

// allLacking returns the targets of the loop or function that makes the user, if there are several and each lacks the edge.
func (p *pass) allLacking(edge lackedEdge) []*graph.Target {
	siblings := p.editor.MadeTogether(edge.user)
	if len(siblings) < 2 {
		return nil
	}
	if p.lackedEdges == nil {
		p.lackedEdges = map[string]bool{}
		for _, f := range p.Failures {
			if other, ok := p.lackedEdge(f); ok {
				p.lackedEdges[keyOf(other.user.Name, other.provider.Key())] = true
			}
		}
	}
	return memo.Get(&p.lackingSiblings, [2]string{siblings[0].Name, edge.provider.Key()}, func() []*graph.Target {
		if slices.ContainsFunc(siblings, func(t *graph.Target) bool { return !p.lackedEdges[keyOf(t.Name, edge.provider.Key())] }) {
			return nil
		}
		return siblings
	})
}

func diagnoseMissingEdge(p *pass, f *failure) *cause {
	edge, ok := p.lackedEdge(f)
	if !ok {
		return nil
	}
	user, provider, siblings := edge.user, edge.provider, p.allLacking(edge)
	key := user.Name
	if siblings != nil {
		key = siblings[0].Name
	}
	return &cause{key: keyOf(key, provider.Key()), describe: func(g group) diagnostic {
		item := p.itemFor(provider, f)
		d := diagnostic{
			reason: user.Name + " does not link " + item, at: p.lastLinkOf(user),
			notes: []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(p.Routes.Path(f.Link.Target, user))},
			fixes: []fix{linkDirectly(p.consumers(g, provider.Target), item), linkDirectly(g.homes(), item), linkDirectly(g.targets(), item)},
		}
		if global, ok := shareImported(provider.Target, d.fixes[0]); ok {
			d.fixes = append(d.fixes, global)
		}
		if siblings != nil {
			d.reason = "none of " + prose.List(names(siblings), 3) + " links " + item
			usual := p.editor.UsualName(item, user)
			d.fixes = slices.Insert(d.fixes, 0, newFix("link "+prose.List(names(siblings), 3)+" to "+usual+" where they are made", patch.LinkAll{Targets: siblings, Item: usual}))
		}
		if provider.Target != nil && p.Routes.ClosesCycle(user, provider.Target) {
			d.notes = append(d.notes, "It cannot, since CMake allows a cycle only among archives: "+lookup.Chain(p.Routes.Path(provider.Target, user)))
			d.fixes = []fix{newFix("move " + g.it() + " into " + user.Name + " or a library below it, or have " + item + " pass in a callback")}
		}
		if provider.Path != "" {
			d.libraries = []string{provider.Path}
		}
		return d
	}}
}
