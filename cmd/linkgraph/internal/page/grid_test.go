package page

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// wideTree has 1,000 programs on two libraries. If it is private, net keeps log to itself.
func wideTree(private bool) *cmakeparse.Tree {
	g := graph.New()
	for _, name := range []string{"log", "net"} {
		g.AddTarget(&graph.Target{Name: name, Type: graph.SharedLibrary, Dir: "/src"})
	}
	link := &graph.Edge{From: g.Find("net"), To: g.Find("log"), Visibility: graph.Public}
	if private {
		link.Visibility = graph.Private
	}
	g.AddEdge(link)
	for i := range 1000 {
		program := &graph.Target{Name: fmt.Sprint("app", i), Type: graph.Executable, Dir: "/src"}
		g.AddTarget(program)
		g.AddEdge(&graph.Edge{From: program, To: g.Find("net"), Visibility: graph.Private})
	}
	return &cmakeparse.Tree{SourceDir: "/src", Graph: g}
}

func wideMatrix() Grid {
	const broken = "<i>LOG</i>=OFF"
	built, judged := wideTree(false), &linkcheck.Matrix{}
	cause := newFinding("private-dependency", finding.Error, "app700")
	cause.Notes = []string{"app700 -PRIVATE-> net -PRIVATE-> log"}
	var rows Rows
	for i := range 100 {
		c, tree := &linkcheck.Configuration{Name: fmt.Sprintf("OPTION%d=ON", i), Status: linkcheck.Judged}, built
		for _, target := range tree.Graph.Targets() {
			c.Targets = append(c.Targets, linkcheck.Verdict{Name: target.Name, Link: linkcheck.Passes, Load: linkcheck.Passes})
		}
		switch i {
		case 60:
			c.Name, c.Findings, tree = broken, []finding.Finding{cause}, wideTree(true)
			c.Targets[702].Link = linkcheck.Fails
		case 61:
			c.Status, c.Reason, c.Targets, tree = linkcheck.DoesNotConfigure, "needs OpenSSL", nil, nil
		}
		rows.Add(linkcheck.MatrixProgress{Configuration: c, Tree: tree})
		judged.Configurations = append(judged.Configurations, c)
	}
	grid := OfMatrix(built, judged, rows)
	cause.Configurations = []string{broken}
	grid.Findings = []finding.Finding{cause}
	return grid
}

func TestMatrixGrid(t *testing.T) {
	visit(t, wideMatrix(), func(b *tab) {
		b.expect("#totals", "100 configurations")
		b.expect("#details", "Does not configure (1)", "needs OpenSSL", "No fault (98)")
		if cells := len(b.texts(".cell")); cells < 200 || cells > 2000 || len(b.texts(".cell.error")) != 1 || len(b.texts("i")) > 0 {
			t.Errorf("%d cells exist, of which %d fail", cells, len(b.texts(".cell.error")))
		}

		b.click(".cell.error", "")
		b.equal("location.hash", "#row=%3Ci%3ELOG%3C/i%3E=OFF&finding=private-dependency:app700&from=app700")
		b.do(chromedp.Reload())
		b.expect("#details .path", "app700 -PRIVATE-> net -PRIVATE-> log")
		if marked := b.texts(".edge.changed title"); !slices.Equal(marked, []string{"net → log: 1 link, PRIVATE", "net → log: 1 link, PUBLIC"}) {
			t.Errorf("the marked edges are %q", marked)
		}
		b.expect(".edge.gone title", "PUBLIC")
		b.click("#caption .link", "<i>LOG")
		b.expect("#details h3", "Links that differ from the built tree (2)")

		b.click("#overview", "")
		b.settle(`document.getElementById("grid").scrollTo(1e6, 1e6)`, `document.getElementById("grid")`, "scroll")
		b.expect(".heading", "app999", "net")
		b.expect(".name", "OPTION99=ON")
		b.click("#findings .row", "")
		b.expect("#caption", "1 of 100 are shown")
		b.do(chromedp.KeyEvent("g" + kb.ArrowRight + kb.ArrowRight + "\r"))
		b.expect("#details", "app0", "Links: yes")
	})
}

func TestClosureGrids(t *testing.T) {
	libc := linkcheck.Loaded{Name: "libc.so.6", Path: "/lib/libc.so.6", Reason: "ld.so.cache"}
	net := linkcheck.Loaded{Name: "libnet.so", Path: "lib/libnet.so", Reason: "RUNPATH", Needs: []linkcheck.Loaded{
		{Name: "liblog.so", Reason: "not found"}, {Name: "libplugin.so", Reason: "not found", Dlopen: true}, libc,
	}}
	closures := []linkcheck.Loaded{{Name: "bin/tool", Needs: []linkcheck.Loaded{libc}}, {Name: "bin/app", Needs: []linkcheck.Loaded{net, libc}}}
	found := newFinding("missing-library", finding.Error, "bin/app")
	found.Files, found.Libraries = []string{"bin/app"}, []string{"liblog.so"}
	findings := []finding.Finding{found}
	installed := &linkcheck.Package{Installed: linkcheck.Installed{Closures: closures}}
	installed.Consumers = []linkcheck.Consumer{{Name: "bin/tool", Verdict: linkcheck.Passes}, {Name: "bin/app", Verdict: linkcheck.Fails}}

	for _, grid := range []Grid{OfAudit("dist", nil, closures, findings), OfPackage(nil, installed, findings)} {
		grid.Findings = findings
		visit(t, grid, func(b *tab) {
			b.equal(`[...document.querySelectorAll(".cell")].map((cell) => cell.textContent)`, "✕,–,✓,✓,,,✓,")
			b.click(".cell.error", "")
			b.expect("#details h2", found.Message)
			if lit := b.texts(".node.lit title"); !slices.Equal(lit, []string{"bin/app", "liblog.so", "libnet.so"}) {
				t.Errorf("the finding lights %q", lit)
			}
			b.expect(".edge.error title", "libnet.so → liblog.so")
			b.back()
			b.click(".cell.ok", "")
			b.expect("#details", "/lib/libc.so.6", "Depend on it directly (2)", "ld.so.cache")
		})
	}
}
