package linkcheck_test

import (
	"errors"
	"os"
	"testing"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/internal/objfile"
)

func TestNoErrorComesFromAFileThatWasBeingWritten(t *testing.T) {
	p := newProject(t, map[string]string{
		"setup.sh": "cc -shared -fPIC sdk.c -o whole.so; : >libsdk.so", "sdk.c": function("sdk"), "app.c": function("main", "sdk"),
		"CMakeLists.txt": preamble + "add_executable(app app.c)\ntarget_link_libraries(app PRIVATE \"${CMAKE_SOURCE_DIR}/libsdk.so\")\n",
	})
	finishCopy := func(int, int, string) { _ = os.Rename(p.source+"/whole.so", p.source+"/libsdk.so") }
	if _, err := linkcheck.Check(t.Context(), p.compile(), linkcheck.Options{Progress: finishCopy}); !errors.Is(err, objfile.ErrChanged) {
		t.Errorf("got %v", err)
	}
	p.finds("", "the copy")
}
