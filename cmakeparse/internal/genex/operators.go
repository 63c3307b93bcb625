package genex

import (
	"slices"
	"strings"

	"linkgraph/graph/build"
)

func truth(b bool) string {
	if b {
		return "1"
	}
	return "0"
}

var versionTests = map[string][]int{
	"VERSION_LESS": {-1}, "VERSION_LESS_EQUAL": {-1, 0}, "VERSION_EQUAL": {0}, "EQUAL": {0},
	"VERSION_GREATER_EQUAL": {0, 1}, "VERSION_GREATER": {1},
}

func logic(name string, args []string, _ bool) (string, bool) {
	switch {
	case name == "BOOL":
		return truth(build.IsTrue(args[0])), true
	case name == "NOT":
		return truth(args[0] != "1"), true
	case name == "AND":
		return truth(!slices.Contains(args, "0")), true
	case name == "OR":
		return truth(slices.Contains(args, "1") || slices.Contains(args, unknown)), true
	case name == "IF" && len(args) == 3:
		if args[0] == "0" {
			return args[2], true
		}
		return args[1], true
	case len(args) != 2:
		return "", false
	case name == "STREQUAL":
		return truth(args[0] == args[1]), true
	case name == "IN_LIST":
		return truth(slices.Contains(strings.Split(args[1], ";"), args[0])), true
	}
	orders, ok := versionTests[name]
	return truth(slices.Contains(orders, build.CompareVersions(args[0], args[1]))), ok
}

var escapes = map[string]string{"COMMA": ",", "SEMICOLON": ";", "ANGLE-R": ">", "QUOTE": `"`}

func textual(name string, args []string, _ bool) (string, bool) {
	switch {
	case name == "LOWER_CASE":
		return strings.ToLower(strings.Join(args, ",")), true
	case name == "UPPER_CASE":
		return strings.ToUpper(strings.Join(args, ",")), true
	case name == "JOIN" && len(args) > 1:
		return strings.Join(Split(args[:1]), strings.Join(args[1:], ",")), true
	case name == "REMOVE_DUPLICATES":
		var kept []string
		for _, item := range Split(args[:1]) {
			if !slices.Contains(kept, item) {
				kept = append(kept, item)
			}
		}
		return strings.Join(kept, ";"), true
	}
	value, ok := escapes[name]
	return value, ok
}
