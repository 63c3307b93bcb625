package linkcheck

import (
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/replay"
)

func (a *analysis) verdict(link *replay.Link, findings []*finding.Finding) Verdict {
	v := Verdict{Name: link.Target.Name, Type: link.Target.Type, Stage: Compiled, Link: Passes, Load: Unknown}
	if link.Linker != nil {
		v.Linker = string(link.Linker.Kind)
	}
	if link.Process != nil && !link.Process.Partial {
		v.Load = Passes
	}
	if link.UpToDate {
		v.Stage = Linked
	} else if link.Module.Partial {
		v.Link = Unknown
		if slices.ContainsFunc(link.Units, func(unit *cmakeparse.Unit) bool { return a.Compiled(unit) == nil }) || link.Troubled == nil {
			v.Stage = Configured
		}
	}
	for _, found := range findings {
		outcome := &v.Link
		if found.Phase == finding.Load {
			outcome = &v.Load
		}
		if found.Severity == finding.Error {
			*outcome = Fails
		} else if found.Severity == finding.Warning && *outcome != Fails {
			*outcome = MayFail
		}
	}
	if v.Stage == Configured && v.Link == Unknown {
		v.Reason = "not compiled yet"
	}
	if link.Target.Type != graph.Executable || v.Link == Fails {
		v.Load = NotRelevant
	}
	return v
}
