package rules

import "fmt"

var archiveOrder = &Rule{
	Name:    "archive-order",
	Summary: "An archive comes before the code that uses it, and GNU ld and gold do not go back.",
	Explanation: `GNU ld and gold take from an archive only the members that are needed at that point of the line.
CMake orders archives by their declared edges, so an undeclared dependency works or fails by luck.
Declare the edge rather than reorder the list.`,
	diagnose: diagnoseArchiveOrder,
}

func diagnoseArchiveOrder(q *inquiry, f *failure) *cause {
	in := q.passedArchive(f)
	if in == nil {
		return nil
	}
	return &cause{key: keyOf(in.Path, f.origin.path), describe: func(g group) account {
		early, late := q.fileName(in.Path), q.fileName(f.origin.path)
		told := q.describeTooEarly(g, in)
		told.reason = fmt.Sprintf("%s comes before %s, which needs it", early, late)
		told.notes = []string{q.uses(g), fmt.Sprintf("%s defines %s, but the linker has passed it by then.", early, g.it())}
		return told
	}}
}
