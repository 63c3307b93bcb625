package link

import (
	"fmt"
	"slices"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
)

var asNeededDropped = rule{&diag.Rule{
	Name:    "as-needed-dropped",
	Command: diag.Check,
	Summary: "The library is on the link line, but before the code that uses it, so --as-needed drops it.",
	Explanation: `Under --as-needed, which some distributions turn on by default, GNU ld forgets a shared library that
nothing before it needs. CMake puts linker flags and link options before the objects, so a library
given there is dropped. Give it to target_link_libraries instead.`,
}, diagnoseAsNeeded}

func diagnoseAsNeeded(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || f.Origin.Object == nil || p.declaredHidden(f) {
		return nil
	}
	inputs := f.Home.Inputs()
	at := slices.IndexFunc(inputs, func(in *linker.Input) bool { return in.Dropped && p.Libraries.Defines(in.Path, f.Symbol) })
	if at < 0 {
		return nil
	}
	in := inputs[at]
	return &cause{key: in.Path, describe: func(g group) diagnostic {
		d := describeTooEarly(p, g, in)
		d.reason = "--as-needed drops " + p.FileName(in.Path)
		d.notes = []string{p.uses(g), fmt.Sprintf("%s defines %s, but comes earlier on the link line, where nothing needs it yet.", p.FileName(in.Path), g.it())}
		return d
	}}
}
