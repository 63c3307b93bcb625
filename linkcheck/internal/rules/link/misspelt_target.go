package link

import (
	"fmt"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var misspeltTarget = rule{&diag.Rule{
	Name:    "misspelt-target",
	Command: diag.Check,
	Summary: "A link item is no target, so CMake passes it on as -lNAME, but a target has nearly that name.",
	Explanation: `CMake rejects an unknown name only if it holds "::". Any other is taken for a library, and the
mistake shows when the linker cannot find it. The same happens to an imported target outside the
directory that imported it.`,
}, diagnoseMisspelt}

func diagnoseMisspelt(p *pass, f *failure) *cause {
	name, searched := strings.CutPrefix(f.Name, "-l")
	if f.How != replay.ByLinker || f.Kind != linker.NotFound || !searched || f.Other.Input != nil || conditionalTarget(p, group{f}, &diagnostic{}) {
		return nil
	}
	at := p.originOfFile(f)
	var fixes []fix
	nearest := ""
	for _, candidate := range lookup.Resembling(p.Plan.Graph, name) {
		if kind := candidate.Target.Type; candidate.Distance > min(2, len(name)/4) || kind == graph.Executable || kind == graph.ModuleLibrary || candidate.Target == f.Link.Target {
			continue
		}
		if nearest == "" {
			nearest = candidate.Name
		}
		if candidate.Name != at.Item {
			fixes = append(fixes, newFix("link "+candidate.Name, patch.ReplaceItem{Stack: at.Stack, Old: at.Item, New: candidate.Name}))
		}
	}
	if nearest == "" || at.Item == "" {
		return nil
	}
	return &cause{key: f.Name, describe: func(group) diagnostic {
		at.Label = "not a target"
		d := diagnostic{reason: fmt.Sprintf("%s is no target; did you mean %s?", name, nearest), at: at, libraries: []string{f.Name}, fixes: fixes}
		d.notes = []string{"CMake passes it to the linker as " + f.Name + ", which finds no such library."}
		if nearest == at.Item {
			d.reason = "the imported target " + name + " is not visible in this directory"
			d.fixes = []fix{newFix("import it in a directory above both, or with GLOBAL")}
		}
		return d
	}}
}
