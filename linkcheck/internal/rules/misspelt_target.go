package rules

import (
	"fmt"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
)

var misspeltTarget = &Rule{
	Name:    "misspelt-target",
	Summary: "A link item is no target, so CMake passes it on as -lNAME, but a target has nearly that name.",
	Explanation: `CMake rejects an unknown name only if it holds "::". Any other is taken for a library, and the
mistake shows when the linker cannot find it. The same happens to an imported target outside the
directory that imported it.`,
	diagnose: diagnoseMisspelt,
}

func diagnoseMisspelt(q *inquiry, f *failure) *cause {
	name, searched := strings.CutPrefix(f.Name, "-l")
	if f.stage != byLinker || f.Kind != linker.NotFound || !searched || f.Other.Input != nil {
		return nil
	}
	at := q.originOfFile(f)
	var remedies []remedy
	nearest := ""
	for _, candidate := range Resembling(q.graph, name) {
		if kind := candidate.target.Type; candidate.Distance > min(2, len(name)/4) || kind == graph.Executable || kind == graph.ModuleLibrary || candidate.target == f.link.Target {
			continue
		}
		if nearest == "" {
			nearest = candidate.Name
		}
		if candidate.Name != at.item {
			remedies = append(remedies, newRemedy("link "+candidate.Name, patch.ReplaceItem{Stack: at.stack, Old: at.item, New: candidate.Name}))
		}
	}
	if nearest == "" || at.item == "" {
		return nil
	}
	return &cause{key: f.Name, describe: func(group) account {
		at.label = "not a target"
		told := account{reason: fmt.Sprintf("%s is no target; did you mean %s?", name, nearest), at: at, libraries: []string{f.Name}, remedies: remedies}
		told.notes = []string{"CMake passes it to the linker as " + f.Name + ", which finds no such library."}
		if nearest == at.item {
			told.reason = "the imported target " + name + " is not visible in this directory"
			told.remedies = []remedy{newRemedy("import it in a directory above both, or with GLOBAL")}
		}
		return told
	}}
}
