package trace

import (
	"bytes"
	"slices"

	"linkgraph/graph"
)

// Definition is a command that makes a cache entry, unless it is there already.
type Definition struct {
	Name string
	// Default is the value that the command gives. Searched is set if it has none, but looks for one.
	Default  string
	Searched bool
	Forced   bool
	Stack    graph.Stack
}

// DependentOption is the command that hides an option while its condition is false.
const DependentOption = "cmake_dependent_option"

func mayDefine(command string, line []byte) bool {
	switch builtin(command) {
	case "option", DependentOption, "find_file", "find_library", "find_path", "find_program":
		return true
	case "set":
		return bytes.Contains(line, []byte("CACHE")) && !bytes.Contains(line, []byte(`"CACHE","INTERNAL"`))
	}
	return false
}

func (t *Trace) define(args []string, stack graph.Stack) {
	if len(args) < 2 {
		return
	}
	d := Definition{Name: args[0], Stack: stack}
	switch builtin(stack[0].Command) {
	case "option", DependentOption:
		d.Default = "OFF"
		if len(args) > 2 {
			d.Default = args[2]
		}
	case "set":
		if !slices.Contains(args[1:], "CACHE") {
			return
		}
		d.Default, d.Forced = args[1], args[len(args)-1] == "FORCE"
	default:
		d.Searched = true
	}
	t.Definitions = append(t.Definitions, d)
}
