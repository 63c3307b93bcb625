package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"linkgraph/testdata/tooltest"
)

// patience only ends a test that would otherwise hang.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "linkgraph-cache")
	if err != nil || os.Setenv("XDG_CACHE_HOME", dir) != nil {
		panic("no cache directory")
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a project on disk.
type fixture struct {
	t   *testing.T
	dir string
}

func newFixture(t *testing.T, files map[string]string) fixture {
	f := fixture{t, filepath.Join(string(resolve(t.TempDir())), "mon projét")}
	// The search for a build tree stops at a repository's root.
	f.write(".git/HEAD", "")
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f fixture) path(name string) string     { return filepath.Join(f.dir, name) }
func (f fixture) uri(name string) documentURI { return fileURI(f.path(name)) }

func (f fixture) write(name, text string) {
	f.t.Helper()
	must(f.t, errors.Join(os.MkdirAll(filepath.Dir(f.path(name)), 0o755), os.WriteFile(f.path(name), []byte(text), 0o644)))
}

func (f fixture) cmake(args ...string) {
	f.t.Helper()
	tooltest.Need(f.t, "cmake")
	command := exec.CommandContext(f.t.Context(), "cmake", args...)
	command.Dir = f.dir
	if output, err := command.CombinedOutput(); err != nil {
		f.t.Fatalf("cmake %q: %v\n%s", args, err, output)
	}
}

// editor is the client's side of a session.
type editor struct {
	t      *testing.T
	conn   *jsonrpc2.Conn
	hangUp func() error
	ended  func() error

	mu          sync.Mutex
	diagnostics map[documentURI][]diagnostic
	alerts, log []string
	progress    []string
}

func connect(t *testing.T, options Options) *editor {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- Serve(context.Background(), serverIn, serverOut, options) }()
	e := &editor{t: t, hangUp: clientOut.Close, ended: sync.OnceValue(func() error { return <-served }), diagnostics: map[documentURI][]diagnostic{}}
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stdio{clientIn, clientOut}, jsonrpc2.VSCodeObjectCodec{}), e)
	t.Cleanup(func() {
		_, _, _ = e.hangUp(), e.ended(), serverOut.Close()
	})
	return e
}

func startEditor(t *testing.T, root string, options Options, chosen initializationOptions) *editor {
	e := connect(t, options)
	params := initializeParams{RootURI: fileURI(root), InitializationOptions: chosen}
	params.Capabilities.Workspace.WorkspaceEdit.DocumentChanges = true
	ask[initializeResult](e, "initialize", params)
	tell(e, "initialized", struct{}{})
	return e
}

func (e *editor) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params struct {
		publishDiagnosticsParams
		messageParams
		progressParams
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		e.t.Error(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch request.Method {
	case "textDocument/publishDiagnostics":
		if e.diagnostics[params.URI] = params.Diagnostics; params.Diagnostics == nil {
			e.t.Error("a list of diagnostics is null")
		}
	case "window/workDoneProgress/create":
		e.progress = append(e.progress, "create")
		go func() { _ = conn.Reply(ctx, request.ID, nil) }()
	case "$/progress":
		e.progress = append(e.progress, params.Value.Kind)
	case "window/showMessage":
		e.alerts = append(e.alerts, params.Message)
	default:
		e.log = append(e.log, params.Message)
	}
}

func tell[Params any](e *editor, method string, params Params) {
	e.t.Helper()
	must(e.t, e.conn.Notify(e.t.Context(), method, params))
}

func ask[Result, Params any](e *editor, method string, params Params) (result Result) {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), patience)
	defer cancel()
	must(e.t, e.conn.Call(ctx, method, params, &result))
	return result
}

func (e *editor) until(what string, done func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.t.Fatalf("gave up waiting for %s\ndiagnostics: %+v\nalerts: %q\nlog: %q", what, e.diagnostics, e.alerts, e.log)
		}
	}
}

func (e *editor) shown(uri documentURI) []diagnostic {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.diagnostics[uri]
}

func (e *editor) alerted() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.alerts)
}

// expect waits until a document has diagnostics with exactly these codes.
func (e *editor) expect(uri documentURI, codes ...string) (found []diagnostic) {
	e.t.Helper()
	e.until("["+strings.Join(codes, " ")+"] in "+string(uri), func() bool {
		found = e.shown(uri)
		return slices.EqualFunc(found, codes, func(d diagnostic, code string) bool { return d.Code == code })
	})
	return found
}

func (e *editor) open(uri documentURI, text string) {
	tell(e, "textDocument/didOpen", documentParams{document{uri, 1, text}})
}

func (e *editor) change(uri documentURI, version int, text string) {
	tell(e, "textDocument/didChange", didChangeParams{document{URI: uri, Version: version}, []contentChange{{Text: text}}})
}

func (e *editor) save(f fixture, name, text string) {
	f.write(name, text)
	tell(e, "textDocument/didSave", documentParams{document{URI: f.uri(name)}})
}

func (e *editor) actions(uri documentURI, at textRange) []codeAction {
	return ask[[]codeAction](e, "textDocument/codeAction", codeActionParams{TextDocument: document{URI: uri}, Range: at})
}

// cursor is one character into the last occurrence of word.
func cursor(uri documentURI, text, word string) positionParams {
	return positionParams{document{URI: uri}, positionAt(text, strings.LastIndex(text, word)+1)}
}

func (e *editor) hoverText(at positionParams) string {
	if h := ask[*hover](e, "textDocument/hover", at); h != nil {
		return h.Contents.Value
	}
	return ""
}

func applyEdits(text string, edits []textEdit) string {
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(text[done:offsetAt(text, edit.Range.Start)] + edit.NewText)
		done = offsetAt(text, edit.Range.End)
	}
	return out.String() + text[done:]
}

func covered(text string, r textRange) string {
	return text[offsetAt(text, r.Start):offsetAt(text, r.End)]
}
