package linkcheck

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/replay"
)

var outcomes = map[replay.Outcome]Outcome{replay.Unknown: Unknown, replay.Passes: Passes, replay.MayFail: MayFail, replay.Fails: Fails}

func verdictOf(link *replay.Link) Verdict {
	judged := link.Verdict
	v := Verdict{
		Name: link.Target.Name, Type: link.Target.Type, Stage: Configured,
		Link: outcomes[judged.Link], Load: outcomes[judged.Load], Reason: judged.Reason, Borrowed: judged.Borrowed,
	}
	if link.Linker != nil {
		v.Linker = string(link.Linker.Kind)
	}
	if judged.Compiled && link.UpToDate {
		v.Stage = Linked
	} else if judged.Compiled && link.Line != nil {
		v.Stage = Compiled
	}
	if link.Target.Type != graph.Executable || v.Link == Fails {
		v.Load = NotRelevant
	}
	return v
}
