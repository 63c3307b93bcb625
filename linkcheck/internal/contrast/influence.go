package contrast

import (
	"path/filepath"
	"slices"
	"strings"
)

// A command under if(A AND B) runs under neither flip alone, so no plan shows it. The listfiles do, if each
// option is followed into the variables, targets, functions and files that depend on it.

// flow is how one command takes part in that.
type flow struct {
	// guards decide whether it runs, and inputs are its arguments. It decides outputs.
	guards, inputs, outputs []string
	// expression is set if a generator expression may combine its inputs.
	expression bool
}

func (l *Listfiles) flows() (flows []flow) {
	for _, s := range l.statements {
		words := wordsOf(s.Command)
		if s.Is("if", "elseif", "else", "endif") || s.Is("message") && !slices.Contains(words, "FATAL_ERROR") {
			continue
		}
		f := flow{guards: append(wordsOf(s.tests...), fileName(s.path)), outputs: s.outputs(words)}
		if body := bodyOf(s.Command); body != nil && len(body.Args) > 0 {
			f.guards = append(f.guards, callName(body.Args[0].Value))
		}
		f.inputs = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(f.outputs, word) })
		f.expression = strings.Contains(s.file.Text[s.Start:s.End], "$<")
		flows = append(flows, f)
	}
	return flows
}

func callName(function string) string { return strings.ToLower(function) + "()" }

// fileName is what add_subdirectory and include have in common with the path of the file that they run.
func fileName(path string) string {
	return "/" + strings.TrimSuffix(filepath.Base(strings.TrimSuffix(path, "/CMakeLists.txt")), ".cmake")
}

func (s statement) outputs(words []string) []string {
	switch {
	case len(words) == 0:
	case s.Is("set", "unset", "option", "cmake_dependent_option", "foreach", "add_library", "add_executable", "find_library"):
		return []string{words[0]}
	case s.Is("list", "string", "math") && len(words) > 1:
		return []string{words[1]}
	case s.Is("find_package", "pkg_check_modules"):
		return []string{words[0], words[0] + "_FOUND", strings.ToUpper(words[0]) + "_FOUND"}
	case s.Is("add_subdirectory", "include"):
		return []string{fileName(s.Args[0].Value)}
	case strings.HasPrefix(strings.ToLower(s.Name), "check_"):
		return []string{words[len(words)-1]}
	}
	return []string{callName(s.Name)}
}

// influence returns the commands whose running some variables decide, and those that they bear on in any way.
func influence(flows []flow, variables []string) (decides, touches set[int]) {
	reached := set[string]{}
	reached.add(variables...)
	decides, touches = set[int]{}, set[int]{}
	for known := -1; known < len(reached); {
		known = len(reached)
		for i, f := range flows {
			guarded, fed := slices.ContainsFunc(f.guards, reached.has), slices.ContainsFunc(f.inputs, reached.has)
			if guarded || fed && f.expression {
				decides.add(i)
			}
			if guarded || fed {
				touches.add(i)
				reached.add(f.outputs...)
			}
		}
	}
	return decides, touches
}

type set[K comparable] map[K]bool

func (s set[K]) has(key K) bool { return s[key] }

func (s set[K]) add(keys ...K) {
	for _, key := range keys {
		s[key] = true
	}
}

func (s set[K]) meets(other set[K]) bool {
	if len(other) < len(s) {
		s, other = other, s
	}
	for key := range s {
		if other[key] {
			return true
		}
	}
	return false
}
