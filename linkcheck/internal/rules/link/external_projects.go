package link

import (
	"path/filepath"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// externalProjectOf names the external project whose folders hold a file, or returns "". A folder from
// which the project compiles something itself, as in a superbuild, is the project's own.
func externalProjectOf(p *pass, file string) string {
	for _, call := range p.Plan.Calls {
		if name, dir := externalFolder(call); fspath.Within(dir, file) && !compilesFrom(p, dir) {
			return name
		}
	}
	return ""
}

// externalFolder recognises the commands by which ExternalProject_Add records a source or build folder.
func externalFolder(call build.Call) (project, dir string) {
	args := call.Args
	if call.Stack[0].Command != "set_property" || len(args) < 5 || args[0] != "TARGET" {
		return "", ""
	}
	if property := args[len(args)-2]; property != "_EP_SOURCE_DIR" && property != "_EP_BINARY_DIR" {
		return "", ""
	}
	return args[1], filepath.Clean(args[len(args)-1])
}

func compilesFrom(p *pass, dir string) bool {
	return slices.ContainsFunc(p.Plan.Products, func(product *build.Product) bool {
		return slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return fspath.Within(dir, unit.Source) })
	})
}
