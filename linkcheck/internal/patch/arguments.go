package patch

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

const (
	linkLibraries = "target_link_libraries"
	linkOptions   = "target_link_options"
)

var scopeKeywords = []string{"PRIVATE", "PUBLIC", "INTERFACE", "LINK_PRIVATE", "LINK_PUBLIC", "LINK_INTERFACE_LIBRARIES"}

func isScope(arg listfile.Argument) bool { return slices.Contains(scopeKeywords, arg.Value) }

func hasVariable(arg listfile.Argument) bool { return reference().MatchString(arg.Value) }

// takesTarget reports whether the first argument is the target that the command changes.
func takesTarget(c *listfile.Command) bool {
	return len(c.Args) > 0 && (strings.HasPrefix(strings.ToLower(c.Name), "target_") || c.Is("set_target_properties"))
}

// indexOf returns the index of the argument that spells item, or -1.
func indexOf(c *listfile.Command, item string) int {
	for i, arg := range c.Args {
		if (i > 0 || !takesTarget(c)) && (arg.Value == item || unescaper.Replace(arg.Value) == item) {
			return i
		}
	}
	return -1
}

// scopeOf returns the index of the keyword that governs an argument, or -1.
func scopeOf(c *listfile.Command, at int) int {
	for at >= 0 && !isScope(c.Args[at]) {
		at--
	}
	return at
}

// sectionEnd returns the index of the last argument in the same section as the one given.
func sectionEnd(c *listfile.Command, at int) int {
	for at+1 < len(c.Args) && !isScope(c.Args[at+1]) {
		at++
	}
	return at
}

// lastSection returns the index of the last argument under a keyword, or -1.
func lastSection(c *listfile.Command, keyword string) int {
	for i, arg := range slices.Backward(c.Args) {
		if arg.Value == keyword {
			return sectionEnd(c, i)
		}
	}
	return -1
}

// itemStart steps back over a word that applies only to the next argument.
func itemStart(c *listfile.Command, at int) int {
	if at > 0 && slices.Contains([]string{"debug", "optimized", "general", "-Xlinker"}, c.Args[at-1].Value) {
		return at - 1
	}
	return at
}

// keywordFor spells a scope in the call's own signature. It fails if the signature has no such scope.
func keywordFor(c *listfile.Command, scope graph.Visibility) (string, bool) {
	if len(c.Args) < 2 {
		return "", false
	}
	switch c.Args[1].Value {
	case "PRIVATE", "PUBLIC", "INTERFACE", "BEFORE":
		return string(scope), true
	case "LINK_PRIVATE", "LINK_PUBLIC":
		return "LINK_" + string(scope), scope != graph.Interface
	}
	return "", false
}

// doesNothing reports whether a command has lost everything it was there to add.
func doesNothing(c *listfile.Command) bool {
	addsNothing := func(from int) bool {
		return !slices.ContainsFunc(c.Args[min(from, len(c.Args)):], func(arg listfile.Argument) bool {
			return strings.TrimSpace(arg.Value) != "" && !isScope(arg) && arg.Value != "BEFORE"
		})
	}
	switch {
	case c.Is(linkLibraries, linkOptions, "target_compile_options"):
		return addsNothing(1)
	case c.Is("add_link_options", "add_compile_options", "link_libraries"):
		return addsNothing(0)
	case c.Is("string", "list"):
		return len(c.Args) > 0 && (c.Args[0].Value == "APPEND" || c.Args[0].Value == "PREPEND") && addsNothing(2)
	case c.Is("set"):
		return len(c.Args) == 2 && strings.TrimSpace(c.Args[1].Value) == "${"+c.Args[0].Value+"}"
	}
	return false
}
