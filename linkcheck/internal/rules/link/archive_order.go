package link

import (
	"fmt"

	"linkgraph/linkcheck/internal/diag"
)

var archiveOrder = rule{&diag.Rule{
	Name:    "archive-order",
	Command: diag.Check,
	Summary: "An archive comes before the code that uses it, and GNU ld and gold do not go back.",
	Explanation: `GNU ld and gold take from an archive only the members that are needed at that point of the line.
CMake orders archives by their declared edges, so an undeclared dependency works or fails by luck.
Declare the edge rather than reorder the list.`,
}, diagnoseArchiveOrder}

func diagnoseArchiveOrder(p *pass, f *failure) *cause {
	in := passedArchive(f)
	if in == nil {
		return nil
	}
	return &cause{key: keyOf(in.Path, f.Origin.Path), describe: func(g group) diagnostic {
		early, late := p.FileName(in.Path), p.FileName(f.Origin.Path)
		d := describeTooEarly(p, g, in)
		d.reason = fmt.Sprintf("%s comes before %s, which needs it", early, late)
		d.notes = []string{p.uses(g), fmt.Sprintf("%s defines %s, but the linker has passed it by then.", early, g.it())}
		return d
	}}
}
