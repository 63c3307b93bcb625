package link

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
)

var missingEdge = rule{&diag.Rule{
	Name:    "missing-edge",
	Command: diag.Check,
	Summary: "A target uses a library that it does not link.",
	Explanation: `No edge leads from the target that uses the symbol to the library that defines it. The provider is
sought among the project's targets, then on disk along the link's search path. The edge belongs on
the target whose code makes the call, which need not be the one that fails.`,
}, diagnoseMissingEdge}

func diagnoseMissingEdge(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || f.Symbol == "main" && p.Providers.For(f) == nil {
		return nil
	}
	provider := p.Providers.For(f)
	if provider == nil && len(p.Providers.Compiled()[f.Symbol]) == 0 {
		provider = p.Providers.OnDisk(f)
	}
	if provider == nil {
		return nil
	}
	user := p.consumers(group{f}, provider.Target)[0]
	if provider.Target != nil && provider.Target.Type != graph.ObjectLibrary && p.Routes.Closure(user).Has(provider.Target) && p.Routes.Closure(f.Home.Target).Has(provider.Target) && !provider.Target.Type.IsRaw() {
		return nil // it does link it, so the cause is another
	}
	return &cause{key: keyOf(user.Name, provider.Key()), describe: func(g group) diagnostic {
		item := p.itemFor(provider, f)
		d := diagnostic{
			reason: user.Name + " does not link " + item, at: p.lastLinkOf(user),
			notes: []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(p.Routes.Path(f.Link.Target, user))},
			fixes: []fix{linkDirectly(p.consumers(g, provider.Target), item), linkDirectly(g.homes(), item), linkDirectly(g.targets(), item)},
		}
		if global, ok := shareImported(provider.Target, d.fixes[0]); ok {
			d.fixes = append(d.fixes, global)
		}
		if provider.Path != "" {
			d.libraries = []string{provider.Path}
		}
		return d
	}}
}
