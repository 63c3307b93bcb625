package link

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var libraryNotFound = rule{&diag.Rule{
	Name:    "library-not-found",
	Command: diag.Check,
	Summary: "A library or file that the link line names does not exist.",
	Explanation: `CMake passes a name that is not a target to the linker as -lNAME, without looking for it. The rule
also covers a missing path, and a file that a linker script names. A file that a custom command or
an external project may yet make is not reported. The finding names these causes: a repeated option that
CMake dropped, pkg-config's bare names, a late link_directories, a target that only another set-up has,
lib64 for lib, and a library for another CPU.`,
}, diagnoseNotFound}

func diagnoseNotFound(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.NotFound {
		return nil
	}
	if script := f.Other.Input; script != nil {
		return &cause{key: script.Path, describe: func(g group) diagnostic {
			missing := lists.Distinct(g, func(f *failure) string { return f.Name })
			return diagnostic{
				reason: "a linker script names a file that does not exist", at: p.edgeTo(f.Link.Target, p.Libraries.TargetOf(&linker.Input{Path: script.Path, Script: script.Path})),
				notes: []string{script.Path + " is a linker script. It names " + prose.List(missing, 4) + "."}, libraries: missing, searched: f.Tried,
				fixes: []fix{newFix("correct the paths in the script, or link the real files in its place")},
			}
		}}
	}
	return &cause{key: f.Name, describe: func(g group) diagnostic {
		d := diagnostic{reason: f.Name + " is not found", libraries: []string{f.Name}, at: p.originOfFile(f)}
		if otherCPU(p, f, f.Tried) == "" && slices.ContainsFunc(notAsMeant, func(applies func(*pass, group, *diagnostic) bool) bool { return applies(p, g, &d) }) {
			return d
		}
		name, searched := strings.CutPrefix(f.Name, "-l")
		if !searched {
			d.fixes = []fix{newFix("correct the path, or install the file; a path that find_library cached stays until its entry is removed")}
			return d
		}
		d.searched = lists.Distinct(f.Tried, filepath.Dir)
		if mismatch := otherCPU(p, f, f.Tried); mismatch != "" {
			d.reason, d.notes = f.Name+" is found only for another CPU", []string{mismatch}
			d.fixes = []fix{newFix("install or build it for " + f.Link.Module.Arch.String() + ", and give that folder to the link")}
			return d
		}
		d.notes = []string{fmt.Sprintf("No %s is in the %s the linker searches (-v lists them).",
			strings.Join(lists.Distinct(f.Tried, filepath.Base), " or "), prose.Count(len(d.searched), "place"))}
		d.fixes = []fix{newFix("install it, or give its place with find_library or target_link_directories")}
		for _, dir := range d.searched {
			for _, file := range p.List(dir) {
				if strings.HasPrefix(file, "lib"+name+".so") {
					d.notes = append(d.notes, filepath.Join(dir, file)+" exists, but this link cannot take it: it may lack its development package.")
					return d
				}
			}
		}
		for _, target := range p.Plan.Graph.Targets() {
			if target.File != "" && library.LinkName(target.File) == f.Name && d.at.Item != "" {
				item := p.spelling(target)
				d.fixes = append([]fix{newFix("link "+item+" itself, not a name", patch.ReplaceItem{Stack: d.at.Stack, Old: d.at.Item, New: item})}, d.fixes...)
			}
		}
		return d
	}}
}

// otherCPU describes the first of some files that the linker passes over for its CPU, or returns "".
func otherCPU(p *pass, f *failure, paths []string) string {
	for _, path := range paths {
		if arch := objfile.ArchOf(library.FileAt(p, path)); !f.Link.Module.Arch.Accepts(arch) {
			return fmt.Sprintf("%s is for %s, but the link is for %s.", p.Plan.Relative(filepath.Clean(path)), arch, f.Link.Module.Arch)
		}
	}
	return ""
}
