package cmakeparse_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"linkgraph/cmakeparse"
)

func TestGeneratedFilesAndHeadersHaveTheirInputs(t *testing.T) {
	each(t, func(p *project) {
		p.write("the input.in", "#include \"shape.h\"\nint main(void) { return 0; }\n")
		p.write("shape.h", "")
		p.start(`add_custom_command(OUTPUT made.c COMMAND cp "${CMAKE_SOURCE_DIR}/the input.in" made.c DEPENDS "the input.in")
add_executable(app made.c)
target_include_directories(app PRIVATE .)
`)
		tree := p.load()
		equal(p, "the build", p.make(), true)
		unit := p.product(tree, "app").Units[0]
		made, _ := tree.Generated(unit.Source)
		equal(p, "inputs", made.Inputs, []string{filepath.Join(p.source, "the input.in")})
		_, generated := tree.Generated(unit.Object)
		equal(p, "an object is generated", generated, false)
		headers, _ := tree.Headers(unit)
		equal(p, "shape.h is a header", slices.Contains(headers, filepath.Join(p.source, "shape.h")), true)
	}, ninja, makefiles)
}

func TestPreviewLeavesThePackageRegistryAlone(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	p := &project{T: t, cmake: "cmake", generator: ninja, source: home + "/src", build: home + "/build"}
	p.start("set(CMAKE_EXPORT_PACKAGE_REGISTRY ON)\nexport(PACKAGE p)\n")
	preview, err := cmakeparse.NewPreview(t.Context(), p.load())
	must(t, err)
	defer func() { must(t, preview.Close()) }()
	_, err = preview.Generate(t.Context(), nil)
	must(t, err)
	entries, err := os.ReadDir(filepath.Join(home, ".cmake", "packages", "p"))
	must(t, err)
	equal(t, "entries", len(entries), 1)
}
