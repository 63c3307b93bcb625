package contrast

import (
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/sourcescan"
)

// Flip is a configuration that departs from a base by some variables.
type Flip struct {
	Variables []string
	// Outline is nil if it could not be judged. Refused is set if that is because it does not configure.
	Outline *Outline
	Refused bool
}

// Effect is all that a flip changes, or could change along with another.
type Effect struct {
	// sources are those that are compiled or linked differently, or that use one of the macros.
	sources, macros set[string]
	// symbols gain or lose a reference or a definition, and definitions the latter.
	symbols, definitions set[string]
	// lines are the targets whose link changes as a whole, and near those that share a link with any change.
	lines, near set[string]
	// decides and touches are commands of the listfiles.
	decides, touches set[int]
	unbounded        bool
}

// Interacts reports whether two flips could fail together in a way that neither does alone.
func (e *Effect) Interacts(other *Effect) bool {
	bears := func(a, b *Effect) bool {
		return a.unbounded || a.definitions.meets(b.symbols) || a.lines.meets(b.near) || a.decides.meets(b.touches)
	}
	return e.sources.meets(other.sources) || bears(e, other) || bears(other, e)
}

// Effects compares each flip with the base, which is nil if it could not be judged. roots hold the project's headers.
func Effects(base *Outline, flips []Flip, listfiles *Listfiles, roots []string) []*Effect {
	effects, flows, macros := make([]*Effect, len(flips)), listfiles.flows(), set[string]{}
	outlines := []*Outline{base}
	for i, flip := range flips {
		e := &Effect{sources: set[string]{}, macros: set[string]{}, symbols: set[string]{}, definitions: set[string]{}, lines: set[string]{}, near: set[string]{}}
		e.decides, e.touches = influence(flows, flip.Variables)
		e.unbounded = base == nil || flip.Outline == nil && !flip.Refused
		if base != nil && flip.Outline != nil {
			e.compareMacros(base, flip.Outline)
		}
		maps.Copy(macros, e.macros)
		effects[i], outlines = e, append(outlines, flip.Outline)
	}
	uses := macrosUsed(lists.Unique(outlines), macros, roots)
	for i, flip := range flips {
		if base == nil || flip.Outline == nil {
			continue
		}
		for source, used := range uses {
			if used.meets(effects[i].macros) {
				effects[i].sources.add(source)
			}
		}
		effects[i].compareLinks(base, flip.Outline)
	}
	return effects
}

// definition also matches the comment that configure_file leaves for a macro that is off.
var definition = memo.Regexp(`^\s*(?:/\*\s*)?#\s*(?:define|undef)\s+(\w+)`)

func (e *Effect) compareMacros(base, flipped *Outline) {
	for key, unit := range flipped.units {
		if old, ok := base.units[key]; ok && old.defines != unit.defines {
			for _, define := range difference(linesOf(old.defines), linesOf(unit.defines)) {
				e.macros.add(word().FindString(define))
			}
		}
	}
	for _, path := range keysOf(base.overlay, flipped.overlay) {
		before, after := base.text(path), flipped.text(path)
		// A file that only one of them makes is read only by sources that differ anyway.
		if before == "" || after == "" || !isCode(path) {
			continue
		}
		for _, line := range difference(strings.Split(before, "\n"), strings.Split(after, "\n")) {
			if m := definition().FindStringSubmatch(line); m != nil {
				e.macros.add(m[1])
			} else if strings.TrimSpace(line) != "" {
				e.unbounded = true
			}
		}
	}
}

var notCode = memo.Regexp(`(\.(cmake|pc|txt|json|md|sh|py|pm|log)|-config|Makefile|Doxyfile)$`)

func isCode(path string) bool { return !notCode().MatchString(path) }

func (o *Outline) text(path string) string {
	text, configured := o.overlay[path]
	if !configured {
		text, _ = listfile.ReadFile(path)
	}
	return text
}

// macrosUsed covers the sources of every configuration, since one flip may add a source that tests another's macro.
func macrosUsed(outlines []*Outline, macros set[string], roots []string) map[string]set[string] {
	type key struct {
		source string
		dirs   text
	}
	all, seen := &Outline{overlay: map[string]string{}}, set[key]{}
	var units []sourcescan.Unit
	for _, outline := range outlines {
		maps.Copy(all.overlay, outline.overlay)
		for at, unit := range outline.units {
			if k := (key{at.source, unit.includeDirs}); !seen[k] {
				seen[k], units = true, append(units, sourcescan.Unit{Source: at.source, IncludeDirs: linesOf(unit.includeDirs)})
			}
		}
	}
	scanner := sourcescan.New(roots, func(path string) (string, error) {
		if text, configured := all.overlay[path]; configured {
			return text, nil
		}
		return listfile.ReadFile(path)
	})
	bySource := map[string]set[string]{}
	for i, used := range scanner.Uses(units, macros) {
		maps.Copy(used, bySource[units[i].Source])
		bySource[units[i].Source] = used
	}
	return bySource
}

func (e *Effect) compareLinks(base, flipped *Outline) {
	changed := set[string]{}
	for _, key := range keysOf(base.units, flipped.units) {
		before, wasThere := base.units[key]
		after, isThere := flipped.units[key]
		before.defines, before.includeDirs = after.defines, after.includeDirs // the symbols show whether those matter
		if before == after && (after.known || !e.sources[key.source]) {
			continue
		}
		e.sources.add(key.source)
		changed.add(key.target)
		if wasThere && !before.known || isThere && !after.known {
			e.lines.add(key.target)
		}
		lines := difference(linesOf(before.symbols), linesOf(after.symbols))
		if before.pulledBy != after.pulledBy {
			lines = slices.Concat(linesOf(before.symbols), linesOf(after.symbols))
		}
		for _, line := range lines {
			traits, name, _ := strings.Cut(line, " ")
			e.symbols.add(name)
			if traits != referenceMark {
				e.definitions.add(name)
			}
		}
	}
	for _, name := range keysOf(base.products, flipped.products) {
		if base.products[name].line != flipped.products[name].line {
			e.lines.add(name)
			changed.add(name)
		}
	}
	for _, outline := range []*Outline{base, flipped} {
		for name, product := range outline.products {
			if slices.ContainsFunc(product.inputs, changed.has) {
				e.near.add(product.inputs...)
				if product.collects {
					e.lines.add(name)
				}
			}
		}
	}
}

// difference returns the lines that only one list has.
func difference(a, b []string) []string {
	inA, inB := set[string]{}, set[string]{}
	inA.add(a...)
	inB.add(b...)
	return slices.DeleteFunc(slices.Concat(a, b), func(line string) bool { return inA[line] && inB[line] })
}

func keysOf[K comparable, V any](a, b map[K]V) []K {
	return lists.Unique(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}
