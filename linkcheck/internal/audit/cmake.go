package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
)

// traceToCMake points a finding at the targets whose installed files need another run path, and returns
// the lines that would give it to them.
func (rp *runPaths) traceToCMake(files []*binary, found *finding.Finding) []string {
	var lines []string
	for _, b := range files {
		product := rp.productOf(b)
		if product == nil {
			continue
		}
		target := product.Target
		found.Targets = append(found.Targets, target.Name)
		if places := rp.options.Locate(rp.setsInstallRPath(target)); len(places) > 0 && found.Location == nil {
			found.Location = &places[0]
		}
		value := doubleQuoted(strings.Join(rp.corrected(b), ";"))
		lines = append(lines, fmt.Sprintf(`set_target_properties(%s PROPERTIES INSTALL_RPATH %s)`, target.Name, value))
	}
	if len(lines) == 0 {
		return nil
	}
	return []string{"have CMake install it with that run path: " + strings.Join(lines, " ")}
}

// productOf matches by file name, and among namesakes by install folder.
func (rp *runPaths) productOf(b *binary) *build.Product {
	if rp.options.Tree == nil {
		return nil
	}
	var namesakes []*build.Product
	for _, product := range rp.options.Tree.Products {
		if product.Target.Type.IsLinked() && path.Base(product.Output) == path.Base(b.path) {
			namesakes = append(namesakes, product)
		}
	}
	if len(namesakes) > 1 {
		namesakes = slices.DeleteFunc(namesakes, func(product *build.Product) bool {
			return !slices.ContainsFunc(product.InstallDirs, func(dir string) bool { return strings.HasSuffix(path.Dir(b.path), path.Join("/", dir)) })
		})
	}
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}

// setsInstallRPath returns the last command that sets the property, or else the target's definition.
func (rp *runPaths) setsInstallRPath(target *graph.Target) graph.Stack {
	for _, call := range slices.Backward(rp.options.Tree.Calls) {
		if at := slices.Index(call.Args, "INSTALL_RPATH"); at >= 0 && slices.Contains(call.Args[:at], target.Name) {
			return call.Stack
		}
	}
	return target.Defined
}
