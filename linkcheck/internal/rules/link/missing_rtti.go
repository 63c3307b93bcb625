package link

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
)

var missingRTTI = rule{&diag.Rule{
	Name:    "missing-rtti",
	Command: diag.Check,
	Summary: "A class is compiled with -fno-rtti, but other code needs its type information.",
	Explanation: `A class's typeinfo is emitted beside its vtable, unless that file is compiled with -fno-rtti. Code
compiled with RTTI needs it in order to derive from the class, or to use it in typeid or
dynamic_cast.`,
}, diagnoseRTTI}

func diagnoseRTTI(p *pass, f *failure) *cause {
	class, ok := strings.CutPrefix(f.Symbol, "_ZTI")
	if !ok || !f.LacksSymbol() || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	// The type information goes wherever the vtable does.
	var provider lookup.Provider
	inputs := f.Home.Inputs()
	if definers := p.Providers.Compiled()["_ZTV"+class]; len(definers) > 0 {
		provider = definers[0]
	} else if at := slices.IndexFunc(inputs, func(in *linker.Input) bool { return p.Libraries.Defines(in.Path, "_ZTV"+class) }); at >= 0 {
		provider = lookup.Provider{Target: p.Libraries.TargetOf(inputs[at]), Path: inputs[at].Path}
	} else {
		return nil
	}
	return &cause{key: provider.Key(), describe: func(g group) diagnostic {
		d := diagnostic{
			reason: p.Providers.Describe(&provider) + " was compiled without type information", at: p.edgeTo(f.Home.Target, provider.Target),
			notes: []string{p.uses(g), "The class's vtable is there, but -fno-rtti left its typeinfo out."},
			fixes: []fix{newFix("compile both sides with -fno-rtti (make the option PUBLIC), or both without")},
		}
		if p.Builds(provider.Target) {
			if source := p.Commands.SourceOf(provider.Target, "-fno-rtti"); source.Stack != nil {
				d.at = source.Blame
			}
		}
		return d
	}}
}
