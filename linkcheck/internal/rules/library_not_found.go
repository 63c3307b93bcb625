package rules

import (
	"fmt"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

var libraryNotFound = &Rule{
	Name:    "library-not-found",
	Summary: "A library or file that the link line names does not exist.",
	Explanation: `CMake passes a name that is not a target to the linker as -lNAME, without looking for it. The rule
also covers a missing path, and a file that a linker script names. A file that a custom command or
an external project may yet make is not reported.`,
	diagnose: diagnoseNotFound,
}

func diagnoseNotFound(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.NotFound {
		return nil
	}
	if script := f.Other.Input; script != nil {
		return &cause{key: script.Path, describe: func(g group) account {
			missing := distinct(g, func(f *failure) string { return f.Name })
			return account{
				reason: "a linker script names a file that does not exist", at: q.edgeTo(f.link.Target, q.targetOf(&linker.Input{Path: script.Path, Script: script.Path})),
				notes: []string{script.Path + " is a linker script. It names " + prose.List(missing, 4) + "."}, libraries: missing, searched: f.Tried,
				remedies: []remedy{newRemedy("correct the paths in the script, or link the real files in its place")},
			}
		}}
	}
	return &cause{key: f.Name, describe: func(group) account {
		told := account{reason: f.Name + " is not found", libraries: []string{f.Name}, at: q.originOfFile(f)}
		name, searched := strings.CutPrefix(f.Name, "-l")
		if !searched {
			told.remedies = []remedy{newRemedy("correct the path, or install the file; a path that find_library cached stays until its entry is removed")}
			return told
		}
		told.searched = distinct(f.Tried, filepath.Dir)
		told.notes = []string{fmt.Sprintf("No %s is in the %s the linker searches (-v lists them).",
			strings.Join(distinct(f.Tried, filepath.Base), " or "), prose.Count(len(told.searched), "place"))}
		told.remedies = []remedy{newRemedy("install it, or give its place with find_library or target_link_directories")}
		for _, dir := range told.searched {
			for _, file := range q.List(dir) {
				if strings.HasPrefix(file, "lib"+name+".so") {
					told.notes = append(told.notes, filepath.Join(dir, file)+" exists, but this link cannot take it: it may lack its development package, or be for another CPU.")
					return told
				}
			}
		}
		for _, target := range q.graph.Targets() {
			if target.File != "" && linkName(target.File) == f.Name && told.at.item != "" {
				item := q.spelling(target)
				told.remedies = append([]remedy{newRemedy("link "+item+" itself, not a name", patch.ReplaceItem{Stack: told.at.stack, Old: told.at.item, New: item})}, told.remedies...)
			}
		}
		return told
	}}
}
