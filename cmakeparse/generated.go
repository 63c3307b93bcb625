package cmakeparse

import (
	"path/filepath"
	"strings"
	"sync"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
)

// generators are the custom commands of a tree. They are indexed on first use.
type generators struct {
	statements []*ninja.Statement
	makefiles  []string

	once sync.Once
	made map[string]Generation
}

// Generated describes the custom command that makes a file. It reports false if the file is not there
// yet, or if no such command is known.
func (t *reader) Generated(path string) (Generation, bool) {
	t.generators.once.Do(t.indexGenerators)
	made, known := t.generators.made[path]
	if !known {
		return Generation{}, false
	}
	info, err := t.files.stat(path)
	if err != nil {
		return Generation{}, false
	}
	if info.ModTime().After(made.Ran) {
		made.Ran = info.ModTime()
	}
	return made, true
}

var protectMakeEscapes = strings.NewReplacer(`\ `, "\x00", `\#`, "#", "$$", "$", "$(EQUALS)", "=")

func (t *reader) indexGenerators() {
	g := &t.generators
	g.made = map[string]Generation{}
	absolute := func(name string) string { return filepath.Clean(fspath.Absolute(t.BuildDir, name)) }
	for _, statement := range g.statements {
		var inputs []string
		for _, input := range statement.Inputs {
			inputs = append(inputs, absolute(input))
		}
		known, same := t.ninjaLog().Ran(statement)
		for _, output := range statement.Outputs {
			g.made[absolute(output)] = Generation{Inputs: inputs, Ran: t.ninjaLog().Time(output), Changed: known && !same}
		}
	}
	for _, makefile := range g.makefiles {
		rules, _ := t.files.text(makefile)
		for line := range strings.Lines(rules) {
			// CMake writes one prerequisite to a line.
			if words := strings.Fields(protectMakeEscapes.Replace(line)); len(words) == 2 && line[0] != '\t' {
				if output, ok := strings.CutSuffix(restoreSpaces.Replace(words[0]), ":"); ok {
					path := absolute(output)
					g.made[path] = Generation{Inputs: append(g.made[path].Inputs, absolute(restoreSpaces.Replace(words[1])))}
				}
			}
		}
	}
	for _, product := range t.Products {
		delete(g.made, product.Output)
		delete(g.made, product.NameLink)
		for _, unit := range product.Units {
			delete(g.made, unit.Object)
		}
	}
}
