package lsp

import (
	"slices"
	"testing"
	"time"

	"linkgraph/linkcheck"
)

func TestEditsToSourcesAreCompiled(t *testing.T) {
	t.Parallel()
	const main = "#include \"app.h\"\nint app(void);\nint main(void) {\n  return RUN();\n}\n"
	f := newFixture(t, map[string]string{
		top: preamble + "add_executable(app main.c app.c)\n", "main.c": main, "app.h": "#define RUN app\n", "app.c": "int app(void) { return 0; }\n",
	})
	f.cmake("-G", "Ninja", "-B", "build")
	f.cmake("--build", "build")
	// No compile fits this budget, so each verdict shows that the server went on by itself.
	e := connect(t, Options{Compile: &linkcheck.CompileOptions{Budget: time.Nanosecond}})
	params := initializeParams{RootURI: fileURI(f.dir)}
	params.Capabilities.Window.WorkDoneProgress = true
	ask[initializeResult](e, "initialize", params)
	tell(e, "initialized", struct{}{})

	e.save(f, "main.c", "int absent(void);\nint main(void) {\n  return absent();\n}\n")
	inSource := e.expect(f.uri("main.c"), "undefined-symbol")[0]
	if inSource.Range.Start.Line != 2 || inSource.Severity != levelError || inSource.Related[0].Location.URI != f.uri(top) {
		t.Errorf("got %+v, want an error on the call that points at the listfile", inSource)
	}
	e.expect(f.uri(top), "undefined-symbol")
	e.mu.Lock()
	if kinds := slices.Compact(slices.Clone(e.progress)); len(kinds) < 3 || kinds[0] != "create" || kinds[1] != "begin" {
		t.Errorf("progress went %q", kinds)
	}
	e.mu.Unlock()
	e.until("the end of progress", func() bool {
		e.mu.Lock()
		defer e.mu.Unlock()
		return e.progress[len(e.progress)-1] == "end"
	})

	// A C name that is also a target's is left to the C language server.
	e.open(f.uri("main.c"), main)
	if found := ask[[]location](e, "textDocument/definition", cursor(f.uri("main.c"), main, "app")); len(found) > 0 {
		t.Errorf("got the definitions %+v in a C file", found)
	}
	e.save(f, "main.c", main)
	e.expect(f.uri("main.c"))
	e.expect(f.uri(top))

	f.write("app.h", "#define RUN app\n#error no\n")
	if d := e.expect(f.uri("app.h"), "compile-error")[0]; d.Range.Start.Line != 1 {
		t.Errorf("got %+v, want it on the second line", d)
	}
}
