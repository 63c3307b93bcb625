package rules

import (
	"fmt"
	"slices"

	"linkgraph/linkcheck/internal/linker"
)

var asNeededDropped = &Rule{
	Name:    "as-needed-dropped",
	Summary: "The library is on the link line, but before the code that uses it, so --as-needed drops it.",
	Explanation: `Under --as-needed, which some distributions turn on by default, GNU ld forgets a shared library that
nothing before it needs. CMake puts linker flags and link options before the objects, so a library
given there is dropped. Give it to target_link_libraries instead.`,
	diagnose: diagnoseAsNeeded,
}

func diagnoseAsNeeded(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() || f.origin.object == nil || f.declaredHidden() {
		return nil
	}
	inputs := q.inputs(f.home)
	at := slices.IndexFunc(inputs, func(in *linker.Input) bool { return in.Dropped && q.defines(in.Path, f.Symbol) })
	if at < 0 {
		return nil
	}
	in := inputs[at]
	return &cause{key: in.Path, describe: func(g group) account {
		told := q.describeTooEarly(g, in)
		told.reason = "--as-needed drops " + q.fileName(in.Path)
		told.notes = []string{q.uses(g), fmt.Sprintf("%s defines %s, but comes earlier on the link line, where nothing needs it yet.", q.fileName(in.Path), g.it())}
		return told
	}}
}
