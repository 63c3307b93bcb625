package audit

import (
	"path"
	"slices"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
)

const withCondaRuntime winloader.Rule = "the Visual C++ runtime that the package depends on"

// condaFolders lists what activating an environment puts on PATH. conda's Python adds them to its own search too.
func (p *winPass) condaFolders(rule winloader.Rule) (order winloader.Order) {
	if p.prefix == "" {
		return nil
	}
	for _, dir := range []string{".", "Library/ucrt64/bin", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"} {
		if dir = path.Join(p.prefix, dir); p.Kind == artifact.Conda || len(p.loader.Spellings(dir)) > 0 {
			order = append(order, winloader.Place{Rule: rule, Dir: dir})
		}
	}
	return order
}

// condaPromises lists the DLLs that the usual dependencies of a conda package are sure to bring.
func (p *winPass) condaPromises() (order winloader.Order) {
	if p.Kind != artifact.Conda {
		return nil
	}
	if slices.ContainsFunc(p.Requires, func(name string) bool { return slices.Contains([]string{"vc", "vc14_runtime", "vs2015_runtime"}, name) }) {
		order = append(order, winloader.Place{Rule: withCondaRuntime, Has: func(dll string) bool { return system.RuntimeOf(dll) == system.VisualC }})
	}
	if slices.Contains(p.Requires, "python") {
		order = append(order, anyPython(""))
	}
	return order
}

// inEnvironment reports whether all that the files will run with is installed around them.
func (p *winPass) inEnvironment() bool { return p.prefix != "" && p.Kind != artifact.Conda }

// neverInstalled reports whether a DLL is in none of an environment's packages, as for a back end that is not in use.
func (p *winPass) neverInstalled(name string) bool {
	return p.inEnvironment() && len(p.disk.recorded()) > 0 && p.disk.recorded()[dllName(name)].Package == ""
}
