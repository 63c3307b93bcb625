package patch

import (
	"fmt"

	"linkgraph/graph"
)

// ReplaceItem replaces an argument of a call, or of the wrapper call that passed it on.
// An empty New removes it.
type ReplaceItem struct {
	Stack    graph.Stack
	Old, New string
}

func (c ReplaceItem) describe(e *Editor) string {
	if c.New == "" {
		return fmt.Sprintf("remove %s%s", c.Old, e.at(c.Stack))
	}
	return fmt.Sprintf("replace %s with %s%s", c.Old, quote(c.New), e.at(c.Stack))
}

func (c ReplaceItem) apply(p *plan) bool {
	d := p.draftAt(c.Stack)
	if d == nil {
		return false
	}
	at := indexOf(d.Command, p.asWrittenAlone(c.Stack, c.Old))
	switch {
	case at < 0:
		return false
	case c.New != "":
		d.replace(at, quote(c.New))
	case d.Is("set", "set_target_properties") && !holdsSeveral(d.Command):
		d.replace(at, `""`)
	default:
		d.removeItem(at)
	}
	return true
}
