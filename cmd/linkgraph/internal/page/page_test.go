package page

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

func TestDagreIsTheReleasedFile(t *testing.T) {
	const released = "29084a30f9d1d5824566d24bdf78f7ae6ab46aa617af9be01401330ddd293809"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(dagre))); got != released {
		t.Errorf("SHA-256 is %s, want %s", got, released)
	}
}

// brokenProject compiles a program that calls a library behind a PRIVATE edge.
func brokenProject(t *testing.T) Page {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", filepath.Join(dir, "cache"))
	for name, text := range map[string]string{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(example C)
add_library(log SHARED log.c)
add_library(bystander STATIC log.c)
add_library(net SHARED net.c)
target_link_libraries(net
    PRIVATE log)
add_executable(app main.c)
target_link_libraries(app PRIVATE net)
`,
		"log.c":  "int log_open(void) { return 0; }",
		"net.c":  "int log_open(void); int net_open(void) { return log_open(); }",
		"main.c": "int log_open(void), net_open(void); int main(void) { return net_open() + log_open(); }",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	build := filepath.Join(dir, "build")
	for _, command := range [][]string{
		{need(t, "cmake"), "-G", "Ninja", "-S", dir, "-B", build},
		{need(t, "ninja"), "-C", build, "net", "CMakeFiles/app.dir/main.c.o"},
	} {
		if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	tree, err := cmakeparse.Load(t.Context(), cmakeparse.Options{BuildDir: build})
	if err != nil {
		t.Fatal(err)
	}
	targets := drawing.Selection{}.Targets(tree.Graph)
	survey, err := linkcheck.TakeSurvey(t.Context(), tree, targets, linkcheck.Options{Linker: "bfd"})
	if err != nil {
		t.Fatal(err)
	}
	return Page{Tree: tree, Drawing: drawing.New(tree, targets, survey.Findings), Survey: survey}
}

func pageOf(g *graph.Graph, findings ...finding.Finding) Page {
	tree := &cmakeparse.Tree{SourceDir: "/src", Graph: g}
	return Page{Tree: tree, Drawing: drawing.New(tree, g.Targets(), findings), Survey: &linkcheck.Survey{}}
}

func TestExploringAProject(t *testing.T) {
	visit(t, brokenProject(t), func(b *tab) {
		b.click("#overview", "")
		if lit := b.texts(".lit"); len(lit) > 0 {
			t.Errorf("the overview lights %q", lit)
		}

		b.click("#findings .row", "")
		if lit := b.texts(".node.lit title"); !slices.Equal(lit, []string{"app", "log", "net"}) {
			t.Errorf("the finding lights %q", lit)
		}
		b.expect(".edge.lit.error title", "net → log")
		b.expect(".patch ins", "target_link_libraries(app PRIVATE net log)")

		b.click(".edge.error rect", "")
		b.expect("#details", "CMakeLists.txt:6", "target_link_libraries(net\n    PRIVATE log)")
		b.expect("#details .symbol", "log_open")

		b.click(".node", "app")
		b.expect("#details", "Links: no", "app will not link", "CMakeFiles/app.dir/main.c.o")
		b.expect("#details details", "libnet.so", "net_open")

		b.search("BYST")
		b.expect(".node.selected title", "bystander")
		b.search("net_op")
		b.expect("#details h2", "app → net")

		changes := func(what, expression string, act func()) {
			before := evaluate[string](b, expression)
			if act(); evaluate[string](b, expression) == before {
				t.Errorf("%s left %s at %s", what, expression, before)
			}
		}
		changes("zooming", camera, func() { b.click("#zoom-in", "") })
		changes("dragging", camera, func() { b.do(chromedp.DragAndDropXY(30, 200, 130, 260)) })
		changes("the theme", background, func() { b.click("#theme", "") })
	})
}

func TestNamesStayText(t *testing.T) {
	names := []string{`"a'b"`, `<b>bold</b>`, `a&amp;b`, `Qt::Core`, `</script><i>`, `<!--<script>`, `{{script}}`, `__proto__`}
	g := graph.New()
	for _, name := range names {
		g.AddTarget(&graph.Target{Name: name, Type: graph.SharedLibrary, Dir: "/src/" + name})
		g.AddEdge(&graph.Edge{From: g.Targets()[0], To: g.Find(name), Visibility: graph.Public})
	}
	p := pageOf(g, finding.Finding{
		Severity: finding.Error, Message: names[4], Targets: names, Notes: names, Searched: names, Related: []finding.Related{},
		Fixes: []finding.Fix{{Title: names[1], Lines: []finding.PatchLine{{Added: true, Text: names[1]}}}},
	})
	p.Tree.SourceDir = "/<b>&amp;"
	visit(t, p, func(b *tab) {
		if got := b.texts(".node text:not(.kind)"); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
			t.Errorf("labels are %q", got)
		}
		b.expect("h1", "<b>&amp;")
		b.expect("#details p", names...)
		if markup := b.texts("b, i"); len(markup) > 0 {
			t.Errorf("%q became markup", markup)
		}
		b.search("</script>")
		b.expect(".node.selected title", names[4])
	})
}

// crowdedGraph has 1,000 targets in one directory. All link t0, and they form one long chain with cycles.
func crowdedGraph() *graph.Graph {
	g := graph.New()
	for i := range 1000 {
		g.AddTarget(&graph.Target{Name: fmt.Sprint("t", i), Type: graph.StaticLibrary, Dir: "/src"})
	}
	all := g.Targets()
	for i, from := range all[1:] {
		for _, to := range []int{0, i, i * 7 % (i + 1), i / 2} {
			g.AddEdge(&graph.Edge{From: from, To: all[to], Visibility: graph.Public})
		}
		if i%100 == 50 {
			g.AddEdge(&graph.Edge{From: from, To: all[i+20], Visibility: graph.Private})
		}
	}
	return g
}

func (b *tab) expectLegible() {
	b.Helper()
	if nodes, arrows := len(b.texts(".node")), len(b.texts(".edge")); nodes < 2 || nodes > 40 || arrows > 70 {
		b.Errorf("%d nodes and %d arrows are drawn", nodes, arrows)
	}
}

func TestLargeProjectOpensFolded(t *testing.T) {
	visit(t, pageOf(crowdedGraph()), func(b *tab) {
		b.expect("#totals", "1,000 targets")
		for range 2 {
			b.expectLegible()
			b.click(".node.folder", "")
		}
		b.expectLegible()
		b.search("t0")
		b.expectLegible()
		b.expect(".node.selected title", "t0")
		b.click(".node.folder", "")
		b.expect("#details h2", "more that link it")
	})
}

func TestLargeProjectOpensOnItsFinding(t *testing.T) {
	g := crowdedGraph()
	found := finding.Finding{
		Severity: finding.Warning, Message: "many may fail", Notes: []string{"t1 -PUBLIC-> t0"},
		Searched: []string{}, Related: []finding.Related{}, Fixes: []finding.Fix{},
	}
	for _, target := range g.Targets()[1:] {
		found.Targets = append(found.Targets, target.Name)
	}
	visit(t, pageOf(g, found), func(b *tab) {
		b.expectLegible()
		b.expect("#details h2", found.Message)
		b.expect(".node.lit title", "t0", "t1", "994 more")
	})
}

func TestEmptyUnanalysedProject(t *testing.T) {
	p := pageOf(graph.New())
	p.Survey, p.Caveats = nil, []string{"no linker"}
	visit(t, p, func(b *tab) {
		b.expect("#findings", "Not analysed", "no linker")
		b.expect("#caption", "No targets")
	})
}
