package rules

import (
	"cmp"
	"slices"

	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/linker"
)

// failures gathers all that the models found, before any rule explains it.
func (q *inquiry) failures() []*failure {
	var all []*failure
	for _, link := range q.Links {
		all = append(all, q.linkFailures(link)...)
	}
	for _, f := range all {
		if f.Doubt == "" && f.stage != byNobody {
			f.Doubt = q.staleness(f)
		}
	}
	return all
}

func (q *inquiry) linkFailures(link *forecast.Link) []*failure {
	replay := link.Troubled
	switch {
	case link.Refused != "":
		return []*failure{{link: link, stage: byDriver, Problem: linker.Problem{Kind: linker.BadOption, Detail: link.Refused}}}
	case link.Unanalysed != "":
		return []*failure{{link: link, stage: byNobody, Problem: linker.Problem{Detail: link.Unanalysed}}}
	case replay == nil:
		return nil
	}
	var found []*failure
	for _, problem := range replay.Problems {
		found = append(found, &failure{Problem: problem, link: link, user: q.userAt(problem.User)})
	}
	if replay.Partial && replay.ChecksLibraries && len(found) == 0 {
		found = q.likelyFailures(link)
	}
	if len(found) == 0 {
		for _, what := range replay.Unmodelled {
			found = append(found, &failure{link: link, stage: byNobody, Problem: linker.Problem{Detail: "linkgraph does not model " + what}})
		}
	}
	slices.SortStableFunc(found, func(a, b *failure) int { return cmp.Compare(a.Kind, b.Kind) })
	return found
}
