package page

import (
	"fmt"
	"io"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// Grid has a graph for each configuration, consumer or program, under the findings of them all.
type Grid struct {
	Findings []finding.Finding
	Caveats  []string

	b *builder
}

// Write prints the file.
func (g Grid) Write(w io.Writer) error {
	g.b.Caveats = append(g.b.Caveats, g.Caveats...)
	for _, found := range g.Findings {
		g.b.Causes = append(g.b.Causes, g.b.finding(found))
	}
	// A row's name is its address, and a plugin has a row for each of its hosts.
	named := map[string]int{}
	for i, r := range g.b.Rows {
		if named[r.Name]++; named[r.Name] > 1 {
			g.b.Rows[i].Name += fmt.Sprintf(" (%d)", named[r.Name])
		}
	}
	return g.b.write(w)
}

// Rows keeps the graph of each configuration, whose tree is too large to keep.
type Rows struct {
	drawings map[*linkcheck.Configuration]*drawing.Drawing
}

// Add takes a configuration as it is done.
func (r *Rows) Add(step linkcheck.MatrixProgress) {
	if step.Configuration == nil || step.Tree == nil {
		return
	}
	if r.drawings == nil {
		r.drawings = map[*linkcheck.Configuration]*drawing.Drawing{}
	}
	r.drawings[step.Configuration] = whole(step.Tree, step.Configuration.Findings)
}

func whole(tree *cmakeparse.Tree, findings []finding.Finding) *drawing.Drawing {
	return drawing.New(tree, drawing.Selection{}.Targets(tree.Graph), findings)
}

// OfMatrix holds each configuration against the tree that was built.
func OfMatrix(tree *cmakeparse.Tree, judged *linkcheck.Matrix, rows Rows) Grid {
	b := newBuilder("matrix", projectName(tree), tree, nil)
	b.Graph = b.drawn(whole(tree, nil), &linkcheck.Survey{}, nil)
	for _, c := range judged.Configurations {
		added := row{Name: c.Name, Status: string(c.Status), About: c.Reason}
		if drawn := rows.drawings[c]; drawn != nil {
			added.view = b.drawn(drawn, &linkcheck.Survey{Report: c.Report}, nil)
		}
		b.Rows = append(b.Rows, added)
	}
	return Grid{b: b}
}

// OfPackage shows what each consumer links and loads. The tree may be nil.
func OfPackage(tree *cmakeparse.Tree, judged *linkcheck.Package, findings []finding.Finding) Grid {
	b := newBuilder("package", judged.Prefix, tree, nil)
	faults := b.place(findings)
	for i, c := range judged.Consumers {
		about := c.Kind
		if c.Reason != "" {
			about += "; not judged: " + c.Reason
		}
		b.Rows = append(b.Rows, row{view: b.closure(judged.Closures[i], faults), Name: c.Name, Status: string(c.Verdict), About: about})
	}
	return Grid{b: b}
}

// OfAudit shows what each program or plugin loads. The tree may be nil.
func OfAudit(title string, tree *cmakeparse.Tree, closures []linkcheck.Loaded, findings []finding.Finding) Grid {
	b := newBuilder("audit", title, tree, nil)
	faults := b.place(findings)
	for _, root := range closures {
		b.Rows = append(b.Rows, row{view: b.closure(root, faults), Name: root.Name, About: root.Reason})
	}
	return Grid{b: b}
}
