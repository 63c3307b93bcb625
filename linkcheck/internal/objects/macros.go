package objects

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/sourcescan"
)

// macroScope is all in which one compile could name the macros that have changed.
type macroScope struct {
	changed []string
	// files are those that are as they were. mentions holds the other identifiers of each file that is not.
	files    []*text
	mentions []map[string]bool
}

// seesChange reports whether a changed macro could be tested or expanded. predefined is as compiler.Runner's.
func (s macroScope) seesChange(command *compiler.Command, predefined func() map[string]bool) bool {
	if len(s.changed) == 0 {
		return false
	}
	given := command.Macros()
	for name, options := range given {
		s.mentions = append(s.mentions, compiler.IdentifierSet(strings.ReplaceAll(options, "-D"+name, " ")))
	}
	// A macro may also be passed through to the preprocessor, as in -Wp,-DA=B.
	s.mentions = append(s.mentions, compiler.IdentifierSet(strings.Join(command.Codegen(), " ")))
	everywhere := slices.Clone(s.mentions)
	for _, file := range s.files {
		everywhere = append(everywhere, file.identifiers())
	}
	reach := sourcescan.Reach{Naming: s.naming, Given: func(name string) bool {
		return predefined()[name] || given[name] != "" || slices.Contains(s.changed, name) || isAmong(s.mentions, name)
	}}
	return slices.ContainsFunc(s.changed, func(name string) bool {
		sees := func(file *sourcescan.Groups) bool { return predefined() == nil || reach.Sees(file, name) }
		return isAmong(s.mentions, name) || slices.ContainsFunc(s.naming(name), sees) || mayPaste(everywhere, name)
	})
}

func (s macroScope) naming(name string) (files []*sourcescan.Groups) {
	for _, file := range s.files {
		if file.identifiers()[name] {
			files = append(files, file.groups())
		}
	}
	return files
}

func isAmong(mentions []map[string]bool, name string) bool {
	return slices.ContainsFunc(mentions, func(names map[string]bool) bool { return names[name] })
}

// mayPaste reports whether two or three of the identifiers make up a name.
func mayPaste(mentions []map[string]bool, name string) bool {
	known := map[string]bool{}
	has := func(piece string) bool {
		return memo.Get(&known, piece, func() bool { return isAmong(mentions, piece) })
	}
	var spells func(rest string, pieces int) bool
	spells = func(rest string, pieces int) bool {
		for end := 1; end < len(rest) && pieces > 1; end++ {
			if has(rest[:end]) && (has(rest[end:]) || spells(rest[end:], pieces-1)) {
				return true
			}
		}
		return false
	}
	return spells(name, 3)
}
