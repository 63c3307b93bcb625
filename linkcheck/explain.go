package linkcheck

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/query"
)

// Explain is Check for one target, with the way its symbols resolve.
func (c *Checker) Explain(ctx context.Context, name string) (explanation *Explanation, report *Report, err error) {
	target, err := FindTarget(c.tree, name)
	if err != nil {
		return nil, nil, err
	}
	err = c.withAnalysis(ctx, []string{name}, func(a *analysis) error {
		report = a.report()
		explanation = &Explanation{Modules: []Module{}, Verdict: Verdict{
			Name: target.Name, Type: target.Type, Stage: Configured, Link: NotRelevant, Load: NotRelevant,
		}}
		if link := a.LinkOf(target); link != nil {
			explanation.Verdict = report.Targets[slices.IndexFunc(report.Targets, func(v Verdict) bool { return v.Name == target.Name })]
			for _, module := range query.Modules(lookup.New(a.Result), link) {
				explanation.Modules = append(explanation.Modules, byProvider(module))
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return explanation, report, c.finish(ctx, report, []string{name}, checkOwnTargets, c.listfiles.read)
}

func statusOf(use query.Use) ProviderStatus {
	switch {
	case use.Provider == "" && use.Weak:
		return Optional
	case use.Provider == "":
		return Missing
	case use.NotFound:
		return NotFound
	case use.Indirect:
		return Indirect
	}
	return OnLine
}

func byProvider(from query.Module) Module {
	module := Module{Name: from.Name, Target: from.Target.Name, FromSources: from.FromSources, Providers: []Provider{}}
	for _, use := range from.Uses {
		status := statusOf(use)
		at := slices.IndexFunc(module.Providers, func(p Provider) bool { return p.Name == use.Provider && p.Status == status })
		if at < 0 {
			at = len(module.Providers)
			module.Providers = append(module.Providers, Provider{Name: strings.Clone(use.Provider), Target: use.ProviderTarget, Status: status})
		}
		module.Providers[at].Symbols = append(module.Providers[at].Symbols, strings.Clone(use.Symbol))
	}
	for i := range module.Providers {
		provider := &module.Providers[i]
		slices.Sort(provider.Symbols)
		provider.Symbols = slices.Compact(provider.Symbols)
	}
	order := []ProviderStatus{Missing, NotFound, OnLine, Indirect, Optional}
	slices.SortFunc(module.Providers, func(a, b Provider) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), cmp.Compare(a.Name, b.Name))
	})
	return module
}
