package lsp

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"linkgraph/cmakeparse/listfile"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	top       = "CMakeLists.txt"
	preamble  = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"
	noCompile = "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\n"
	// app calls into log, which net keeps to itself.
	brokenTop = preamble + `add_library(log SHARED log.c)
add_library(p::log ALIAS log)
add_subdirectory(net)
add_executable(app main.c)
target_link_libraries(app PRIVATE net)
`
)

func leakyProject(t *testing.T, netList string) fixture {
	return newFixture(t, map[string]string{
		top:          brokenTop,
		"net/" + top: netList,
		"log.c":      "void log_open(void) {}\n",
		"net/net.c":  "void log_open(void);\nvoid net_open(void) { log_open(); }\n",
		"main.c":     "void log_open(void), net_open(void);\nint main(void) { net_open(); log_open(); }\n",
	})
}

func (f fixture) compile(buildDir string) {
	f.cmake("--build", buildDir, "--target", "net", "main.o")
}

func TestFixForAnEditorWithoutVersionedEdits(t *testing.T) {
	t.Parallel()
	const text = "add_library(net SHARED net.c)\ntarget_link_libraries(net PRIVATE p::log)\n"
	f := leakyProject(t, text)
	f.cmake("-G", "Unix Makefiles", "-B", "build")
	f.compile("build")
	e := connect(t, Options{})
	ask[initializeResult](e, "initialize", initializeParams{RootURI: fileURI(f.dir)})
	tell(e, "initialized", struct{}{})
	uri := f.uri("net/" + top)
	e.open(uri, text)
	edit := e.actions(uri, e.expect(uri, "private-dependency")[0].Range)[0].Edit
	if len(edit.Changes) != 1 || edit.DocumentChanges != nil {
		t.Errorf("got %+v, want plain changes to one file", edit)
	}
}

func TestFixThroughASymbolicLink(t *testing.T) {
	t.Parallel()
	const text = "add_library(net SHARED net.c)\r\ntarget_link_libraries(net #[[é😀]] PRIVATE p::log)"
	disk := leakyProject(t, byteOrderMark+text)
	disk.cmake("-G", "Unix Makefiles", "-B", "build")
	disk.compile("build")
	f := fixture{t, disk.dir + " link"}
	must(t, os.Symlink(disk.dir, f.dir))
	e := startEditor(t, f.dir, Options{}, initializationOptions{})

	// It is published before any file is open, under the editor's name for the workspace.
	uri := f.uri("net/" + top)
	d := e.expect(uri, "private-dependency")[0]
	if want := (textRange{position{1, 35}, position{1, 42}}); d.Range != want || d.Severity != levelError {
		t.Errorf("got %+v, want an error at %v", d, want)
	}
	e.open(uri, text)
	var fix codeAction
	e.until("a verified fix", func() bool {
		actions := e.actions(uri, d.Range)
		for _, action := range actions {
			if action.IsPreferred != strings.HasSuffix(action.Title, " (verified)") || action.IsPreferred == strings.HasSuffix(action.Title, " (unverified)") {
				t.Fatalf("mislabelled: %+v", action)
			}
		}
		fix = actions[0]
		return fix.IsPreferred
	})

	e.change(uri, 2, "# typed\r\n"+text)
	if actions := e.actions(uri, textRange{End: position{Line: 9}}); len(actions) != 0 {
		t.Errorf("offered for a buffer that has moved on: %+v", actions)
	}
	e.change(uri, 3, text)
	change := e.actions(uri, d.Range)[0].Edit.DocumentChanges[0]
	if change.TextDocument.URI == uri {
		if v := change.TextDocument.Version; v == nil || *v != 3 {
			t.Errorf("the edit is for version %v, want 3", v)
		}
		fixed := applyEdits(text, change.Edits)
		e.change(uri, 4, fixed)
		e.save(f, "net/"+top, byteOrderMark+fixed)
	} else {
		before, err := listfile.ReadFile(f.path(top))
		must(t, err)
		if change.TextDocument != (versionedDocument{URI: f.uri(top)}) {
			t.Errorf("the edit is for %+v", change.TextDocument)
		}
		e.open(f.uri(top), before+"# typed\n")
		if slices.ContainsFunc(e.actions(uri, d.Range), func(a codeAction) bool { return a.Title == fix.Title }) {
			t.Error("offered, though the other buffer has moved on")
		}
		e.save(f, top, applyEdits(before, change.Edits))
	}
	e.expect(uri)
	f.cmake("--build", "build")
}

func TestFollowsTheBuildTreeAndTheSettings(t *testing.T) {
	t.Parallel()
	f := leakyProject(t, "add_library(net SHARED net.c)\ntarget_link_libraries(net PRIVATE log)\n")
	e := startEditor(t, f.dir, Options{}, initializationOptions{})
	uri := f.uri("net/" + top)
	e.until("a message", func() bool { return len(e.alerted()) > 0 })
	e.open(uri, "net")
	tell(e, "textDocument/didSave", documentParams{document{URI: uri}})
	if text := e.hoverText(cursor(uri, "net", "net")); text != "" {
		t.Errorf("hover without a tree: %q", text)
	}

	// It is made out of the server's sight, so that two CMakes never run in it at once.
	const buildDir = "a/b/c/build"
	f.cmake("-G", "Unix Makefiles", "-B", buildDir)
	must(t, os.Symlink(buildDir, f.path("build")))
	e.until("the graph", func() bool { return len(ask[[]location](e, "textDocument/definition", cursor(uri, "net", "net"))) == 1 })
	if alerts := e.alerted(); len(alerts) != 1 || !strings.Contains(alerts[0], "no CMake build tree") {
		t.Errorf("messages: %q", alerts)
	}
	f.compile(buildDir)
	e.expect(uri, "private-dependency")

	f.write(".linkgraph.toml", "[rules]\nprivate-dependency = \"warning\"\n")
	e.until("a lower level", func() bool { shown := e.shown(uri); return len(shown) == 1 && shown[0].Severity == levelWarning })
	f.write("net/"+top, "add_library(net SHARED net.c)\ntarget_link_libraries(net PRIVATE log) # linkgraph: ignore private-dependency\n")
	e.expect(uri)
}

func TestSingleConfigTreeDisregardsTheSettingsConfig(t *testing.T) {
	t.Parallel()
	f := leakyProject(t, "add_library(net SHARED net.c)\ntarget_link_libraries(net PRIVATE log)\n")
	f.write(".linkgraph.toml", "config = \"Release\"\n")
	f.cmake("-G", "Unix Makefiles", "-B", "build")
	f.compile("build")
	startEditor(t, f.dir, Options{}, initializationOptions{}).expect(f.uri("net/"+top), "private-dependency")
}

func TestHoverAndDefinition(t *testing.T) {
	t.Parallel()
	const text = `cmake_minimum_required(VERSION 3.16)
project(p CXX)
function(make name)
  add_library(${name} SHARED ${name}.cpp)
endfunction()
make(log)
add_library(p::log ALIAS log)
add_library(idle STATIC idle.cpp)
add_library(net SHARED net.cpp)
set(MATH m)
target_link_libraries(net PUBLIC p::log PRIVATE ${MATH} $<1:idle>)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE net)
`
	f := newFixture(t, map[string]string{
		top:        text,
		"log.cpp":  "void log_open(char **) {}\nvoid log_close() {}\n",
		"idle.cpp": "void idle() {}\n",
		"net.cpp":  "void log_open(char **);\nextern \"C\" double cos(double);\ndouble net(double x) { log_open(0); return cos(x); }\n",
		"main.cpp": "void log_close();\ndouble net(double);\nint main() { log_close(); net(0); }\n",
	})
	f.cmake("-B", "build")
	f.cmake("--build", "build")
	e := startEditor(t, f.dir, Options{}, initializationOptions{})
	uri := f.uri(top)
	e.open(uri, text)
	e.until("symbols", func() bool { return strings.Contains(e.hoverText(cursor(uri, text, "p::log")), "crosses") })

	// Unsaved lines above must not lead either feature astray.
	for version, buffer := range []string{text, "# 😀\n\n" + text} {
		e.change(uri, version+2, buffer)
		for word, want := range map[string]string{
			"p::log":  "`net` links `log`: PUBLIC\n\nInherited by `app`.\n\n1 symbol crosses this edge:\n- `log_open(char**)`",
			"${MATH}": "`net` links `m`: PRIVATE\n\nNothing inherits it: it stops at `net`.\n\n1 symbol crosses this edge:\n- `cos`",
			"idle>":   "`net` links `idle`: PRIVATE\n\nNothing inherits it: it stops at `net`.\n\nNo symbol crosses this edge.",
			"net)":    "`app` links `net`: PRIVATE\n\nNothing inherits it: it stops at `app`.\n\n2 symbols cross this edge:\n- `log_close()`\n- `net(double)`",
			"PUBLIC":  "",
			"app P":   "",
		} {
			if got := e.hoverText(cursor(uri, buffer, word)); got != want {
				t.Errorf("hover on %s:\n%s\nwant:\n%s", word, got, want)
			}
		}
		for word, want := range map[string]string{"p::log": "log)", "idle>": "idle STATIC", "app P": "app main"} {
			found := ask[[]location](e, "textDocument/definition", cursor(uri, buffer, word))
			if len(found) != 1 || found[0].URI != uri || found[0].Range.Start != positionAt(buffer, strings.Index(buffer, want)) {
				t.Errorf("definition of %s: %+v, want it at %q", word, found, want)
			}
		}
	}
}

func TestFailedConfigure(t *testing.T) {
	t.Parallel()
	const good, bad = noCompile + "include(more.cmake)\n", "\n  message(FATAL_ERROR \"no luck\")\n"
	f := newFixture(t, map[string]string{top: good, "more.cmake": ""})
	f.cmake("-B", "one")
	f.cmake("-B", "two")
	f.write("more.cmake", bad)
	e := startEditor(t, f.dir, Options{BuildDir: "absent"}, initializationOptions{BuildDir: "two"})
	d := e.expect(f.uri("more.cmake"), configureFailed)[0]
	if covered(bad, d.Range) != strings.TrimSpace(bad) || !strings.HasSuffix(d.Message, ": no luck") ||
		len(d.Related) != 1 || d.Related[0].Location.URI != f.uri(top) || d.Related[0].Location.Range.Start.Line != 2 {
		t.Errorf("got %+v", d)
	}
	e.save(f, top, noCompile+"\nadd_library(\n")
	e.expect(f.uri("more.cmake"))
	if d := e.expect(f.uri(top), configureFailed)[0]; !strings.Contains(d.Message, "Parse error") || d.Range.Start.Line < 3 {
		t.Errorf("got %+v", d)
	}
	f.write(top, noCompile)
	e.expect(f.uri(top))
}

// holdCMake waits until CMake reads the pipe. It stays there until the file is closed.
func holdCMake(e *editor, pipe string) (gate *os.File) {
	e.until("CMake to start", func() bool {
		var err error
		gate, err = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err == nil
	})
	e.t.Cleanup(func() { gate.Close() })
	return gate
}

func TestWhileCMakeRuns(t *testing.T) {
	t.Parallel()
	const text = noCompile + "add_library(a INTERFACE)\nadd_library(b INTERFACE)\ntarget_link_libraries(a INTERFACE b)\n"
	// CMake runs on a copy of the project, so the pipe lies outside it.
	pipe := filepath.Join(t.TempDir(), "gate")
	gated := "execute_process(COMMAND cat \"" + pipe + "\")\n"
	f := newFixture(t, map[string]string{top: text})
	must(t, syscall.Mkfifo(pipe, 0o600))
	f.cmake("-B", "build")
	e := startEditor(t, f.dir, Options{BuildDir: "build"}, initializationOptions{})
	uri := f.uri(top)
	e.open(uri, text)
	e.until("the graph", func() bool { return e.hoverText(cursor(uri, text, "b)")) != "" })

	e.save(f, top, text+gated)
	gate := holdCMake(e, pipe)
	if e.hoverText(cursor(uri, text, "b)")) == "" {
		t.Error("no hover while CMake runs")
	}
	e.save(f, top, text+"message(FATAL_ERROR newest)\n")
	e.expect(uri, configureFailed) // the superseded CMake is not waited for
	must(t, gate.Close())

	e.save(f, top, text+gated)
	holdCMake(e, pipe)
	ask[json.RawMessage](e, "shutdown", struct{}{})
	tell(e, "exit", struct{}{})
	must(t, e.ended())
}

func TestOwnCMakeRunIsNoChange(t *testing.T) {
	t.Parallel()
	const restless = noCompile + "string(RANDOM r)\nfile(WRITE ${CMAKE_SOURCE_DIR}/made.cmake \"# ${r}\")\ninclude(made.cmake)\n"
	for name, text := range map[string]string{"plain": noCompile, "failing": noCompile + "oops()\n", "restless": restless} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, map[string]string{top: noCompile})
			f.cmake("-B", "build")
			f.write(top, text)
			runs := 0
			l := &loader{options: Options{Dir: f.dir}, say: func(string) { runs++ }}
			in := l.load(t.Context())
			if runs == 0 || runs > 1 && name != "restless" || in.watch.poll() {
				t.Errorf("CMake ran %d times, or its output counts as a change", runs)
			}
			if f.write(top, text+"\n"); !in.watch.poll() {
				t.Error("an edit does not count as a change")
			}
		})
	}
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	refused := func(e *editor, method, params string, code int64) {
		t.Helper()
		err := e.conn.Call(t.Context(), method, json.RawMessage(params), nil)
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); !ok || refusal.Code != code {
			t.Errorf("%s: got %v, want code %d", method, err, code)
		}
	}
	options := Options{Dir: newFixture(t, nil).dir}
	e := connect(t, options)
	refused(e, "textDocument/hover", "{}", codeNotInitialized)
	ask[initializeResult](e, "initialize", json.RawMessage(`{"rootUri": null, "initializationOptions": []}`))
	refused(e, "initialize", "{}", jsonrpc2.CodeInvalidRequest)
	refused(e, "textDocument/rename", "{}", jsonrpc2.CodeMethodNotFound)
	refused(e, "textDocument/hover", `{"position": 3}`, jsonrpc2.CodeInvalidParams)
	tell(e, "$/cancelRequest", struct{}{})
	e.open("untitled:1", "x")
	ask[json.RawMessage](e, "shutdown", struct{}{})
	refused(e, "textDocument/hover", "{}", jsonrpc2.CodeInvalidRequest)
	tell(e, "exit", struct{}{})
	must(t, e.ended())

	e = connect(t, options)
	tell(e, "exit", struct{}{})
	if err := e.ended(); !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit without shutdown: %v", err)
	}

	e = startEditor(t, options.Dir, options, initializationOptions{})
	must(t, errors.Join(e.hangUp(), e.ended()))
}
