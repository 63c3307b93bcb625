package sourcescan

import (
	"path/filepath"
	"strings"
)

// maxVisits bounds how often a unit scans one unguarded header, or a web of them could take for ever.
const maxVisits = 32

// query is one call of Mentions.
type query struct {
	*Scanner
	wanted func(identifier string) bool
	found  map[string]Mention
	// candidates holds the wanted names of each piece, since most headers are shared by many units.
	candidates map[*piece][]token
}

// walk is the preprocessing of one unit.
type walk struct {
	*query
	includeDirs []string
	macros      macros
	visits      map[*file]*visit
	// observe is shown every piece of code, be it compiled or not. It may be nil.
	observe func(*file, *piece, *conditionals)
	// turn is shown each conditional directive but those of an include guard, after it is followed. It may be nil.
	turn func(*piece)
}

type visit struct {
	count int
	open  bool
	reach truth // the surest that it has been included
}

func newWalk(q *query, unit Unit) *walk {
	w := &walk{query: q, includeDirs: unit.IncludeDirs, macros: macros{}, visits: map[*file]*visit{}}
	for _, define := range unit.Defines {
		if m := parseDefine(define); m != nil {
			w.macros.define(m, yes)
		}
	}
	return w
}

// parseDefine reads the "A" or "A=1" of a command line. It returns nil for an empty one.
func parseDefine(define string) *macro {
	name, value, ok := strings.Cut(define, "=")
	if !ok {
		value = "1"
	}
	if tokens := lex(name + " " + value); len(tokens) > 0 {
		return parseMacro(tokens)
	}
	return nil
}

// scan visits a file that is surely or perhaps reached.
func (w *walk) scan(f *file, reach truth) {
	v := w.visits[f]
	if v == nil {
		v = &visit{}
		w.visits[f] = v
	}
	guarded := f.once || f.guard != "" && w.macros.defined(f.guard) != no
	if v.open || v.count == maxVisits || guarded && v.reach >= reach {
		return
	}
	v.count, v.open, v.reach = v.count+1, true, max(v.reach, reach)
	defer func() { v.open = false }()

	pieces := f.pieces
	if f.guard != "" {
		// A guard is often a reserved name, which would leave the whole file in doubt.
		if w.macros.defined(f.guard) == yes {
			return
		}
		pieces = pieces[1:]
	}
	branches := conditionals{reach: reach}
	for _, p := range pieces {
		if depth := len(branches.open); branches.step(p, w.macros) {
			if w.turn != nil && depth+len(branches.open) > 0 {
				w.turn(p)
			}
			continue
		}
		if w.observe != nil {
			w.observe(f, p, &branches)
		}
		if branches.reach != no {
			w.take(f, p, branches.reach)
		}
	}
}

func (w *walk) take(f *file, p *piece, reach truth) {
	switch {
	case p.directive == "":
		w.record(f, p)
	case p.macro != nil:
		w.record(f, p)
		w.macros.define(p.macro, reach)
	case len(p.tokens) == 0:
	case p.directive == "undef":
		w.macros.undefine(p.tokens[0].text, reach)
	case isInclude(p.directive):
		if header := w.resolve(f, p); header != nil {
			w.scan(header, reach)
		}
	}
}

func (w *walk) record(f *file, p *piece) {
	candidates, ok := w.candidates[p]
	if !ok {
		for _, t := range p.names() {
			if t.kind == identifier && w.wanted(t.text) {
				candidates = append(candidates, t)
			}
		}
		w.candidates[p] = candidates
	}
	for _, t := range candidates {
		if _, seen := w.found[t.text]; !seen && !w.macros.replaces(t.text) {
			w.found[t.text] = Mention{Name: t.text, File: f.path, Line: int(t.line)}
		}
	}
}

// resolve returns the project's header that an #include names, or nil.
func (w *walk) resolve(from *file, p *piece) *file {
	spelling := p.tokens[0].text
	if m := w.macros[spelling].macro; m != nil && len(m.body) > 0 {
		spelling = m.body[0].text
	}
	dirs := w.includeDirs
	name := strings.Trim(spelling, `"<>`)
	switch {
	case name == spelling || name == "":
		return nil
	case filepath.IsAbs(name):
		dirs = []string{""}
	case spelling[0] == '"':
		dirs = append([]string{filepath.Dir(from.path)}, dirs...)
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); w.owns(path) {
			if f := w.load(path); f != nil && (f != from || p.directive != "include_next") {
				return f
			}
		}
	}
	return nil
}
