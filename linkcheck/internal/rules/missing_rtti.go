package rules

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
)

var missingRTTI = &Rule{
	Name:    "missing-rtti",
	Summary: "A class is compiled with -fno-rtti, but other code needs its type information.",
	Explanation: `A class's typeinfo is emitted beside its vtable, unless that file is compiled with -fno-rtti. Code
compiled with RTTI needs it in order to derive from the class, or to use it in typeid or
dynamic_cast.`,
	diagnose: diagnoseRTTI,
}

func diagnoseRTTI(q *inquiry, f *failure) *cause {
	class, ok := strings.CutPrefix(f.Symbol, "_ZTI")
	if !ok || !f.lacksSymbol() || len(q.projectDefinitions()[f.Symbol]) > 0 {
		return nil
	}
	// The type information goes wherever the vtable does.
	var p provider
	inputs := q.inputs(f.home)
	if definers := q.projectDefinitions()["_ZTV"+class]; len(definers) > 0 {
		p = definers[0]
	} else if at := slices.IndexFunc(inputs, func(in *linker.Input) bool { return q.defines(in.Path, "_ZTV"+class) }); at >= 0 {
		p = provider{target: q.targetOf(inputs[at]), path: inputs[at].Path}
	} else {
		return nil
	}
	return &cause{key: p.key(), describe: func(g group) account {
		told := account{
			reason: q.definedBy(&p) + " was compiled without type information", at: q.edgeTo(f.homeTarget(), p.target),
			notes:    []string{q.uses(g), "The class's vtable is there, but -fno-rtti left its typeinfo out."},
			remedies: []remedy{newRemedy("compile both sides with -fno-rtti (make the option PUBLIC), or both without")},
		}
		if q.builds(p.target) {
			if source := q.sourceOf(p.target, "-fno-rtti"); source.stack != nil {
				told.at = source.blame
			}
		}
		return told
	}}
}
