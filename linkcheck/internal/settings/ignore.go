package settings

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
)

// ignore is one [[ignore]] table. A nil glob matches anything, even a finding with no such part.
type ignore struct {
	Rule    *glob  `toml:"rule"`
	Target  *glob  `toml:"target"`
	Library *glob  `toml:"library"`
	Symbol  *glob  `toml:"symbol"`
	File    *glob  `toml:"file"`
	Reason  string `toml:"reason"`
}

// glob is a shell pattern. In a name, * matches anything; in a path, only ** crosses folders.
type glob struct {
	text       string
	name, path *regexp.Regexp
}

// UnmarshalText compiles the pattern.
func (g *glob) UnmarshalText(text []byte) error {
	g.text = string(text)
	g.name, g.path = compile(g.text, 0), compile(strings.TrimPrefix(g.text, "./"), pattern.Filenames|pattern.GlobLeadingDot)
	if g.text == "" || g.name == nil || g.path == nil {
		return fmt.Errorf("%q is not a valid pattern", text)
	}
	return nil
}

func compile(text string, mode pattern.Mode) *regexp.Regexp {
	expression, err := pattern.Regexp(text, mode|pattern.EntireString)
	if err != nil {
		return nil
	}
	compiled, _ := regexp.Compile(expression)
	return compiled
}

// matchesName also takes the text literally, so that a pasted `operator[]` matches itself.
func (g *glob) matchesName(name string) bool { return name == g.text || g.name.MatchString(name) }

func (g *glob) matchesLibrary(name string) bool {
	return g.matchesName(name) || g.matchesName(path.Base(name))
}

func (g *glob) matchesSymbol(name string) bool {
	return g.matchesName(name) || g.matchesName(cxxname.Readable(name))
}

// matchesFile lets a folder stand for all that is in it.
func (g *glob) matchesFile(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if g.path.MatchString(name) || g.path.MatchString(name+"/") {
			return true
		}
	}
	return false
}

// aspect is one list of a finding, with the part of an ignore that speaks of it.
type aspect struct {
	values  []string
	glob    func(ignore) *glob
	matches func(*glob, string) bool
}

// ignored reports whether the ignores between them cover every target, library, symbol and file of a
// finding. One finding can stand for many failures, and ignoring one must not hide the others.
func ignored(ignores []ignore, found *finding.Finding) bool {
	files := found.Files
	if found.Location != nil {
		files = []string{found.Location.File}
	}
	return covers(ignores, []aspect{
		{[]string{found.Rule}, func(i ignore) *glob { return i.Rule }, (*glob).matchesName},
		{files, func(i ignore) *glob { return i.File }, (*glob).matchesFile},
		{found.Libraries, func(i ignore) *glob { return i.Library }, (*glob).matchesLibrary},
		{found.Targets, func(i ignore) *glob { return i.Target }, (*glob).matchesName},
		{found.Symbols, func(i ignore) *glob { return i.Symbol }, (*glob).matchesSymbol},
	})
}

func covers(ignores []ignore, aspects []aspect) bool {
	if len(ignores) == 0 || len(aspects) == 0 {
		return len(ignores) > 0
	}
	a, rest := aspects[0], aspects[1:]
	if len(a.values) == 0 {
		return covers(slices.DeleteFunc(slices.Clone(ignores), func(i ignore) bool { return a.glob(i) != nil }), rest)
	}
	// Most values leave the same ignores in play, and those need asking only once.
	var sufficient [][]ignore
	for _, value := range a.values {
		left := slices.DeleteFunc(slices.Clone(ignores), func(i ignore) bool { return a.glob(i) != nil && !a.matches(a.glob(i), value) })
		if slices.ContainsFunc(sufficient, func(known []ignore) bool { return slices.Equal(known, left) }) {
			continue
		}
		if !covers(left, rest) {
			return false
		}
		sufficient = append(sufficient, left)
	}
	return true
}
