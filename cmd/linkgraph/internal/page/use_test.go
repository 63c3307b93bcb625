package page

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

const (
	camera     = `document.getElementById("scene").getAttribute("transform")`
	zoom       = `document.getElementById("scene").transform.baseVal[1].matrix.a`
	background = "getComputedStyle(document.body).backgroundColor"
)

// toolsGraph has three libraries on a base, and a hundred programs on those.
func toolsGraph() *graph.Graph {
	g := graph.New()
	add := func(name, dir string, kind graph.Type, links string) {
		g.AddTarget(&graph.Target{Name: name, Type: kind, Dir: "/src/" + dir})
		if links != "" {
			g.AddEdge(&graph.Edge{From: g.Find(name), To: g.Find(links), Visibility: graph.Public})
		}
	}
	add("base", "lib", graph.SharedLibrary, "")
	for i := range 3 {
		add(fmt.Sprint("part", i), "lib", graph.SharedLibrary, "base")
	}
	for i := range 100 {
		add(fmt.Sprint("tool", i), "tools", graph.Executable, fmt.Sprint("part", i%3))
	}
	return g
}

func newFinding(rule string, severity finding.Severity, targets ...string) finding.Finding {
	return finding.Finding{
		Rule: rule, Severity: severity, Message: "about " + rule, Targets: targets, Libraries: []string{}, Notes: []string{},
		Searched: []string{}, Related: []finding.Related{}, Fixes: []finding.Fix{},
	}
}

func toolsPage() Page {
	g := toolsGraph()
	all := newFinding("all-tools", finding.Error)
	for _, target := range g.Targets()[4:] {
		all.Targets = append(all.Targets, target.Name)
	}
	all.Notes = []string{"part0 -PUBLIC-> base"}
	return pageOf(g, all, newFinding("one-tool", finding.Warning, "tool7"), newFinding("one-tool", finding.Warning, "tool8"))
}

func TestFollowingALargeProject(t *testing.T) {
	visit(t, toolsPage(), func(b *tab) {
		b.expect("#findings h3", "3 findings")

		b.Log("all that depend on a target, direct and indirect told apart, with paths")
		b.search("base")
		b.equal("location.hash", "#target=base")
		b.expect("#details h3", "Depend on it directly (3)", "Depend on it indirectly (100)")
		b.expect(".node.indirect title", "96 more")
		b.click("#details .link", "Show more")
		if paths := b.texts("#details .path"); len(paths) != 100 || !slices.Contains(paths, "tool77 -PUBLIC-> part2 -PUBLIC-> base") {
			t.Errorf("the paths are %q", paths)
		}

		b.Log("a finding that is opened from a target shows the chain from there")
		b.search("tool77")
		b.click("#details .row", "errorabout all-tools")
		b.equal("location.hash", "#finding=all-tools:tool0&from=tool77")
		b.expect("#details .path", "tool77 -PUBLIC-> part2 -PUBLIC-> base")
		if drawn := b.texts(".node title"); !slices.Equal(drawn, []string{"99 more", "base", "part2", "tool77"}) {
			t.Errorf("the scene has %q", drawn)
		}

		b.Log("a narrow window keeps the zoom, and labels can be read")
		b.open("folder=")
		b.click("#zoom-in", "")
		before := evaluate[string](b, "String("+zoom+")")
		b.resize(800, 900)
		b.equal(zoom, before)
		for _, place := range []string{"folder=", "target=base", "target=part1", "finding=all-tools:tool0"} {
			b.open(place)
			least := evaluate[[]float64](b, `[Math.min(...[...document.querySelectorAll("#scene text")].map((e) => parseFloat(getComputedStyle(e).fontSize) * e.getCTM().a))]`)
			if least[0] < 9 {
				t.Errorf("at %s a label has %.1f px", place, least[0])
			}
		}
		b.resize(1400, 900)

		b.Log("Back and a reload keep the view and the theme")
		b.open("folder=")
		b.click("#theme", "")
		b.click(".node.folder", "tool")
		b.click("#zoom-out", "")
		view := func() string {
			return evaluate[string](b, "[location.hash, "+camera+", "+background+", document.querySelector('#details h2').textContent].join()")
		}
		inFolder := view()
		b.search("base")
		b.click(".node.folder", "96 more")
		inGroup := view()
		if b.do(chromedp.Reload()); view() != inGroup || !strings.HasSuffix(inGroup, "96 more that need it indirectly") {
			t.Errorf("a reload gives %s, want %s", view(), inGroup)
		}
		b.back()
		b.back()
		if b.do(chromedp.Reload()); view() != inFolder {
			t.Errorf("Back and a reload give %s, want %s", view(), inFolder)
		}

		b.Log("the keyboard")
		const focus = "document.activeElement.id"
		// Unlike a keyboard, the driver types the slash even though the page has taken the key.
		b.do(chromedp.KeyEvent("/" + kb.Backspace + "part1\r"))
		b.equal(focus, "details")
		b.do(chromedp.KeyEvent(kb.ArrowDown + "\r"))
		b.expect("#details h2", "part1 → base")
		b.do(chromedp.KeyEvent("/\t"))
		b.equal(focus, "findings")
		b.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + "\r\t"))
		b.expect("#details h2", "about one-tool")
		b.do(chromedp.KeyEvent("g" + kb.ArrowDown + "\r"))
		b.expect(".node.selected title", "tool7")
	})
}

func TestAnAddressOutlastsTheExport(t *testing.T) {
	g := graph.New()
	for _, name := range []string{"added", "a b&c=d#é", "Qt::Core"} {
		g.AddTarget(&graph.Target{Name: name, Type: graph.StaticLibrary})
	}
	// A cycle has each end among the other's dependents.
	g.AddEdge(&graph.Edge{From: g.Targets()[1], To: g.Targets()[2], Visibility: graph.Private})
	g.AddEdge(&graph.Edge{From: g.Targets()[2], To: g.Targets()[1], Visibility: graph.Private})
	visit(t, pageOf(g), func(b *tab) {
		b.expect("#findings h3", "0 findings")
		b.open("target=Qt::Core")
		b.expect("#details h3", "Depend on it directly (1)")
		b.search("a b")
		b.equal("location.hash", "#target=a%20b%26c=d%23%C3%A9")
		b.do(chromedp.Reload())
		b.expect(".node.selected title", "a b&c=d#é")
		b.open("target=removed")
		b.expect("#caption", "This page has no removed.")
	})
}

func TestCopyingAPatch(t *testing.T) {
	dir := t.TempDir()
	const before = "add_library(a a.c)\r\nadd_library(b b.c)\r\n\r\n\r\ntarget_link_libraries(b PRIVATE a)\r\n"
	const after = "add_library(a a.c)\r\n  link(a m)\r\n  link(a dl)\r\nadd_library(b b.c)\r\n\r\n\r\ntarget_link_libraries(b PUBLIC a)\r\n"
	const file = "my dir/CMakeLists.txt"
	if err := os.CopyFS(dir, fstest.MapFS{file: {Data: []byte(before)}}); err != nil {
		t.Fatal(err)
	}
	at := finding.Location{File: file}
	found := newFinding("some-rule", finding.Error)
	found.Fixes = []finding.Fix{{
		Title: "mend it",
		Edits: []finding.Edit{
			{Location: at, Offset: strings.Index(before, "add_library(b"), Text: "  link(a m)\r\n  link(a dl)\r\n"},
			{Location: at, Offset: strings.Index(before, "PRIVATE"), Length: len("PRIVATE"), Text: "PUBLIC"},
		},
		Lines: []finding.PatchLine{
			{File: file, Line: 2, Added: true, Text: "  link(a m)"}, {File: file, Line: 3, Added: true, Text: "  link(a dl)"},
			{File: file, Line: 5, Text: "target_link_libraries(b PRIVATE a)"}, {File: file, Line: 7, Added: true, Text: "target_link_libraries(b PUBLIC a)"},
		},
	}}
	p := pageOf(graph.New(), found)
	p.Tree.SourceDir = dir
	visit(t, p, func(b *tab) {
		if places := b.texts(".place"); !slices.Equal(places, []string{file + ":2Copy", file + ":5Copy"}) {
			t.Errorf("the edits are at %q", places)
		}
		b.equal(`(getSelection().selectAllChildren(document.querySelector(".patch")), getSelection().toString().trimEnd())`, "  link(a m)\n  link(a dl)")
		if got := b.copied("Copy"); got != "  link(a m)\n  link(a dl)\n" {
			t.Errorf("Copy gives %q", got)
		}
		apply := exec.CommandContext(t.Context(), need(t, "git"), "apply")
		apply.Dir, apply.Stdin = dir, strings.NewReader(b.copied("Copy diff"))
		output, err := apply.CombinedOutput()
		if got, _ := os.ReadFile(filepath.Join(dir, file)); err != nil || string(got) != after {
			t.Errorf("git apply gives %v, %s and %q", err, output, got)
		}
	})
}

func TestSearchFindsEverySymbolShown(t *testing.T) {
	long := "_ZN5outer" + strings.Repeat("19a_rather_long_scope", 40) + "4workEv"
	p := pageOf(toolsGraph())
	imports := []string{long}
	for i := range 200 {
		imports = append(imports, fmt.Sprint("SSL_", i))
	}
	p.Survey.Modules = map[*graph.Target]linkcheck.Module{
		p.Tree.Graph.Find("tool5"): {Providers: []linkcheck.Provider{{Name: "libssl.so.3", Symbols: append(imports, "SSL_new")}}},
	}
	visit(t, p, func(b *tab) {
		b.search("ssl_new")
		b.expect("#details h2", "tool5")
		b.expect("#details details[open] .sought", "SSL_new")
		b.search("scope::work")
		b.expect(".sought", "outer::a_rather_long_scope::")
		b.equal(`document.getElementById("details").scrollWidth <= document.getElementById("details").clientWidth`, "true")
	})
}
