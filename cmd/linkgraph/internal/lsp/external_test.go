package lsp

import (
	"os/exec"
	"strings"
	"testing"
)

func TestExternalProject(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]string{
		top:            noCompile + "include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner INSTALL_COMMAND \"\")\n",
		"inner/" + top: preamble + "add_library(log STATIC log.c)\nadd_executable(app main.c)\n",
		"inner/log.c":  "void log_open(void) {}\n",
		"inner/main.c": "void log_open(void);\nint main(void) { log_open(); }\n",
	})
	f.cmake("-G", "Unix Makefiles", "-B", "build")
	e := startEditor(t, f.dir, Options{}, initializationOptions{})
	if message := e.expect(f.uri(top), "not-judged")[0].Message; !strings.Contains(message, "inner (it is not configured yet)") {
		t.Errorf("got %q", message)
	}

	if output, err := exec.CommandContext(t.Context(), "make", "-C", f.path("build")).CombinedOutput(); err == nil {
		t.Fatalf("the inner project links:\n%s", output)
	}
	uri := f.uri("inner/" + top)
	e.open(uri, preamble+"add_library(log STATIC log.c)\nadd_executable(app main.c)\n")
	e.until("a verified fix", func() bool {
		shown := e.shown(uri)
		if len(shown) != 1 || shown[0].Severity != levelError {
			return false
		}
		actions := e.actions(uri, shown[0].Range)
		return len(actions) > 0 && actions[0].IsPreferred
	})
	e.expect(f.uri(top))
}
