package cmakeparse

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// find_package makes the targets of a Common Package Specification file by itself, so the trace has no command for
// them. The codemodel of every CMake that reads such files lists them.

func isCPS(path string) bool { return filepath.Ext(path) == ".cps" }

// foundCPS goes by the folders in which packages were found, since CMake does not list such a file among its inputs.
func (r *record) foundCPS() bool {
	for name, dir := range r.Cache {
		if strings.HasSuffix(name, "_DIR") && filepath.IsAbs(dir) {
			if found, _ := fs.Glob(os.DirFS(dir), "*.cps"); found != nil {
				return true
			}
		}
	}
	return false
}

// cpsImports gives each target only the items that its file does. The project's own additions are in the trace.
func cpsImports(t *build.Plan, model *fileapi.Codemodel) (imports []trace.Import) {
	names := map[string]string{}
	for _, target := range model.Targets {
		names[target.ID] = target.Name
	}
	for _, target := range model.Targets {
		file := target.FileOf(target.Backtrace)
		if !target.Imported || !isCPS(file) {
			continue
		}
		stack := append(graph.Stack{{File: fspath.Absolute(t.SourceDir, file), Line: 1, Command: "find_package"}}, target.Stack(t.SourceDir, target.Backtrace)...)
		imported := trace.Import{
			Target: graph.Target{Name: target.Name, Type: graph.Type(target.Type), Imported: true, Dir: fspath.Absolute(t.SourceDir, target.Paths.Source), Defined: stack},
		}
		if len(target.Artifacts) > 0 {
			imported.Target.File = fspath.Absolute(t.BuildDir, target.Artifacts[0].Path)
		}
		for _, item := range target.InterfaceLinkLibraries {
			if isCPS(target.FileOf(item.Backtrace)) {
				_, linkOnly := listedVisibility(target, item)
				imported.Items = append(imported.Items, trace.ImportedItem{Name: names[item.ID] + item.Fragment, LinkOnly: linkOnly})
			}
		}
		imports = append(imports, imported)
	}
	return imports
}
