package rules

import "linkgraph/linkcheck/internal/linker"

var versionScript = &Rule{
	Name:     "version-script-mismatch",
	Summary:  "A version script and the objects disagree about a symbol or a version.",
	diagnose: diagnoseVersionScript,
}

func diagnoseVersionScript(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.VersionScriptMismatch {
		return nil
	}
	return &cause{key: f.Name + f.Detail, describe: func(g group) account {
		source := q.sourceOf(f.link.Target, "version-script")
		return account{
			reason: readable([]string{f.Symbol}) + " " + f.Detail, at: source.blame,
			notes:    []string{"This concerns " + readable(sorted(g.symbols())) + ".", source.inherited("The script")},
			remedies: []Remedy{remedy("make the version script match what this configuration compiles")},
		}
	}}
}
