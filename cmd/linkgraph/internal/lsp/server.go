// Package lsp serves linkgraph's findings to an editor over the Language Server Protocol.
//
// Requests are answered in order from the last finished analysis, and never wait for a new one.
// Analyses run one at a time in the background, on the files as saved.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// Options are the defaults for what the editor does not say.
type Options struct {
	// Dir is the workspace if the editor names none.
	Dir string
	// BuildDir, if relative, starts at the workspace. It and Config override the project's settings.
	BuildDir, Config string
	Version          string
	// Compile may be nil. Its budget only bounds the wait for the first result.
	Compile *linkcheck.CompileOptions
	// Platforms are those to warn about. Empty means those of the settings.
	Platforms []string
}

// ErrNoShutdown says that the editor sent exit without shutdown, for which the protocol asks exit code 1.
var ErrNoShutdown = errors.New("the editor sent exit before shutdown")

const codeNotInitialized = -32002

type server struct {
	options Options
	conn    *jsonrpc2.Conn
	// saved holds a request for a new analysis.
	saved      chan struct{}
	background sync.WaitGroup

	mu            sync.Mutex
	workspace     *workspace // nil until the editor's first request
	markup        markup
	showsProgress bool
	// checksVersions is set if the editor takes edits that name the version of a buffer.
	checksVersions bool
	stop           context.CancelFunc // nil until the analyses start
	shutDown       bool
	exitErr        error

	problems  []problem
	project   *project                 // the last that CMake accepted, or nil
	crossings map[*graph.Edge][]string // nil until they are read for this project
	published map[documentURI][]diagnostic
	lastAlert string
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// Serve runs until the editor exits, in ends or ctx does. It leaves no CMake running and no scratch files.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{options: options, saved: make(chan struct{}, 1), published: map[documentURI][]diagnostic{}}
	s.mu.Lock()
	s.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stdio{in, out}, jsonrpc2.VSCodeObjectCodec{}), s)
	s.mu.Unlock()
	<-s.conn.DisconnectNotify()
	s.mu.Lock()
	s.shutdown()
	err := s.exitErr
	s.mu.Unlock()
	s.background.Wait()
	return cmp.Or(err, ctx.Err())
}

// Handle runs on the connection's reading goroutine, so a request sees every change sent before it.
func (s *server) Handle(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case request.Method == "exit":
		if !s.shutDown {
			s.exitErr = ErrNoShutdown
		}
		_ = s.conn.Close()
	case s.shutDown:
		s.refuse(request, jsonrpc2.CodeInvalidRequest, "the server is shut down")
	case s.workspace == nil && request.Method == "initialize":
		answer(s, request, s.initialize)
	case s.workspace == nil:
		s.refuse(request, codeNotInitialized, "initialize must come first")
	default:
		s.dispatch(ctx, request)
	}
}

func (s *server) dispatch(ctx context.Context, request *jsonrpc2.Request) {
	switch request.Method {
	case "initialize":
		s.refuse(request, jsonrpc2.CodeInvalidRequest, "initialize came twice")
	case "initialized":
		s.start(ctx)
	case "shutdown":
		s.shutdown()
		// An editor may kill the server once it has the reply, so the clean-up comes before it.
		s.mu.Unlock()
		s.background.Wait()
		s.mu.Lock()
		_ = s.conn.Reply(ctx, request.ID, nil)
	case "textDocument/didOpen":
		accept(s, request, s.didOpen)
	case "textDocument/didChange":
		accept(s, request, s.workspace.change)
	case "textDocument/didClose":
		accept(s, request, s.didClose)
	case "textDocument/didSave":
		accept(s, request, s.didSave)
	case "textDocument/codeAction":
		answer(s, request, s.codeActions)
	case "textDocument/hover":
		answer(s, request, s.hover)
	case "textDocument/definition":
		answer(s, request, s.definition)
	default:
		s.refuse(request, jsonrpc2.CodeMethodNotFound, "linkgraph does not serve "+request.Method)
	}
}

func (s *server) start(ctx context.Context) {
	if s.stop == nil {
		ctx, s.stop = context.WithCancel(ctx)
		s.background.Go(func() { s.keepFresh(ctx) })
	}
}

func (s *server) shutdown() {
	s.shutDown = true
	if s.stop != nil {
		s.stop()
	}
}

func (s *server) didOpen(params documentParams) {
	s.workspace.open(params.TextDocument)
	// The editor may have dropped what it was sent while the file was closed.
	if uri := params.TextDocument.URI; s.published[uri] != nil {
		s.sendAgain(uri)
	}
	s.publish()
}

func (s *server) didClose(params documentParams) {
	delete(s.workspace.buffers, params.TextDocument.URI)
	s.publish()
}

func (s *server) didSave(documentParams) {
	select {
	case s.saved <- struct{}{}:
	default:
	}
}
