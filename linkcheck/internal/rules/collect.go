package rules

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
)

// failures gathers all that the models found, before any rule explains it.
func (q *inquiry) failures() []*failure {
	var all, loose []*failure
	for _, link := range q.Links {
		found := q.linkFailures(link)
		all = append(all, found...)
		switch {
		case link.Process == nil || slices.ContainsFunc(found, func(f *failure) bool { return f.stage != byNobody }):
		case link.Target.Type == graph.Executable:
			all = append(all, q.loadFailures(link)...)
		default:
			loose = append(loose, q.looseEnds(link)...)
		}
	}
	// A loose end that already breaks a program is reported there.
	type reference struct {
		user   *graph.Target
		symbol string
	}
	breaking := map[reference]bool{}
	for _, f := range all {
		breaking[reference{f.user.target, f.Symbol}] = true
	}
	all = append(all, slices.DeleteFunc(loose, func(f *failure) bool { return breaking[reference{f.user.target, f.Symbol}] })...)
	for _, f := range all {
		q.traceOrigin(f)
		if f.Doubt == "" && f.stage != byNobody && f.stage != byHost {
			f.Doubt = q.staleness(f)
		}
	}
	return all
}

// traceOrigin follows a library's reference back to the object that has it, if the project builds the library.
func (q *inquiry) traceOrigin(f *failure) {
	f.home, f.origin = f.link, f.user
	own := q.LinkOf(f.user.target)
	if f.user.shared == nil || f.Symbol == "" || q.Replay(own) == nil {
		return
	}
	f.home = own
	for _, version := range []string{"", f.Version} {
		if referrer := q.Replay(own).Resolve(f.Symbol, version).Referrer; referrer.Object != nil {
			f.origin = q.userAt(referrer)
		}
	}
}

func (q *inquiry) linkFailures(link *replay.Link) []*failure {
	ld := link.Troubled
	switch {
	case link.Refused != "":
		return []*failure{{link: link, stage: byDriver, Problem: linker.Problem{Kind: linker.BadOption, Detail: link.Refused}}}
	case link.Unanalysed != "":
		return []*failure{{link: link, stage: byNobody, Problem: linker.Problem{Detail: link.Unanalysed}}}
	case ld == nil:
		return nil
	}
	var found []*failure
	for _, problem := range ld.Problems {
		f := &failure{Problem: problem, link: link, user: q.userAt(problem.User)}
		if problem.Kind != linker.NotPIC || !q.AssumedPIC(f.user.object, link.Module.Program) {
			found = append(found, f)
		}
	}
	if ld.Partial && ld.ChecksLibraries && len(found) == 0 {
		found = q.likelyFailures(link)
	}
	if len(found) == 0 {
		for _, what := range ld.Unmodelled {
			found = append(found, &failure{link: link, stage: byNobody, Problem: linker.Problem{Detail: "linkgraph does not model " + what}})
		}
	}
	return found
}
