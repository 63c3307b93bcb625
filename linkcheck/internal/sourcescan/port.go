package sourcescan

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/ternary"
)

// Port is a unit as the compiler of some platform would see it.
type Port struct {
	// Unit's Defines include those of the compiler.
	Unit
	// Perhaps are defined or not, and Undefined surely not.
	Perhaps, Undefined []string
}

// Reading is what a unit declares and uses, once the project's own macros are expanded.
type Reading struct {
	Source string
	// Exports says whether anything that the unit defines is marked dllexport.
	Exports ternary.Truth

	declarations map[string][]Declaration // by the last part of the name
	uses         map[string]truth
	// directives holds the text of each #pragma comment.
	directives string
}

// Uses says whether a function's body or an initialiser has an identifier.
func (r *Reading) Uses(identifier string) ternary.Truth { return r.uses[identifier] }

// ExportsByPragma reports whether a #pragma tells MSVC's linker to export a name.
func (r *Reading) ExportsByPragma(name string) bool {
	return strings.Contains(strings.ToLower(r.directives), "export:") && strings.Contains(r.directives, name)
}

// Declared sums up the declarations of the function or variable with these name parts. Overloads count as one. It
// gives the place of the first, and is false if there is none.
func (r *Reading) Declared(qualified []string) (sum Declaration, found bool) {
	wanted := make([]string, len(qualified))
	for i, part := range qualified {
		wanted[i] = bareName(part)
	}
	for _, d := range r.declarations[wanted[len(wanted)-1]] {
		// A using directive lets a definition leave out namespaces, and a macro of another library may open them.
		if !isSubsequence(d.name, wanted) || len(d.name) == 1 && len(wanted) > 1 && !d.hiddenScope {
			continue
		}
		if !found {
			sum, found = d, true
		}
		sum.Export, sum.Import, sum.Defined = max(sum.Export, d.Export), max(sum.Import, d.Import), max(sum.Defined, d.Defined)
	}
	return sum, found
}

func isSubsequence(parts, of []string) bool {
	for _, part := range of {
		if len(parts) > 0 && parts[0] == part {
			parts = parts[1:]
		}
	}
	return len(parts) == 0
}

// Read returns nil if the source cannot be read.
func (s *Scanner) Read(port Port) *Reading {
	f := s.load(port.Source)
	if f == nil {
		return nil
	}
	w := newWalk(&query{Scanner: s, wanted: func(string) bool { return false }, candidates: map[*piece][]token{}}, port.Unit)
	r := &reader{Reading: &Reading{Source: f.path, declarations: map[string][]Declaration{}, uses: map[string]truth{}}, macros: w.macros, possible: map[string][]*macro{}}
	for _, name := range port.Undefined {
		w.macros[name] = binding{}
	}
	for _, define := range port.Perhaps {
		if m := parseDefine(define); m != nil {
			r.noteDefinition(m, maybe)
			w.macros.define(m, maybe)
		}
	}
	w.observe, w.turn = r.observe, r.turn
	w.scan(f, yes)
	r.Exports = r.exportsAny()
	return r.Reading
}

func (r *reader) observe(f *file, p *piece, branches *conditionals) {
	switch {
	case branches.reach == no:
	case p.macro != nil:
		r.noteDefinition(p.macro, branches.reach)
	case p.directive == "pragma" && holds(p.tokens, "comment"):
		for _, t := range p.tokens {
			r.directives += t.text
		}
	case p.directive == "":
		r.file, r.reach = f.path, branches.reach
		for _, t := range (&expander{definition: r.definition, room: maxExpanded + maxGrowth*len(p.tokens)}).expand(p.tokens) {
			r.read(t)
		}
	}
}

// noteDefinition comes before the walk takes a definition, since that forgets all but a certain one.
func (r *reader) noteDefinition(m *macro, reach truth) {
	switch certain := r.macros[m.name].macro; {
	case reach == yes:
		delete(r.possible, m.name)
	case certain != nil:
		r.possible[m.name] = []*macro{certain, m}
	default:
		r.possible[m.name] = append(r.possible[m.name], m)
	}
	clear(r.guessed)
}

// definition takes the first of a macro's possible definitions, and adds the marks that any of them has, as doubtful.
func (r *reader) definition(name string) *macro {
	b := r.macros[name]
	possible := r.possible[name]
	if b.macro != nil || b.defined == no || len(possible) == 0 {
		return b.macro
	}
	return memo.Get(&r.guessed, name, func() *macro {
		guess := *possible[0]
		guess.body = slices.Clone(guess.body)
		for _, mark := range []string{exportMark, importMark} {
			if r.leadsTo(name, mark, map[string]bool{}) {
				guess.body = slices.Insert(guess.body, 0, token{text: doubtful + mark})
			}
		}
		return &guess
	})
}

// leadsTo reports whether a name could expand to a mark.
func (r *reader) leadsTo(name, mark string, seen map[string]bool) bool {
	if name == mark || seen[name] {
		return name == mark
	}
	seen[name] = true
	definitions := r.possible[name]
	if certain := r.macros[name].macro; certain != nil {
		definitions = []*macro{certain}
	}
	return slices.ContainsFunc(definitions, func(m *macro) bool {
		return slices.ContainsFunc(m.body, func(t token) bool { return t.kind == identifier && r.leadsTo(t.text, mark, seen) })
	})
}
