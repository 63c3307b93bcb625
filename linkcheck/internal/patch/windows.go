package patch

import (
	"slices"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// OnWindows returns a link that only Windows makes: among the target's items under the project's own if(WIN32), or
// else under a new one. Where names the place.
func (e *Editor) OnWindows(link AddLink) Option {
	c := idiomaticLink{AddLink: link, test: "WIN32"}
	kin, calls := e.ownItems(link.Target)
	for _, list := range e.withVariables(calls) {
		isKin := func(arg listfile.Argument) bool { return kin[arg.Value] }
		if isForWindows(enclosingBranch(list.Command)) && slices.ContainsFunc(list.Args[1:], isKin) {
			c.list, c.test = &itemList{list, kin}, ""
			return Option{c, link.Item + " beside its other libraries for Windows"}
		}
	}
	if slices.ContainsFunc(link.Target.Defined, func(frame graph.Frame) bool {
		defined, ok := e.callAt(frame)
		return ok && isForWindows(enclosingBranch(defined.Command))
	}) {
		return Option{link, link.Item}
	}
	return Option{c, link.Item + " under if(WIN32)"}
}

// isForWindows is true of a branch that MinGW takes, that other systems do not, and that tests nothing else.
func isForWindows(branch *listfile.Command) bool {
	if branch == nil {
		return false
	}
	names := false
	for i, arg := range branch.Args {
		negated := i > 0 && branch.Args[i-1].Value == "NOT"
		switch arg.Value {
		case "WIN32", "MINGW", "Windows":
			if names = true; negated {
				return false
			}
		case "NOT", "AND", "OR", "STREQUAL", "MATCHES", "MSVC", "CYGWIN", "MSYS", "WINCE", "CMAKE_SYSTEM_NAME", "${CMAKE_SYSTEM_NAME}":
		default:
			if !negated || !platformWord().MatchString(arg.Value) {
				return false
			}
		}
	}
	return names && branch.Args[0].Value != "NOT"
}

// FixesType reports whether a library's own command says STATIC or OBJECT, and so does not leave that to an option.
func (e *Editor) FixesType(library *graph.Target) bool {
	if len(library.Defined) == 0 {
		return false
	}
	c, ok := e.callAt(library.Defined[0])
	return ok && enclosingBranch(c.Command) == nil && max(indexOf(c.Command, "STATIC"), indexOf(c.Command, "OBJECT")) > 0
}

// AddDefinition defines a macro for a target and for all that link it.
type AddDefinition struct {
	Target *graph.Target
	Macro  string
}

func (c AddDefinition) statement(name string) statement {
	if c.Target.Imported {
		return appendProperty(name, "INTERFACE_COMPILE_DEFINITIONS", quote(c.Macro))
	}
	return statement{"target_compile_definitions", []string{name, string(scopeFor(c.Target, graph.Public)), quote(c.Macro)}}
}

func (c AddDefinition) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.Target.Name)))
}

func (c AddDefinition) apply(p *plan) bool {
	a, ok := p.anchorFor(c.Target)
	if ok {
		p.add(a, c.statement(p.nameAt(a, c.Target)))
	}
	return ok
}
