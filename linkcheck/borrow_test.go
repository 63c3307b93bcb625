package linkcheck

import (
	"fmt"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
)

// expectRow judges the project with other text for its listfile, as another configuration.
func (p editedProject) expectRow(old, text string, mode CompileMode, want string) {
	p.t.Helper()
	checker, err := Open(p.t.Context(), Project{Dir: p.Join("src"), BuildDir: p.Join("build")}, Options{Compile: CompileOptions{Mode: mode}})
	if err != nil {
		p.t.Fatal(err)
	}
	defer checker.Close()
	preview, err := cmakeparse.NewPreview(p.t.Context(), checker.Tree())
	if err != nil {
		p.t.Fatal(err)
	}
	defer func() { _ = preview.Close() }()
	tree, err := preview.Generate(p.t.Context(), map[string]string{p.Join("src/CMakeLists.txt"): strings.ReplaceAll(string(p.Read("src/CMakeLists.txt")), old, text)})
	if err != nil {
		p.t.Fatal(err)
	}
	row := checker.forRow(tree)
	defer row.Close()
	report, err := row.Check(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	got := fmt.Sprintf("%+v", row.result.Objects.Counts())
	for _, v := range report.Targets {
		got += fmt.Sprintf(" %s %s", v.Name, v.Link)
		if v.Borrowed {
			got += " (borrowed)"
		}
	}
	if got != want {
		p.t.Errorf("with %s for %s:\n got %s\nwant %s", text, old, got, want)
	}
}

func TestBorrowing(t *testing.T) {
	files := map[string]string{
		"CMakeLists.txt": "add_library(meter STATIC meter.c scale.c)\nadd_executable(app main.c)\ntarget_link_libraries(app PRIVATE meter)\n# more\n",
		"meter.h":        "#ifdef meter_EXPORTS\n#define API __attribute__ ((visibility (\"default\")))\n#else\n#define API\n#endif\nextern API int meter_read(void);\nint meter_scale(void);\n",
		"scale.c":        "#include \"meter.h\"\nint level;\nint meter_scale(void) { return level; }\n",
	}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.expectRow("STATIC", "SHARED", "", "{Reused:1 Borrowed:2 Compiled:0 Unknown:0} meter ok (borrowed) app ok (borrowed)")
		// Here visibility matters.
		p.expectRow("add_library(meter STATIC", "set(CMAKE_C_VISIBILITY_PRESET hidden)\nadd_library(meter SHARED", "", "{Reused:0 Borrowed:0 Compiled:3 Unknown:0} meter ok app fails")
		p.expectRow("# more", "set_property(TARGET meter app PROPERTY C_VISIBILITY_PRESET hidden)", "", "{Reused:0 Borrowed:3 Compiled:0 Unknown:0} app ok (borrowed)")
		p.expectRow("STATIC", "SHARED", CompileAll, "{Reused:1 Borrowed:0 Compiled:2 Unknown:0} meter ok app ok")
	})
}

// With -fPIC the call stays, since another module could replace on. Without, the optimiser drops it.
func TestNoFailureOnBorrowedObjects(t *testing.T) {
	files := map[string]string{
		"CMakeLists.txt": "add_compile_options(-O2)\nadd_library(meter STATIC meter.c scale.c)\nset_property(TARGET meter PROPERTY POSITION_INDEPENDENT_CODE ON)\nadd_executable(app main.c)\ntarget_link_libraries(app PRIVATE meter)\n",
		"scale.c":        "#include \"meter.h\"\nint missing(void);\nint on(void) { return 0; }\nint meter_scale(void) { return on() ? missing() : 0; }\n",
	}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.builds(false)
		p.expectRow("CODE ON", "CODE OFF", CompileNever, "{Reused:1 Borrowed:0 Compiled:0 Unknown:2} app may-fail")
		p.expectRow("CODE ON", "CODE OFF", "", "{Reused:1 Borrowed:0 Compiled:2 Unknown:0} app ok")
		p.edit("CMakeLists.txt", "CODE ON", "CODE OFF")
		p.builds(true)
	})
}
