package lsp

import (
	"strings"
	"testing"
)

func TestWarnsOfOtherPlatforms(t *testing.T) {
	t.Parallel()
	const text = "add_library(net SHARED net.c)\ntarget_link_libraries(net PUBLIC p::log PRIVATE rt)\n"
	f := leakyProject(t, text)
	f.cmake("-B", "build")
	e, uri := startEditor(t, f.dir, Options{Platforms: []string{"macos"}}, initializationOptions{}), f.uri("net/"+top)
	e.open(uri, text)
	if actions := e.actions(uri, e.expect(uri, "platform-option")[0].Range); len(actions) == 0 || !strings.Contains(actions[0].Title, "guard rt") {
		t.Errorf("got %+v, want the guard", actions)
	}
}
