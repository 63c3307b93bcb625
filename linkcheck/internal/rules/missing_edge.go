package rules

var missingEdge = &Rule{
	Name:    "missing-edge",
	Summary: "A target uses a library that it does not link.",
	Explanation: `No edge leads from the target that uses the symbol to the library that defines it. The provider is
sought among the project's targets, then on disk along the link's search path. The edge belongs on
the target whose code makes the call, which need not be the one that fails.`,
	diagnose: diagnoseMissingEdge,
}

func diagnoseMissingEdge(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() || f.Symbol == "main" && q.providerFor(f) == nil {
		return nil
	}
	p := q.providerFor(f)
	if p == nil && len(q.projectDefinitions()[f.Symbol]) == 0 {
		p = q.providerOnDisk(f)
	}
	if p == nil {
		return nil
	}
	user := q.consumers(group{f}, p.target)[0]
	return &cause{key: keyOf(user.Name, p.key()), describe: func(g group) account {
		item := q.itemFor(p, f)
		told := account{
			reason: user.Name + " does not link " + item, at: q.lastLinkOf(user),
			notes:    []string{q.uses(g), q.definesIt(p, g), chain(q.path(f.link.Target, user))},
			remedies: []remedy{linkDirectly(q.consumers(g, p.target), item), linkDirectly(g.homes(), item), linkDirectly(g.targets(), item)},
		}
		if global, ok := shareImported(p.target, told.remedies[0]); ok {
			told.remedies = append(told.remedies, global)
		}
		if p.path != "" {
			told.libraries = []string{p.path}
		}
		return told
	}}
}
