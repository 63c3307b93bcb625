package link

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
)

var versionScript = rule{&diag.Rule{
	Name:    "version-script-mismatch",
	Command: diag.Check,
	Summary: "A version script and the objects disagree about a symbol or a version.",
	Explanation: `Under --no-undefined-version, the default of newer releases of lld, each exact name in a version
script must be defined. That fails when an option leaves a source file out and the script stays the
same. A version that an object names with .symver must also be in the script.`,
}, diagnoseVersionScript}

func diagnoseVersionScript(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.VersionScriptMismatch {
		return nil
	}
	return &cause{key: f.Name + f.Detail, describe: func(g group) diagnostic {
		source := p.Commands.SourceOf(f.Link.Target, "version-script")
		others := ""
		if symbols := g.symbols(); len(symbols) > 1 {
			others = "The same goes for " + readable(symbols[1:]) + "."
		}
		return diagnostic{
			reason: readable([]string{f.Symbol}) + " " + f.Detail, at: source.Blame,
			notes: []string{others, source.Inherited("The script")},
			fixes: []fix{newFix("make the version script match what this configuration compiles")},
		}
	}}
}
