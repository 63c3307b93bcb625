package sourcescan

import "slices"

// Sighting is a place where an identifier is written, whether or not it is compiled.
type Sighting struct {
	Mention
	// SkippedBy is the line of the #if that surely leaves it out, or 0.
	SkippedBy int
}

// Sightings returns each place in a unit's source, and in the headers that it reaches, that has an identifier.
func (s *Scanner) Sightings(unit Unit, identifier string) (found []Sighting) {
	f := s.load(unit.Source)
	if f == nil {
		return nil
	}
	w := newWalk(&query{Scanner: s, wanted: func(string) bool { return false }, candidates: map[*piece][]token{}}, unit)
	w.observe = func(f *file, p *piece, branches *conditionals) {
		for _, t := range p.names() {
			if t.text == identifier {
				found = append(found, Sighting{Mention{identifier, f.path, int(t.line)}, branches.skippedBy()})
			}
		}
	}
	w.scan(f, yes)
	return found
}

func (c *conditionals) skippedBy() int {
	for _, open := range slices.Backward(c.open) {
		if c.reach == no && open.outer != no && len(open.decider.tokens) > 0 {
			return int(open.decider.tokens[0].line)
		}
	}
	return 0
}

// Uses returns, for each unit, those of the macros that it could come to test or expand, whichever branches are taken.
func (s *Scanner) Uses(units []Unit, macros map[string]bool) []map[string]bool {
	inFile, all := map[*file][]string{}, make([]map[string]bool, len(units))
	for i, unit := range units {
		w, seen := &walk{query: &query{Scanner: s}, includeDirs: unit.IncludeDirs}, map[*file]bool{nil: true}
		all[i] = map[string]bool{}
		for queue := []*file{s.load(unit.Source)}; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if seen[f] {
				continue
			}
			seen[f] = true
			if inFile[f] == nil {
				inFile[f] = f.uses(macros)
			}
			for _, name := range inFile[f] {
				all[i][name] = true
			}
			for _, p := range f.pieces {
				if isInclude(p.directive) && len(p.tokens) > 0 {
					queue = append(queue, w.resolve(f, p))
				}
			}
		}
	}
	return all
}

// uses never returns nil.
func (f *file) uses(macros map[string]bool) []string {
	used := []string{}
	for _, p := range f.pieces {
		tokens := p.tokens
		if p.macro != nil {
			tokens = p.macro.body
		}
		for _, t := range tokens {
			if macros[t.text] && p.directive != "undef" {
				used = append(used, t.text)
			}
		}
	}
	return used
}
