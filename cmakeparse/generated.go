package cmakeparse

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/graph/build"
)

// rule is how the build makes one file.
type rule struct {
	inputs    []string
	recipe    string
	statement *ninja.Statement
}

var protectMakeEscapes = strings.NewReplacer(`\ `, "\x00", `\#`, "#", "$$", "$", "$(EQUALS)", "=")

// rules returns, by output, Ninja's custom commands or every rule of the targets' Makefiles.
func (s *buildSystem) rules() map[string]rule {
	rules := map[string]rule{}
	absolute := func(name string) string {
		return filepath.Clean(fspath.Absolute(s.tree.buildDir, restoreSpaces.Replace(name)))
	}
	if s.tree.cache.ninja() {
		for _, statement := range s.statements {
			if statement.Rule != "CUSTOM_COMMAND" {
				continue
			}
			made := rule{recipe: statement.Variable("command"), statement: statement}
			for _, input := range statement.Inputs {
				made.inputs = append(made.inputs, absolute(input))
			}
			for _, output := range statement.Outputs {
				rules[absolute(output)] = made
			}
		}
		return rules
	}
	dirs, _ := s.files.text(s.tree.path(targetDirsFile))
	for _, dir := range listedPaths(dirs) {
		text, _ := s.files.text(filepath.Join(dir, "build.make"))
		output, recipe := "", ""
		for line := range strings.Lines(text) {
			if line[0] == '\t' {
				// Messages hold progress numbers, which are no part of the command.
				if !strings.Contains(line, "cmake_echo_color") {
					recipe += line
					rules[output] = rule{inputs: rules[output].inputs, recipe: recipe}
				}
				continue
			}
			// CMake writes one prerequisite to a line.
			words := strings.Fields(protectMakeEscapes.Replace(line))
			if len(words) == 0 || len(words) > 2 || !strings.HasSuffix(words[0], ":") {
				continue
			}
			output, recipe = absolute(strings.TrimSuffix(words[0], ":")), ""
			if len(words) == 2 {
				rules[output] = rule{inputs: append(rules[output].inputs, absolute(words[1])), recipe: rules[output].recipe}
			}
		}
	}
	return rules
}

// Generated describes the custom command that makes a file. It reports false if the file is not there
// yet, or if no such command is known.
func (h *history) Generated(path string) (build.Generation, bool) {
	made, known := h.generations()[path]
	if step, ok := h.autogenStep(path); ok {
		made, known = step, true
	}
	if !known {
		return build.Generation{}, false
	}
	info, err := h.tree.files.stat(path)
	if err != nil {
		return build.Generation{}, false
	}
	if info.ModTime().After(made.Ran) {
		made.Ran = info.ModTime()
	}
	made.Changed = made.Changed || slices.ContainsFunc(made.Inputs, h.differs)
	return made, true
}

func (h *history) indexGenerations() map[string]build.Generation {
	planned := h.system.rules()
	present := planned
	if h.system.files.replaced != nil && !h.tree.cache.ninja() {
		present = (&buildSystem{tree: h.tree, files: h.tree.files}).rules()
	}
	made := map[string]build.Generation{}
	for output, rule := range planned {
		step := build.Generation{Inputs: rule.inputs, Changed: rule.recipe != present[output].recipe}
		if rule.statement != nil {
			known, same := h.ninjaLog().Ran(rule.statement)
			step.Ran, step.Changed = h.ninjaLog().Time(rule.statement.Outputs[0]), known && !same
		}
		made[output] = step
	}
	for _, product := range h.system.products {
		for _, path := range append(product.Files(), product.Resources...) {
			delete(made, path)
		}
		for _, unit := range product.Units {
			delete(made, unit.Object)
		}
	}
	return made
}
