package rules

import (
	"fmt"
	"path/filepath"

	"linkgraph/graph"
)

var importedInterface = &Rule{
	Name:    "incomplete-imported-target",
	Summary: "A prebuilt library needs another one that its imported target does not list.",
	Explanation: `An archive records no dependencies, and a shared library may have been linked without some of its
own. The imported target must then list them in INTERFACE_LINK_LIBRARIES. The provider is sought
among the project's targets, beside the library and along the link's search path.`,
	diagnose: diagnoseImported,
}

func diagnoseImported(q *inquiry, f *failure) *cause {
	user := f.origin.target
	if !f.lacksSymbol() || q.builds(user) || f.origin.path == "" || user == nil && f.origin.object != nil && f.Symbol == "main" {
		return nil
	}
	p := q.providerFor(f)
	if p == nil {
		if p = q.providerOnDisk(f); p == nil {
			return nil
		}
	}
	return &cause{key: keyOf(f.origin.path, p.key()), describe: func(g group) account { return q.describeImported(g, p) }}
}

func (q *inquiry) describeImported(g group, p *provider) account {
	f := g[0]
	user := f.origin.target
	item, file := q.itemFor(p, f), q.fileName(f.origin.path)
	needer, needed := file, item
	if user != nil && !user.Type.IsRaw() {
		needer = user.Name
	}
	if p.path != "" && (p.target == nil || p.target.Type.IsRaw()) {
		needed = filepath.Base(p.path)
	}
	told := account{
		reason: fmt.Sprintf("%s needs %s, which does not come with it", needer, needed),
		at:     q.edgeTo(f.link.Target, user), libraries: []string{file},
		notes: []string{q.uses(g), q.definesIt(p, g), chain(q.path(f.link.Target, user))},
	}
	if user != nil && user.Imported && !q.closure(user).Has(p.target) {
		told.at, told.remedies = definitionOf(user), []remedy{linkDirectly([]*graph.Target{user}, item)}
	}
	if user != nil {
		holders := distinct(g, func(f *failure) *graph.Target {
			if route := q.path(f.link.Target, user); len(route) > 0 && q.builds(route[len(route)-1].From) {
				return route[len(route)-1].From
			}
			return f.link.Target
		})
		told.remedies = append(told.remedies, linkDirectly(holders, item))
	}
	told.remedies = append(told.remedies, linkDirectly(g.targets(), item))
	if f.origin.shared != nil {
		told.notes = append(told.notes, file+" has no DT_NEEDED entry for it, so the program must load it.")
		told.remedies = append(told.remedies, q.keepLoaded(g.targets(), p.target, item))
	}
	return told
}
