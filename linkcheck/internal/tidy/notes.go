package tidy

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/patch"
)

var unusedLink = &diag.Rule{
	Name:    "tidy-unused-link",
	Command: diag.Tidy,
	Summary: "With --tidy: a target links a library that gives it nothing.",
	Explanation: `The target uses no symbol of the library, the compiler read none of its headers, and
no target that inherits the edge needs it. The note is left out wherever the edge could matter: for
usage requirements, constructors, weak or interposed symbols, whole archives, plugins, or an installed
or exported interface, and when objects or dependency files are missing or stale. It holds for the
configuration that was checked.`,
}

var needlessPublic = &diag.Rule{
	Name:    "tidy-needless-public",
	Command: diag.Tidy,
	Summary: "With --tidy: a PUBLIC edge could be PRIVATE.",
	Explanation: `The target's public headers neither include the library's nor name its symbols, and
no target that inherits the edge needs it. As PRIVATE it stops passing on include directories, and from a
shared library it also leaves the link lines of other targets. The note is left out in the same cases as
tidy-unused-link, and holds for the configuration that was checked.`,
}

// All lists the rules.
var All = []*diag.Rule{unusedLink, needlessPublic}

func (s *survey) note(e *graph.Edge) finding.Finding {
	from, to := e.From.Name, e.To.Name
	location := s.editor.Locate(e.Stack[0])
	note := finding.Finding{Severity: finding.Note, Phase: finding.Link, Location: &location, Libraries: []string{to}, Fixes: []finding.Fix{s.fix(e)}}
	rule, burdened := needlessPublic, s.graph.Inheritors(e)
	if s.accepted[e] == drop {
		rule, burdened = unusedLink, append(burdened, e.From)
		note.Message = fmt.Sprintf("%s links %s, which gives it nothing", from, to)
		note.Excerpt = s.editor.Excerpt(e.Stack[0], e.Item, false, "not used")
		note.Notes = []string{fmt.Sprintf("%s uses no symbol and no header of %s.", from, to)}
	} else {
		note.Message = fmt.Sprintf("%s could link %s as PRIVATE", from, to)
		note.Excerpt = s.editor.Excerpt(e.Stack[0], e.Item, true, "could be PRIVATE")
		note.Notes = []string{fmt.Sprintf("No public header of %s names %s, and nothing that links %[1]s needs this edge.", from, to)}
	}
	var links []string
	for _, t := range burdened {
		note.Targets = append(note.Targets, t.Name)
		if t.Type.IsLinked() {
			links = append(links, t.Name)
		}
	}
	slices.Sort(note.Targets)
	slices.Sort(links)
	note.Notes = append(note.Notes, burden(links))
	if s.accepted[e] == narrow && !e.From.Type.IsLinked() {
		note.Notes = append(note.Notes, fmt.Sprintf("%s is not linked itself, so %s stays on those link lines; only its usage requirements stop.", from, to))
	}
	return rule.Finding(note)
}

func burden(links []string) string {
	const most = 4
	switch n := len(links); {
	case n == 0:
		return "It burdens no link in this tree."
	case n == 1:
		return "It burdens 1 link: " + links[0] + "."
	case n > most:
		return fmt.Sprintf("It burdens %d links: %s and %d more.", n, strings.Join(links[:most-1], ", "), n-most+1)
	default:
		return fmt.Sprintf("It burdens %d links: %s.", n, strings.Join(links, ", "))
	}
}

// fix makes every accepted change to the edge's command, since separate edits of one command would overlap.
func (s *survey) fix(e *graph.Edge) finding.Fix {
	var changes []patch.Change
	var steps []string
	for _, other := range s.graph.From(e.From) {
		c := s.accepted[other]
		if c == keep || other.Stack[0] != e.Stack[0] {
			continue
		}
		step := "remove " + other.Item
		if c == narrow {
			step = "make " + other.Item + " PRIVATE"
		}
		changes, steps = append(changes, c.of(other)), append(steps, step)
	}
	fix, _ := s.editor.Fix(strings.Join(steps, ", and "), changes...)
	return fix
}
