package report

import (
	"slices"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// subject follows the findings. If any is more than a note, it leaves out what has no part in them.
func (p *printer) subject(s *Subject, findings []finding.Finding) {
	closure, modules := s.Closure, s.Modules
	folds := !p.Verbose && slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Note })
	if folds {
		closure.Edges, modules = edgesAtFault(closure.Edges, findings), brokenModules(modules)
	}
	p.gap()
	p.closure(closure, s.Verdict, len(s.Closure.Edges)-len(closure.Edges))
	p.modules(modules)
	if folds && len(s.Modules) > 0 {
		p.line(span{faint, "(-v shows the symbols that resolve)"})
	}
}

// edgesAtFault keeps the edges to the targets that a finding names, and those on the way there.
func edgesAtFault(edges []ClosureEdge, findings []finding.Finding) (kept []ClosureEdge) {
	named := map[string]bool{}
	for _, found := range findings {
		for _, text := range slices.Concat([]string{found.Message}, found.Notes, found.Targets, found.Libraries) {
			for word := range strings.FieldsSeq(text) {
				named[strings.Trim(word, ".,;:()")] = true
			}
		}
	}
	// Backwards, an edge is kept if a deeper one just was. open says at which depths a later edge is kept.
	var open []bool
	for _, e := range slices.Backward(edges) {
		leadsOn := len(open) > e.depth+1
		if open = open[:min(len(open), e.depth+1)]; !leadsOn && (!named[e.To] || e.elsewhere != "") {
			continue
		}
		open = append(open, make([]bool, e.depth+1-len(open))...)
		e.last, open[e.depth] = !open[e.depth], true
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	return kept
}

func brokenModules(modules []linkcheck.Module) (broken []linkcheck.Module) {
	for _, module := range modules {
		module.Providers = slices.DeleteFunc(slices.Clone(module.Providers), func(provider linkcheck.Provider) bool {
			_, fails := providerStatus(provider.Status)
			return !fails
		})
		if len(module.Providers) > 0 {
			broken = append(broken, module)
		}
	}
	return broken
}
