package patch

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
)

const top = "/p/CMakeLists.txt"

// project is an in-memory tree with one target, a, defined on the first line unless a test says otherwise.
type project struct {
	files map[string]string
	tree  *build.Plan
	a     *graph.Target
}

func newProject(text string) *project {
	p := &project{files: map[string]string{top: text}, tree: &build.Plan{SourceDir: "/p", BuildDir: "/p/out", Graph: graph.New()}}
	p.a = &graph.Target{Name: "a", Type: graph.SharedLibrary, Dir: "/p", Defined: p.stack("1")}
	p.tree.Graph.AddTarget(p.a)
	return p
}

// stack takes frames as "LINE" in the top file or "PATH:LINE", and reads the commands' names from there.
func (p *project) stack(frames ...string) graph.Stack {
	var stack graph.Stack
	for _, frame := range frames {
		path, number, ok := strings.Cut(frame, ":")
		if !ok {
			path, number = top, frame
		}
		line, _ := strconv.Atoi(number)
		name, _, _ := strings.Cut(strings.Split(p.files[path], "\n")[line-1], "(")
		stack = append(stack, graph.Frame{File: path, Line: line, Command: strings.ToLower(strings.Trim(name, " \t\ufeff"))})
	}
	return stack
}

func (p *project) link(item string, frames ...string) *graph.Edge {
	edge := &graph.Edge{From: p.a, To: &graph.Target{Name: item}, Item: item, Visibility: graph.Private, Stack: p.stack(frames...)}
	p.tree.Graph.AddTarget(edge.To)
	p.tree.Graph.AddEdge(edge)
	return edge
}

func (p *project) editor() *Editor {
	return NewEditor(p.tree, func(path string) (string, error) {
		if text, ok := p.files[path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	})
}

// wantText checks the top file after the changes, and that the lines shown tell the same story.
func (p *project) wantText(t *testing.T, want string, changes ...Change) {
	t.Helper()
	fix, ok := p.editor().Fix("mend", changes...)
	if got := Apply(p.files[top], fix.Edits); !ok || got != want {
		t.Fatalf("%s\n got %q\nwant %q", fix.Title, got, want)
	}
	if slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return edit.File != "CMakeLists.txt" }) {
		t.Errorf("edits another file: %+v", fix.Edits)
	}
	lines := splitLines(strings.TrimPrefix(p.files[top], byteOrderMark))
	for _, line := range slices.Backward(fix.Lines) {
		if !line.Added {
			lines = slices.Delete(lines, line.Line-1, line.Line)
		}
	}
	for _, line := range fix.Lines {
		if line.Added {
			lines = slices.Insert(lines, line.Line-1, line.Text)
		}
	}
	if !slices.Equal(lines, splitLines(strings.TrimPrefix(want, byteOrderMark))) {
		t.Errorf("the lines shown give %q: %+v", lines, fix.Lines)
	}
}

func (p *project) wantRefusal(t *testing.T, title string, changes ...Change) {
	t.Helper()
	if fix, ok := p.editor().Fix("mend", changes...); ok || len(fix.Edits)+len(fix.Lines) > 0 || fix.Title != title {
		t.Errorf("got %+v, %v; want only the title %q", fix, ok, title)
	}
}
