package lsp

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"linkgraph/cmd/linkgraph/internal/report"
)

// createTimeout keeps an editor that does not answer from holding up the compilers.
const createTimeout = 2 * time.Second

// progress shows the compiles of one analysis. An analysis that compiles nothing shows nothing.
type progress struct {
	server *server
	mu     sync.Mutex
	// off is set if the editor shows no progress.
	off   bool
	token string // empty unless progress is being shown
}

func (p *progress) report(ctx context.Context, done, total int, source string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.off {
		return
	}
	value := workDone{Kind: "report", Message: fmt.Sprintf("compiling %s (%d/%d)", report.Printable(source), done, total)}
	if p.token == "" {
		ctx, cancel := context.WithTimeout(ctx, createTimeout)
		defer cancel()
		token := rand.Text()
		if err := p.server.conn.Call(ctx, "window/workDoneProgress/create", progressParams{Token: token}, nil); err != nil {
			p.off = true
			return
		}
		p.token, value.Kind, value.Title = token, "begin", "linkgraph"
	}
	notify(p.server, "$/progress", progressParams{p.token, &value})
}

func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.token != "" {
		notify(p.server, "$/progress", progressParams{p.token, &workDone{Kind: "end"}})
		p.token = ""
	}
}
