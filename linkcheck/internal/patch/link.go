package patch

import (
	"cmp"
	"slices"

	"linkgraph/graph"
)

// AddLink makes a target link one more item. A ${VARIABLE} in Item is written as a reference,
// and a target that may be absent is guarded.
type AddLink struct {
	Target     *graph.Target
	Visibility graph.Visibility
	Item       string
	// After is optional. It asks for a new command right under this call.
	After graph.Stack
}

func (c AddLink) describe(*Editor) string {
	return toAdd(linkStatements(c.Target, quoteExpanded(c.Target.Name), c.Visibility, quote(c.Item), false)...)
}

func (c AddLink) apply(p *plan) bool {
	if len(c.After) == 0 {
		a, _ := p.anchorFor(c.Target)
		item, needs := p.guard(quote(c.Item), c.Target, a.place)
		if needs == nil && p.Condition == "" && p.extendLinkCall(c.Target, scopeFor(c.Target, c.Visibility), item) {
			return true
		}
	}
	return p.addLinkCall(c.Target, c.Visibility, quote(c.Item), c.After)
}

// scopeFor returns the nearest scope that CMake accepts for a target.
func scopeFor(target *graph.Target, scope graph.Visibility) graph.Visibility {
	if target.Imported || target.Type == graph.InterfaceLibrary {
		return graph.Interface
	}
	return cmp.Or(scope, graph.Private)
}

// extendLinkCall appends an item to a call that already has the scope.
func (p *plan) extendLinkCall(target *graph.Target, scope graph.Visibility, item string) bool {
	if target.Imported {
		return false
	}
	for _, stack := range append(p.linkCalls(target), p.emptyLinkCalls(target)...) {
		d := p.draftAt(stack)
		if d == nil || !d.Is(linkLibraries) || len(d.Args) == 0 || d.Args[0].Value != target.Name && !hasVariable(d.Args[0]) || enclosingLoop(d.original.Command) != nil {
			continue
		}
		at := -1
		if keyword, ok := keywordFor(d.Command, scope); ok {
			at = lastSection(d.Command, keyword)
		} else if (target.PlainSignature || len(p.edgesFrom(target)) == 0) && scope != graph.Interface && !slices.ContainsFunc(d.Args, isScope) {
			at = len(d.Args) - 1
		}
		if at >= 0 {
			d.insertAfter(at, item)
			return true
		}
	}
	return false
}

// emptyLinkCalls returns the unconditional calls beside a target's definition that name it, for those that gave it no edge.
func (e *Editor) emptyLinkCalls(target *graph.Target) (stacks []graph.Stack) {
	for _, c := range e.byWord()[target.Name] {
		stack := graph.Stack{c.frame()}
		if c.Is(linkLibraries) && c.Args[0].Value == target.Name && len(target.Defined) > 0 && c.path == target.Defined[0].File && e.unconditional(stack, target) {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

func (p *plan) addLinkCall(target *graph.Target, scope graph.Visibility, item string, after graph.Stack) bool {
	var a anchor
	var ok bool
	if len(after) > 0 {
		a, ok = p.anchorAfter(after, target)
	} else {
		a, ok = p.anchorFor(target)
	}
	if !ok {
		return false
	}
	item, needs := p.guard(item, target, a.place)
	if needs != nil {
		a.needs = append(a.needs, needs)
	}
	// Under the old policy CMP0079, only a target's own directory may call target_link_libraries on it.
	elsewhere := a.fetched || !inDirectory(after, target) && after[0].Command != linkLibraries
	p.add(a, linkStatements(target, p.nameAt(a, target), scope, item, elsewhere)...)
	return true
}

func linkStatements(target *graph.Target, name string, scope graph.Visibility, item string, elsewhere bool) []statement {
	scope = scopeFor(target, scope)
	switch {
	case elsewhere || target.Imported || target.PlainSignature && scope == graph.Interface:
	case target.PlainSignature:
		return []statement{{linkLibraries, []string{name, item}}}
	default:
		return []statement{{linkLibraries, []string{name, string(scope), item}}}
	}
	var statements []statement
	if scope != graph.Interface {
		statements = append(statements, appendProperty(name, "LINK_LIBRARIES", item))
	}
	// An archive is not linked, so even its PRIVATE items have to reach its users.
	if scope != graph.Private || target.Type == graph.StaticLibrary || target.Type == graph.ObjectLibrary {
		statements = append(statements, appendProperty(name, "INTERFACE_LINK_LIBRARIES", item))
	}
	return statements
}
