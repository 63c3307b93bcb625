package link

import (
	"fmt"
	"path/filepath"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
)

var importedInterface = rule{&diag.Rule{
	Name:    "incomplete-imported-target",
	Command: diag.Check,
	Summary: "A prebuilt library needs another one that its imported target does not list.",
	Explanation: `An archive records no dependencies, and a shared library may have been linked without some of its
own. The imported target must then list them in INTERFACE_LINK_LIBRARIES. The provider is sought
among the project's targets, beside the library and along the link's search path.`,
}, diagnoseImported}

func diagnoseImported(p *pass, f *failure) *cause {
	user := f.Origin.Target
	if !f.LacksSymbol() || p.Builds(user) || f.Origin.Path == "" || user == nil && f.Origin.Object != nil && f.Symbol == "main" {
		return nil
	}
	provider := p.Providers.For(f)
	if provider == nil {
		if provider = p.Providers.OnDisk(f); provider == nil {
			return nil
		}
	}
	return &cause{key: keyOf(f.Origin.Path, provider.Key()), describe: func(g group) diagnostic { return describeImported(p, g, provider) }}
}

func describeImported(p *pass, g group, provider *lookup.Provider) diagnostic {
	f := g[0]
	user := f.Origin.Target
	item, file := p.itemFor(provider, f), p.FileName(f.Origin.Path)
	needer, needed := file, item
	if user != nil && !user.Type.IsRaw() {
		needer = user.Name
	}
	if provider.Path != "" && (provider.Target == nil || provider.Target.Type.IsRaw()) {
		needed = filepath.Base(provider.Path)
	}
	d := diagnostic{
		reason: fmt.Sprintf("%s needs %s, which does not come with it", needer, needed),
		at:     p.edgeTo(f.Link.Target, user), libraries: []string{file},
		notes: []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(p.Routes.Path(f.Link.Target, user))},
	}
	if user != nil && user.Imported && !p.Routes.Closure(user).Has(provider.Target) {
		d.at, d.fixes = definitionOf(user), []fix{linkDirectly([]*graph.Target{user}, item)}
	}
	if user != nil {
		holders := lists.Distinct(g, func(f *failure) *graph.Target {
			if route := p.Routes.Path(f.Link.Target, user); len(route) > 0 && p.Builds(route[len(route)-1].From) {
				return route[len(route)-1].From
			}
			return f.Link.Target
		})
		d.fixes = append(d.fixes, linkDirectly(holders, item))
	}
	d.fixes = append(d.fixes, linkDirectly(g.targets(), item))
	if f.Origin.Module != nil {
		d.notes = append(d.notes, file+" has no DT_NEEDED entry for it, so the program must load it.")
		d.fixes = append(d.fixes, p.keepLoaded(g.targets(), provider.Target, item))
	}
	return d
}
