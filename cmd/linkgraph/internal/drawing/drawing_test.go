package drawing

import (
	"bytes"
	"encoding/xml"
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/testdata/tooltest"
)

var oddNames = []string{
	`"quoted"`, `a"b`, `<b>bold</b>`, `a&b`, `&lt;`, `Qt::Core`, `</script>`, `back\`, `\N\n`, `it's`,
	"`tick`", `#35;`, `a"] --> x["`, `%%{init}%%`, `__init__`, `$$x$$`, `fa:fa-car`, `end`, `node`, `日本`,
}

// oddDrawing has a target that links itself, and each odd name twice.
func oddDrawing() *Drawing {
	g, app := graph.New(), &graph.Target{Name: "app", Type: graph.Executable}
	g.AddTarget(app)
	g.AddEdge(&graph.Edge{From: app, To: app, Visibility: graph.Interface})
	for _, name := range oddNames {
		item := &graph.Target{Name: name, Type: graph.RawFlag}
		g.AddTarget(item)
		g.AddEdge(&graph.Edge{From: app, To: item, Visibility: graph.Private})
		g.AddEdge(&graph.Edge{From: app, To: item, Visibility: graph.Public})
	}
	return New(&cmakeparse.Tree{Graph: g}, g.Targets(), nil)
}

func TestGraphvizDrawsNamesAsText(t *testing.T) {
	tooltest.Need(t, "dot")
	drawn := oddDrawing()
	var source, complaints bytes.Buffer
	if err := drawn.WriteDOT(&source); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	command.Stdin, command.Stderr = &source, &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("dot: %v: %s", err, &complaints)
	}
	var picture struct {
		Labels []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(output, &picture); err != nil {
		t.Fatal(err)
	}
	if want := append([]string{"app"}, oddNames...); !slices.Equal(picture.Labels, want) {
		t.Errorf("labels are %q, want %q", picture.Labels, want)
	}
	if got := bytes.Count(output, []byte(`class="edge"`)); got != len(drawn.Edges) {
		t.Errorf("%d edges are drawn, want %d", got, len(drawn.Edges))
	}
}

func TestMermaidSpellsPunctuationAsCodes(t *testing.T) {
	var source strings.Builder
	if err := oddDrawing().WriteMermaid(&source); err != nil {
		t.Fatal(err)
	}
	var labels []string
	for _, match := range regexp.MustCompile(`(?m)^  n\d+\[/"((?:[\pL\d/_.-]|#\d+;)+)"/\]:::raw$`).FindAllStringSubmatch(source.String(), -1) {
		labels = append(labels, html.UnescapeString(strings.ReplaceAll(match[1], "#", "&#")))
	}
	if !slices.Equal(labels, oddNames) {
		t.Errorf("labels are %q, want %q", labels, oddNames)
	}
}

func TestBlame(t *testing.T) {
	// Line 5 is in a function that links log and zip to both net and tool.
	g := graph.New()
	for i, name := range []string{"app", "net", "tool", "log", "zip"} {
		g.AddTarget(&graph.Target{Name: name, Type: graph.SharedLibrary, Defined: graph.Stack{{File: "/src/CMakeLists.txt", Line: 10 + i}}})
	}
	link := func(from, to string, line int) {
		g.AddEdge(&graph.Edge{
			From: g.Find(from), To: g.Find(to), Item: to, Visibility: graph.Private,
			Stack: graph.Stack{{File: "/src/CMakeLists.txt", Line: line}},
		})
	}
	link("app", "net", 4)
	for _, from := range []string{"net", "tool"} {
		link(from, "log", 5)
		link(from, "zip", 5)
	}
	const text = "target_link_libraries(${name} PRIVATE log zip)"
	for _, test := range []struct {
		name, marked, note string
		line               int
		blamed, chain      string
	}{
		{"keyword", "PRIVATE", "net links log.", 5, "net>log", "app>net net>log"},
		{"item", "zip", "", 5, "net>zip", "app>net net>zip"},
		{"missing link", "target_link_libraries", "", 5, "", "app>net"},
		{"definition", "", "", 14, "", "app>net net>zip"},
		{"variable", "", "zip hides it.", 3, "", "app>net net>zip"},
		{"no line", "", "app -PRIVATE-> net -PRIVATE-> log", 99, "", "app>net net>log"},
	} {
		t.Run(test.name, func(t *testing.T) {
			start := strings.Index(text, test.marked)
			fault := New(&cmakeparse.Tree{SourceDir: "/src", Graph: g}, g.Targets(), []finding.Finding{{
				Severity: finding.Error, Targets: []string{"app"}, Notes: []string{test.note},
				Location: &finding.Location{File: "CMakeLists.txt", Line: test.line},
				Excerpt:  &finding.Excerpt{Text: text, Start: start, End: start + len(test.marked)},
			}}).Faults[0]
			if got := spell(fault.Edges); got != test.blamed {
				t.Errorf("blamed %q, want %q", got, test.blamed)
			}
			if got := spell(chain(fault, g, g.Find("app"))); got != test.chain {
				t.Errorf("the chain is %q, want %q", got, test.chain)
			}
		})
	}
}

func spell(edges []*graph.Edge) string {
	var all []string
	for _, e := range edges {
		all = append(all, e.From.Name+">"+e.To.Name)
	}
	return strings.Join(all, " ")
}

// chain returns the edges from a broken target to the cause, and on to what is involved.
func chain(f Fault, g *graph.Graph, broken *graph.Target) []*graph.Edge {
	var chain []*graph.Edge
	for _, culprit := range f.Culprits {
		chain = append(chain, g.Path(broken, culprit)...)
	}
	chain = append(chain, f.Edges...)
	for _, involved := range f.Involved {
		if !slices.ContainsFunc(chain, func(e *graph.Edge) bool { return e.To == involved }) {
			chain = append(chain, g.Path(broken, involved)...)
		}
	}
	return chain
}
