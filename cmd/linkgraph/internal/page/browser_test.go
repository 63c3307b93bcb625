package page

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"linkgraph/testdata/tooltest"
)

// tab is a page open in headless Chromium.
type tab struct {
	*testing.T
	ctx context.Context
	// address is the file's.
	address string

	mutex    sync.Mutex
	requests []string
	console  []string
}

func need(t *testing.T, program string) string {
	t.Helper()
	tooltest.Need(t, program)
	path, _ := exec.LookPath(program)
	return path
}

// visit opens a page and runs use. The test fails on any console message, and any request but the file's own.
func visit(t *testing.T, p interface{ Write(io.Writer) error }, use func(*tab)) {
	t.Helper()
	var text bytes.Buffer
	if err := p.Write(&text); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "graph.html")
	if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need(t, "chromium")), chromedp.WindowSize(1400, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium refuses to start as root with its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)...)
	defer stop()
	b := &tab{T: t}
	b.ctx, stop = chromedp.NewContext(ctx, chromedp.WithListener(b.record))
	defer stop()

	b.address = (&url.URL{Scheme: "file", Path: path}).String()
	b.do(chromedp.Navigate(b.address))
	defer func() {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if len(b.console) > 0 {
			t.Errorf("the console has %q", b.console)
		}
		if !slices.Equal(slices.Compact(b.requests), []string{b.address}) {
			t.Errorf("requests are %q, want only the file", b.requests)
		}
	}()
	use(b)
}

func (b *tab) record(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
		text, _ := json.Marshal(event)
		b.console = append(b.console, string(text))
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func evaluate[T string | []string | []float64](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// texts returns the text of every element that matches, sorted.
func (b *tab) texts(selector string) []string {
	b.Helper()
	return slices.Sorted(slices.Values(evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))))
}

func (b *tab) expect(selector string, parts ...string) {
	b.Helper()
	text := strings.Join(b.texts(selector), "\n")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Errorf("%s lacks %q: %s", selector, part, text)
		}
	}
}

// click presses the mouse on the first match whose text starts so. It does not wait for one to
// appear: the page draws synchronously, and a wait would turn a failure into a hang.
func (b *tab) click(selector, prefix string) {
	b.Helper()
	at := evaluate[[]float64](b, fmt.Sprintf(`{
		const element = [...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q));
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]
	}`, selector, prefix))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// search types a query and takes the first match.
func (b *tab) search(query string) {
	b.Helper()
	b.click("#search", "")
	b.do(chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"), chromedp.KeyEvent(query+"\r"))
}

// open loads the page afresh at a place.
func (b *tab) open(fragment string) {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("history.replaceState(null, '', %q)", "#"+fragment)), chromedp.Reload())
}

// settle runs a statement, and waits for the event that it causes and for the page's own answer to that.
func (b *tab) settle(statement, target, event string) {
	b.Helper()
	evaluate[string](b, fmt.Sprintf(`new Promise((done) => { %s.addEventListener(%q, () => done(""), { once: true }); %s })`, target, event, statement))
}

func (b *tab) back() {
	b.Helper()
	b.settle("history.back()", "window", "popstate")
}

// resize returns once the page has drawn a frame at the new size.
func (b *tab) resize(width, height int64) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	evaluate[string](b, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(""))))`)
}

func (b *tab) equal(expression, want string) {
	b.Helper()
	if got := evaluate[string](b, "String("+expression+")"); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// copied presses a button, and returns what it hands to the clipboard.
func (b *tab) copied(label string) string {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`navigator.clipboard.writeText = async (text) => { window.copied = text; }`))
	b.click(".copy", label)
	return evaluate[string](b, "window.copied")
}
