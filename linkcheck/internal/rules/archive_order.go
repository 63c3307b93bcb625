package rules

import (
	"fmt"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
)

var archiveOrder = &Rule{
	Name:    "archive-order",
	Summary: "An archive comes before the code that uses it, and GNU ld and gold do not go back.",
	Explanation: `GNU ld and gold take from an archive only the members that are needed at that point of the line.
CMake orders archives by their declared edges, so an undeclared dependency works or fails by luck.
Declare the edge rather than reorder the list.`,
	diagnose: diagnoseArchiveOrder,
}

// passedArchive returns an archive on the line that has a member for the symbol, or nil.
func (q *inquiry) passedArchive(f *failure) *linker.Input {
	if !f.lacksSymbol() || f.origin.object == nil {
		return nil
	}
	for _, in := range q.inputs(f.home) {
		if archive, ok := in.File.(*objfile.Archive); ok {
			if member := archive.Definer(f.Symbol); member != nil && (member.IR != objfile.GCCSlim || f.home.Linker.Kind != linker.LLD) && f.Version == "" {
				return in
			}
		}
	}
	return nil
}

func diagnoseArchiveOrder(q *inquiry, f *failure) *cause {
	in := q.passedArchive(f)
	if in == nil {
		return nil
	}
	return &cause{key: in.Path + "\x00" + f.origin.path, describe: func(g group) account {
		early, late := q.fileName(in.Path), q.fileName(f.origin.path)
		told := q.describeTooEarly(g, in)
		told.reason = fmt.Sprintf("%s comes before %s, which needs it", early, late)
		told.notes = []string{q.uses(g), fmt.Sprintf("%s defines %s, but the linker has passed it by then.", early, g.it())}
		return told
	}}
}
