// Package tidy finds link edges that can go, or become PRIVATE, with no change to what is built.
//
// It tries each change on top of those already accepted, and keeps it only if no target loses anything
// that it had in the project as written and may need. A change only takes away, so the notes are safe
// all together and in any part. Whatever is unknown counts as needed.
package tidy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// survey holds what is known of one tree. It is not for concurrent use.
type survey struct {
	*replay.Result
	graph    *graph.Graph
	editor   *patch.Editor
	declared lookup.Declarations
	accepted plan
	// leftOut says, by target, why one of its edges could not be judged.
	leftOut map[*graph.Target]string
	// judging is the target whose edge is being tried.
	judging *graph.Target

	written  map[view]reach
	doubts   map[*graph.Target]string
	reading  map[*graph.Target]*reading
	offered  map[*graph.Target]*publicHeaders
	includes map[string]*sourceText
	links    map[*replay.Link]*linkFacts
	files    map[*graph.Target][]string
	inert    map[string]bool
	items    map[*linker.Input]reach
}

// Result is what tidying found.
type Result struct {
	// Notes has one for each needless edge.
	Notes []finding.Finding
	// LeftOut lists the targets with an edge that could not be judged.
	LeftOut []Omission
}

// Omission names a target, and gives the reason as a clause.
type Omission struct{ Target, Reason string }

// Run judges the edges of the selected targets; nil selects all.
func Run(ctx context.Context, f *replay.Result, editor *patch.Editor, selected map[string]bool) (Result, error) {
	s := &survey{Result: f, graph: f.Plan.Graph, editor: editor, declared: lookup.ReadDeclarations(f.Plan), accepted: plan{}, leftOut: map[*graph.Target]string{}}
	var blanket string
	var result Result
	switch {
	case f.Plan.Stale:
		blanket = "the listfiles changed after the tree was configured"
	case len(f.Plan.Calls) == 0:
		blanket = "the commands of the listfiles were not traced"
	default:
		if err := s.choose(ctx); err != nil {
			return result, err
		}
	}
	for _, edge := range s.graph.Edges() {
		if s.accepted[edge] != keep && (selected == nil || selected[edge.From.Name]) {
			result.Notes = append(result.Notes, s.note(edge))
		}
	}
	for _, product := range f.Plan.Products {
		t := product.Target
		if reason := cmp.Or(blanket, s.leftOut[t]); reason != "" && (selected == nil || selected[t.Name]) {
			result.LeftOut = append(result.LeftOut, Omission{t.Name, reason})
		}
	}
	return result, nil
}

// choose accepts every change that is safe.
func (s *survey) choose(ctx context.Context) error {
	candidates := slices.DeleteFunc(slices.Clone(s.graph.Edges()), func(e *graph.Edge) bool { return !s.isCandidate(e) })
	// The whole tree is planned whatever is selected, so that the notes of separate runs fit together.
	for _, c := range []change{drop, narrow} {
		for _, edge := range candidates {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.judging = edge.From
			if s.accepted[edge] == keep && s.deserves(edge, c) {
				s.try(edge, c)
			}
		}
	}
	return nil
}

// isCandidate accepts a plain library, named literally in the project's own target_link_libraries.
// Bare names such as m or dl and imported interfaces such as Threads::Threads differ by platform.
func (s *survey) isCandidate(e *graph.Edge) bool {
	if !e.Own() || e.Conditional || e.Inferred || e.Objects || e.LinkOnly || e.Sealed || e.From == e.To || s.ProductOf(e.From) == nil {
		return false
	}
	switch e.To.Type {
	case graph.SharedLibrary, graph.StaticLibrary, graph.UnknownLibrary:
	case graph.InterfaceLibrary:
		if e.To.Imported || len(s.declared.IncludeDirs(e.To)) == 0 {
			return false
		}
	default:
		return false
	}
	if len(e.Stack) == 0 || e.Stack[0].Command != "target_link_libraries" || strings.Contains(e.Item, "$<") || s.editor.Site(e.Stack) != e.Stack[0] {
		return false
	}
	if shown := s.editor.Excerpt(e.Stack[0], e.Item, false, ""); shown == nil || strings.Trim(shown.Text[shown.Start:shown.End], `"`) != e.Item {
		return false
	}
	if s.isDefinedTwice(e.To) {
		return false
	}
	// An item given twice, or among options such as --whole-archive, is there for a reason.
	return !slices.ContainsFunc(s.graph.From(e.From), func(other *graph.Edge) bool {
		return other != e && other.To == e.To || other.To.Type == graph.RawFlag && other.To.Name != "-pthread"
	})
}

// isDefinedTwice recognises a shim that is an empty interface here, and a real library on another platform.
func (s *survey) isDefinedTwice(t *graph.Target) bool {
	if t.Type != graph.InterfaceLibrary || len(t.Defined) == 0 {
		return false
	}
	at := t.Defined[0]
	text, _ := s.Store.Text(at.File)
	file, err := listfile.Parse(at.File, text)
	if err != nil {
		return true
	}
	own := file.At(at.Line)
	return own == nil || len(own.Args) == 0 || slices.ContainsFunc(file.Commands, func(other *listfile.Command) bool {
		return other != own && other.Is("add_library") && len(other.Args) > 0 && other.Args[0].Value == own.Args[0].Value
	})
}

// deserves reports whether the change is right for the edge itself. A target should link what it
// uses, even if another edge happens to bring that too.
func (s *survey) deserves(e *graph.Edge, c change) bool {
	// A library that nothing here links is there for someone else.
	if e.From.Type != graph.Executable && e.Propagates() && len(s.graph.Inheritors(e)) == 0 {
		return false
	}
	if c == narrow && (e.Visibility != graph.Public || e.From.Type == graph.Executable) || !s.isFresh(e.From) || !s.isFresh(e.To) {
		return false
	}
	if c == drop && (s.usesSymbolOf(e.From, e.To) || s.readsHeaderOf(e.From, e.To)) {
		return false
	}
	if e.From.Type != graph.Executable && s.exposes(e.From, e.To) {
		return false
	}
	_, editable := s.editor.Fix("", c.of(e))
	return editable
}

// try accepts a change unless, with those before it, it may take from a target something that it needs.
func (s *survey) try(e *graph.Edge, c change) {
	s.accepted[e] = c
	// An archive passes its PRIVATE libraries on too, so narrowing its edge changes no link line.
	relinks := c == drop || e.From.Type.IsLinked()
	isHarmed := func(t *graph.Target) bool {
		return s.harmsInterface(t) || s.ProductOf(t) != nil && (!s.isFresh(t) || s.harmsCompile(t) || relinks && s.harmsLink(t))
	}
	if isHarmed(e.From) || slices.ContainsFunc(s.graph.Dependents(e.From, func(*graph.Edge) bool { return true }), isHarmed) {
		delete(s.accepted, e)
	}
}

// isFresh reports whether enough is known of a target. If not, the edge being judged is left out.
func (s *survey) isFresh(t *graph.Target) bool {
	doubt := s.doubt(t)
	s.leftOut[s.judging] = cmp.Or(s.leftOut[s.judging], doubt)
	return doubt == ""
}

// doubt is empty if the target's objects and dependency files are all there and up to date.
func (s *survey) doubt(t *graph.Target) string {
	return memo.Get(&s.doubts, t, func() string {
		product := s.ProductOf(t)
		if product == nil {
			return ""
		}
		for _, unit := range product.Units {
			if evidence := s.Objects.Evidence(unit); !evidence.Proves() || s.Objects.Peek(unit) == nil {
				return cmp.Or(evidence.Reason, "an object cannot be read")
			}
			// Other languages have dependencies that are not headers, such as Fortran's modules.
			// The build's list is for the tree's own object, and an edit may have outdated it.
			_, listed := s.Plan.History.Headers(unit)
			if !listed || s.Objects.Evidence(unit).Kind != objects.Current || !slices.Contains([]string{"C", "CXX", "CUDA", "HIP"}, unit.Language) {
				return "what " + s.Plan.Relative(unit.Source) + " includes is not known"
			}
		}
		for _, source := range s.InputTargets(t) {
			if source != t && source.Type == graph.ObjectLibrary && s.doubt(source) != "" {
				return s.doubt(source)
			}
		}
		return product.Unreadable
	})
}
