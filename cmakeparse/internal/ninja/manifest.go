// Package ninja reads the files that Ninja builds from and leaves behind.
//
// A manifest has variables, rules (command templates) and build statements, which name outputs, a
// rule and inputs, and bind variables for that rule. "$" escapes a space, colon, newline or itself.
package ninja

import (
	"fmt"
	"path"
	"strings"
)

const (
	maxIncludes  = 64
	maxExpansion = 64 << 20
	// maxSubstituted bounds all that variables add while a manifest is read, as each line can double one.
	maxSubstituted = 256 << 20
)

// Statement is one build statement.
type Statement struct {
	Rule     string
	Outputs  []string // explicit ones
	Inputs   []string // explicit ones
	Implicit []string // inputs after "|"
	bindings map[string]string
	manifest *Manifest
}

// Manifest is a build.ninja with all that it includes.
type Manifest struct {
	Statements  []*Statement
	variables   map[string]string
	rules       map[string]map[string]string
	includes    int
	substituted int
}

// Parse reads the named manifest through read.
func Parse(name string, read func(name string) (string, error)) (*Manifest, error) {
	m := &Manifest{variables: map[string]string{}, rules: map[string]map[string]string{}}
	return m, m.include(name, read)
}

func (m *Manifest) include(name string, read func(string) (string, error)) error {
	if m.includes++; m.includes > maxIncludes {
		return fmt.Errorf("%s: more than %d Ninja files include each other", name, maxIncludes)
	}
	text, err := read(name)
	if err != nil {
		return err
	}
	var bindings map[string]string
	for number := 1; text != ""; {
		line, rest, lines := logicalLine(text)
		trimmed := strings.TrimLeft(line, " \t")
		keyword, tail, _ := strings.Cut(trimmed, " ")
		key, value, assigns := strings.Cut(trimmed, "=")
		key, value = strings.TrimSpace(key), strings.TrimLeft(value, " ")
		switch {
		case trimmed == "" || trimmed[0] == '#' || keyword == "default":
		case trimmed != line && assigns && bindings != nil:
			bindings[key] = value
		case keyword == "rule" || keyword == "pool":
			bindings = map[string]string{}
			m.rules[strings.TrimSpace(tail)] = bindings
		case keyword == "build":
			statement := m.statement(tail)
			if statement.Rule == "" {
				return fmt.Errorf("%s:%d: a build statement names no rule", name, number)
			}
			m.Statements, bindings = append(m.Statements, statement), statement.bindings
		case keyword == "include" || keyword == "subninja":
			if err := m.include(expand(strings.TrimSpace(tail), m.substitute), read); err != nil {
				return err
			}
		case assigns:
			m.variables[key] = expand(value, m.substitute)
		default:
			return fmt.Errorf("%s:%d: not a Ninja statement", name, number)
		}
		if m.substituted > maxSubstituted {
			return fmt.Errorf("%s:%d: variables expand to more than the limit of %d MiB", name, number, maxSubstituted>>20)
		}
		text, number = rest, number+lines
	}
	return nil
}

// HasRule reports whether a rule is defined and has a command.
func (m *Manifest) HasRule(name string) bool { return m.rules[name]["command"] != "" }

func (m *Manifest) variable(name string) string { return m.variables[name] }

// substitute is variable for use while reading.
func (m *Manifest) substitute(name string) string {
	if m.substituted += len(m.variables[name]); m.substituted > maxSubstituted {
		return ""
	}
	return m.variables[name]
}

// logicalLine cuts one line off text, joining those that end in an escaped newline.
func logicalLine(text string) (line, rest string, lines int) {
	var joined strings.Builder
	for {
		line, text, _ = strings.Cut(text, "\n")
		line = strings.TrimSuffix(line, "\r")
		lines++
		dollars := len(line) - len(strings.TrimRight(line, "$"))
		if dollars%2 == 0 || strings.HasPrefix(line, "#") {
			if lines == 1 {
				return line, text, lines
			}
			return joined.String() + line, text, lines
		}
		joined.WriteString(line[:len(line)-1])
		text = strings.TrimLeft(text, " ")
	}
}

func (m *Manifest) statement(text string) *Statement {
	s := &Statement{bindings: map[string]string{}, manifest: m}
	var ignored, rule []string
	list := &s.Outputs
	for text != "" {
		end := 0
		for end < len(text) && text[end] != ' ' && (text[end] != ':' || rule != nil) {
			if text[end] == '$' {
				end++
			}
			end++
		}
		end = min(end, len(text))
		switch word := text[:end]; {
		case word == "":
		case word == "|" && list == &s.Inputs:
			list = &s.Implicit
		case word == "|":
			list = &ignored
		case word == "||" || word == "|@":
			return s
		case list == &rule:
			s.Rule, list = word, &s.Inputs
		default:
			// Ninja puts paths in canonical form, in $in and $out too.
			*list = append(*list, path.Clean(expand(word, m.substitute)))
		}
		if end < len(text) && text[end] == ':' {
			rule, list = []string{}, &rule
		}
		text = text[min(end+1, len(text)):]
	}
	return s
}
