package query

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
)

// flagWords undoes the ways of passing options to the linker, so that every spelling compares equal.
func flagWords(args ...string) []string {
	var words []string
	for _, arg := range args {
		for word := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune(" \t;,=:<>\"", r) }) {
			if !slices.Contains([]string{"-Wl", "-Xlinker", "LINKER", "SHELL"}, word) {
				words = append(words, strings.Replace(word, "--", "-", 1))
			}
		}
	}
	return words
}

func hasFlag(wanted []string, args ...string) bool {
	words := flagWords(args...)
	for i := range words {
		if len(words)-i >= len(wanted) && slices.Equal(words[i:i+len(wanted)], wanted) {
			return true
		}
	}
	return false
}

func (q question) aboutFlag(name string) []Answer {
	wanted := flagWords(name)
	if len(wanted) == 0 || !strings.HasPrefix(wanted[0], "-") {
		return nil
	}
	a := Answer{Kind: "flag", Name: name, Status: inLink, Summary: fmt.Sprintf("%s is in the link of %s", name, q.root.Name)}
	item := q.nearestItem(func(t *graph.Target) bool { return t.Type == graph.RawFlag && hasFlag(wanted, t.Name) })
	if item != nil && q.Routes.Closure(q.root).Has(item) {
		a.Chain = q.route(item)
		return []Answer{a}
	}
	calls := slices.DeleteFunc(slices.Clone(q.Plan.Calls), func(call build.Call) bool { return !setsLinkFlags(call) || !hasFlag(wanted, call.Args...) })
	if q.link != nil && q.link.Link != nil && hasFlag(wanted, q.link.Link.Args...) {
		q.traceFlag(&a, wanted, calls)
		return []Answer{a}
	}
	a.Status, a.Summary = notInLink, fmt.Sprintf("%s is not on the link command of %s", name, q.root.Name)
	switch {
	case item != nil:
		if a.Chain = q.route(item); len(a.Chain) > 0 {
			a.Notes = append(a.Notes, stopNote(a.Chain.Stops()[0]))
		} else if edges := q.Plan.Graph.To(item); len(edges) > 0 {
			a.Origin, a.Notes = edges[0].Stack, []string{edges[0].From.Name + " has it, but no edge leads there."}
		}
	case len(calls) > 0:
		at := max(0, slices.IndexFunc(calls, func(call build.Call) bool { return len(q.route(q.Commands.OwnerOf(call))) > 0 }))
		a.Origin, a.Chain = calls[at].Stack, q.route(q.Commands.OwnerOf(calls[at]))
		a.Notes = []string{"The command that sets it does not pass it on to " + q.root.Name + "."}
	case strings.HasPrefix(name, "-l"):
		return nil
	default:
		a.Notes = []string{"No command of the project sets it. The compiler driver may still pass it to the linker."}
	}
	return []Answer{a}
}

func setsLinkFlags(call build.Call) bool {
	switch command := call.Stack[0].Command; command {
	case "set", "string", "list":
		return !strings.Contains(call.Stack[0].File, "/share/cmake") && !strings.Contains(call.Stack[0].File, "/CMakeFiles/")
	case "set_property", "set_target_properties":
		return slices.ContainsFunc(call.Args, func(arg string) bool { return strings.Contains(arg, "LINK_") })
	default:
		return strings.HasSuffix(command, "link_options")
	}
}

// traceFlag finds the command or cache entry behind a flag that is on the link command.
func (q question) traceFlag(a *Answer, wanted []string, calls []build.Call) {
	passesOn := func(call build.Call) bool {
		for i, arg := range call.Args {
			if strings.HasPrefix(arg, "INTERFACE_LINK_") || hasFlag(wanted[:1], arg) && lookup.ScopeBefore(call.Args[:i]) != graph.Private {
				return true
			}
		}
		return false
	}
	for _, owner := range append([]*graph.Target{q.root}, q.Routes.Closure(q.root).Targets...) {
		for _, call := range calls {
			if q.Commands.OwnerOf(call) == owner && (owner == q.root || passesOn(call)) {
				a.Origin, a.Chain = call.Stack, q.route(owner)
				a.Notes = []string{"It is a link option of " + owner.Name + "."}
				return
			}
		}
	}
	// The cache comes first, since a command that appends to a variable repeats what it held.
	variables := q.flagVariables()
	for _, variable := range variables {
		if hasFlag(wanted, q.Plan.Cache[variable]) {
			a.Notes = []string{"It comes from " + variable + " in the cache."}
			return
		}
	}
	for _, call := range calls {
		at := slices.IndexFunc(call.Args, func(arg string) bool { return slices.Contains(variables, arg) })
		if q.Commands.OwnerOf(call) == nil && q.Commands.Reaches(call, q.root) && (at >= 0 || call.Stack[0].Command == "add_link_options") {
			if a.Origin, a.Notes = call.Stack, []string{"It is a link option of the directory."}; at >= 0 {
				a.Notes = []string{"It comes from " + call.Args[at] + "."}
			}
			return
		}
	}
	a.Notes = []string{"No command names it: CMake adds it for the platform or for a property of the target."}
}

// flagVariables lists the variables whose flags go on the target's link command.
func (q question) flagVariables() []string {
	kind := map[graph.Type]string{graph.Executable: "EXE", graph.SharedLibrary: "SHARED", graph.ModuleLibrary: "MODULE"}[q.root.Type]
	names := []string{"CMAKE_" + kind + "_LINKER_FLAGS"}
	languages := lists.Distinct(q.link.Units, func(unit *build.Unit) string { return unit.Language })
	for _, language := range lists.Sorted(append(languages, "CXX")) {
		names = append(names, "CMAKE_"+language+"_FLAGS", "CMAKE_"+language+"_STANDARD_LIBRARIES")
	}
	for _, name := range slices.Clone(names) {
		names = append(names, name+"_"+strings.ToUpper(q.Plan.Config))
	}
	return names
}
