package link

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// These keep a finding short, and the search cheap when it has thousands of symbols.
const (
	mostPlaces   = 3
	mostSearches = 12
)

// sourceLines points at the code behind the failures of compiled objects: the first use in each
// object, or both definitions of a duplicate.
func (p *pass) sourceLines(g group) (places []finding.Related) {
	if f := g[0]; f.How == replay.ByLinker && f.Kind == linker.Duplicate {
		for _, object := range []*objfile.Object{p.UserAt(f.Other).Object, f.User.Object} {
			if at := p.findName(object, f.Symbol, definition); at != nil {
				places = append(places, finding.Related{Message: "defines " + readable([]string{f.Symbol}), Location: *at})
			}
		}
		return slices.Compact(places)
	}
	placed, searches := map[*objfile.Object]bool{}, 0
	for _, f := range g {
		object := f.Origin.Object
		if f.Symbol == "" || f.Mention != nil || object == nil || placed[object] {
			continue
		}
		at := p.findName(object, f.Symbol, use)
		placed[object] = at != nil
		if at != nil && !slices.ContainsFunc(places, func(other finding.Related) bool { return other.Location == *at }) {
			places = append(places, finding.Related{Message: "uses " + readable([]string{f.Symbol}), Location: *at})
		}
		searches++
		if len(places) == mostPlaces || searches == mostSearches {
			break
		}
	}
	return places
}

// findName looks in an object's source, then in the project's headers that it includes. Where no mention
// has the role, as when a macro writes the code, it gives the first of any kind. It may return nil.
func (p *pass) findName(object *objfile.Object, symbol string, wanted role) (fallback *finding.Location) {
	if object == nil {
		return nil
	}
	compiled, ok := p.ObjectAt(object.Path)
	if !ok {
		return nil
	}
	name := cxxname.Base(symbol)
	for _, file := range append([]string{compiled.Unit.Source}, p.ownHeaders(compiled.Unit)...) {
		text := p.Objects.Text(file)
		if !strings.Contains(text, name) {
			continue
		}
		mentions := p.mentionsIn(file, text)
		if at, found := mentions[mention{name, wanted}]; found {
			return &at
		}
		if at, found := mentions[mention{name, anyRole}]; found {
			fallback = cmp.Or(fallback, &at)
		}
	}
	return fallback
}

// definitionIn points at a definition in a unit's source or headers, if it is found there.
func (p *pass) definitionIn(unit *build.Unit, symbol string, message string) []finding.Related {
	if at := p.findName(p.Objects.Peek(unit), symbol, definition); at != nil {
		return []finding.Related{{Message: message, Location: *at}}
	}
	return nil
}

// inHeader returns the first mention of a symbol's name in one of the project's headers that a unit reads, or nil.
func (p *pass) inHeader(unit *build.Unit, symbol string, wanted role) *finding.Location {
	if unit == nil {
		return nil
	}
	parts := cxxname.Parts(symbol)
	for _, file := range p.ownHeaders(unit) {
		text := p.Objects.Text(file)
		if !strings.Contains(text, cxxname.Base(symbol)) || len(parts) > 1 && !strings.Contains(text, parts[len(parts)-2]) {
			continue
		}
		if at, found := p.mentionsIn(file, text)[mention{cxxname.Base(symbol), wanted}]; found {
			return &at
		}
	}
	return nil
}

// definitionInHeader searches the project's headers that the failing source reads. The line is 0 if none defines the symbol.
func (p *pass) definitionInHeader(f *failure) sourceLine {
	if unit := p.unitOf(f); unit != nil {
		for _, header := range p.ownHeaders(unit) {
			if line := p.Sources.DefinitionIn(header, f.Symbol); line > 0 {
				return sourceLine{header, line}
			}
		}
	}
	return sourceLine{}
}

func (p *pass) mentionsIn(file, text string) map[mention]finding.Location {
	return memo.Get(&p.mentions, file, func() map[mention]finding.Location { return firstMentions(p.Plan.Relative(file), text) })
}

func (p *pass) ownHeaders(unit *build.Unit) []string {
	return memo.Get(&p.headers, unit, func() []string {
		headers, _ := p.Plan.History.Headers(unit)
		return slices.DeleteFunc(lists.Unique(headers), func(file string) bool { return file == unit.Source || !fspath.Within(p.Plan.SourceDir, file) })
	})
}

// sourceLine is a line of a file, by its absolute path.
type sourceLine struct {
	file string
	line int
}

func (p *pass) related(at sourceLine, message string) []finding.Related {
	return []finding.Related{{Message: message, Location: finding.Location{File: p.Plan.Relative(at.file), Line: at.line, Column: 1}}}
}

// lineAt returns the text of a line that findName or inHeader gave.
func (p *pass) lineAt(at finding.Location) string {
	return p.linesOf(sourceLine{fspath.Absolute(p.Plan.SourceDir, at.File), at.Line}, 1)
}

// linesOf joins a line to those before it, up to count in all.
func (p *pass) linesOf(last sourceLine, count int) string {
	lines := strings.SplitN(p.Objects.Text(last.file), "\n", last.line+1)
	if last.line > len(lines) {
		return ""
	}
	return strings.Join(lines[max(last.line-count, 0):last.line], " ")
}
