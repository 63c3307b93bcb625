package patch

import (
	"slices"
	"testing"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

const located = "function(f)\r\n\ttarget_link_libraries(main\r\n  PRIVATE $<LINK_ONLY:m> x)\r\nendfunction()\r\nf()\r\n"

func TestLocate(t *testing.T) {
	p := newProject(located)
	for frame, want := range map[graph.Frame]finding.Location{
		p.stack("2")[0]:              {File: "CMakeLists.txt", Line: 2, Column: 2},
		{File: "/gone.txt", Line: 7}: {File: "/gone.txt", Line: 7, Column: 1},
		{}:                           {},
	} {
		if got := p.editor().Locate(frame); got != want {
			t.Errorf("Locate(%v) = %v, want %v", frame, got, want)
		}
	}
}

func TestSite(t *testing.T) {
	p := newProject(located)
	p.files["/sdk/x.cmake"] = "add_library(x)"
	for line, stack := range map[int]graph.Stack{5: p.stack("/sdk/x.cmake:1", "2", "5"), 2: p.stack("2"), 0: nil} {
		if got := p.editor().Site(stack); got.Line != line {
			t.Errorf("Site(%v) = %v, want line %d", stack, got, line)
		}
	}
}

func TestExcerpt(t *testing.T) {
	p := newProject(located)
	tests := []struct {
		item    string
		keyword bool
		line    int
		marked  string
	}{
		{"x", false, 3, "x"}, {"x", true, 3, "PRIVATE"}, {"m", false, 3, "$<LINK_ONLY:m>"}, {"z", true, 2, "target_link_libraries"},
	}
	for _, test := range tests {
		got := p.editor().Excerpt(p.stack("2")[0], test.item, test.keyword, "here")
		if got.Line != test.line || got.Text != splitLines(located)[test.line-1] || got.Text[got.Start:got.End] != test.marked || got.Label != "here" {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
	if got := p.editor().Excerpt(graph.Frame{File: "/gone.txt", Line: 1}, "x", false, ""); got != nil {
		t.Errorf("unreadable file: got %+v", got)
	}
}

func TestEditsAreLocatedAndMinimal(t *testing.T) {
	p := newProject("\ntarget_link_libraries(a PRIVATE x)\n")
	fix, _ := p.editor().Fix("mend", MakePublic{p.link("x", "2")})
	want := []finding.Edit{{Location: finding.Location{File: "CMakeLists.txt", Line: 2, Column: 25}, Offset: 25, Length: 7, Text: "PUBLIC"}}
	if !slices.Equal(fix.Edits, want) {
		t.Errorf("got %+v, want %+v", fix.Edits, want)
	}
}

func TestApplySkipsEditsThatDoNotFit(t *testing.T) {
	edits := []finding.Edit{{Offset: 4, Text: "!"}, {Offset: 0, Length: 2, Text: "X"}, {Offset: 1, Length: 1}, {Offset: 9}}
	if got := Apply("abcd", edits); got != "Xcd!" {
		t.Errorf("got %q", got)
	}
}
