package patch

import (
	"path/filepath"
	"slices"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// anchor is a command under which a new one may go.
type anchor struct {
	call
	// direct is set when it is the very command asked for, and not a caller or the end of a loop.
	direct bool
	// place is the part of the stack that is still running there. It is empty if that is unknown.
	place graph.Stack
	// needs lists the targets that a new command names and that may not exist there in every configuration.
	needs []*graph.Target
	// test is that of an if() to put the new command under, unless it is empty.
	test string
	// fetched is set when it is the line that brings in the dependency which holds the command.
	fetched bool
}

func enclosing(c *listfile.Command, names ...string) *listfile.Command {
	block := c.Block
	for block != nil && !block.Is(names...) {
		block = block.Block
	}
	return block
}

func enclosingBody(c *listfile.Command) *listfile.Command { return enclosing(c, "function", "macro") }
func enclosingLoop(c *listfile.Command) *listfile.Command { return enclosing(c, "foreach", "while") }
func enclosingBranch(c *listfile.Command) *listfile.Command {
	return enclosing(c, "if", "elseif", "else")
}

// ownCall returns the innermost call of a stack that is the project's to edit, and its index.
func (e *Editor) ownCall(stack graph.Stack) (call, int, bool) {
	for i, frame := range stack {
		if !e.Owns(frame.File) {
			continue
		}
		c, ok := e.callAt(frame)
		if !ok {
			break
		}
		if enclosingBody(c.Command) == nil && (namesItsSubject(c.Command) || !e.includedRepeatedly(stack[i:])) {
			return c, i, true
		}
	}
	return call{}, 0, false
}

// namesItsSubject reports whether a command changes the same thing however often it runs.
func namesItsSubject(c *listfile.Command) bool {
	switch {
	case c.Is("add_link_options", "add_compile_options", "link_libraries"):
		return true
	case len(c.Args) == 0:
		return false
	case takesTarget(c):
		return !hasVariable(c.Args[0])
	}
	return c.Is("set", "string") && slices.ContainsFunc(c.Args[:min(2, len(c.Args))], func(arg listfile.Argument) bool {
		return globalFlags().MatchString(arg.Value)
	})
}

// includedRepeatedly reports whether the first frame's file runs more than once, like a function.
func (e *Editor) includedRepeatedly(stack graph.Stack) bool {
	if len(stack) < 2 || stack[1].Command == "find_package" {
		return false
	}
	for _, frame := range stack[1:] {
		if c, ok := e.callAt(frame); ok && enclosingLoop(c.Command) != nil {
			return true
		}
	}
	return slices.ContainsFunc(e.stacks(), func(other graph.Stack) bool {
		at := slices.Index(other, stack[0])
		return at >= 0 && at+1 < len(other) && !slices.Equal(other[at:], stack)
	})
}

// editable returns the call whose arguments may be changed without touching another target.
func (e *Editor) editable(stack graph.Stack) (call, bool) {
	c, _, ok := e.ownCall(stack)
	return c, ok && (enclosingLoop(c.Command) == nil || namesItsSubject(c.Command))
}

// anchorAfter returns the first safe place for a command about target once stack has run.
func (e *Editor) anchorAfter(stack graph.Stack, target *graph.Target) (anchor, bool) {
	c, depth, ok := e.ownCall(stack)
	a := anchor{call: c, direct: ok && depth == 0}
	if !ok {
		if a.call, ok = e.caller(stack, target); !ok {
			a.call, ok = e.fetcher(stack)
			a.fetched = true
		}
		depth = len(stack)
	}
	if !ok {
		return anchor{}, false
	}
	mayBeAbsent := isOptionalPackage(a.Command) ||
		slices.Equal(stack, target.Defined) && slices.ContainsFunc(stack[:depth], e.mayBeSkipped)
	branch := enclosingBranch(a.Command)
	for loop := enclosingLoop(a.Command); loop != nil; loop = enclosingLoop(loop) {
		if loop.Closer == nil {
			return anchor{}, false
		}
		a.Command, a.direct = loop.Closer, false
	}
	if depth < len(stack) {
		a.place = append(graph.Stack{a.frame()}, stack[depth+1:]...)
	}
	if mayBeAbsent || enclosingBranch(a.Command) != branch {
		a.needs = []*graph.Target{target}
	}
	return a, true
}

// mayBeSkipped reports whether a frame of the project is in an if() that has no else().
func (e *Editor) mayBeSkipped(frame graph.Frame) bool {
	if !e.Owns(frame.File) {
		return false
	}
	c, ok := e.callAt(frame)
	if !ok {
		return false
	}
	for branch := enclosingBranch(c.Command); branch != nil; branch = enclosingBranch(branch) {
		last := branch
		for last.Closer != nil && !last.Closer.Is("endif") {
			last = last.Closer
		}
		if !last.Is("else") {
			return true
		}
	}
	return false
}

// unconditional reports whether a stack runs whenever the target is defined, and in its directory.
func (e *Editor) unconditional(stack graph.Stack, target *graph.Target) bool {
	if len(stack) == 0 || !inDirectory(stack, target) {
		return false
	}
	var around []*listfile.Command
	for _, frame := range target.Defined {
		if c, ok := e.callAt(frame); ok {
			for block := c.Block; block != nil; block = block.Block {
				around = append(around, block)
			}
		}
	}
	for _, frame := range stack {
		c, ok := e.callAt(frame)
		if !ok {
			return false
		}
		if branch := enclosingBranch(c.Command); branch != nil && !slices.Contains(around, branch) {
			return false
		}
	}
	return true
}

// inDirectory reports whether a stack ran in the target's directory. One that is cut short is taken to.
func inDirectory(stack graph.Stack, target *graph.Target) bool {
	for _, frame := range slices.Backward(stack) {
		if filepath.Base(frame.File) == "CMakeLists.txt" {
			return target.Dir == "" || filepath.Dir(frame.File) == filepath.Clean(target.Dir)
		}
	}
	return true
}

// linkCalls returns the target's unconditional target_link_libraries calls, last first.
func (e *Editor) linkCalls(target *graph.Target) []graph.Stack {
	var stacks []graph.Stack
	for _, edge := range e.edgesFrom(target) {
		known := slices.ContainsFunc(stacks, func(stack graph.Stack) bool { return slices.Equal(stack, edge.Stack) })
		if !known && len(edge.Stack) > 0 && edge.Stack[0].Command == linkLibraries && e.unconditional(edge.Stack, target) {
			stacks = append(stacks, edge.Stack)
		}
	}
	// The graph lists INTERFACE edges after the others, wherever they were written.
	slices.SortStableFunc(stacks, compareRunOrder)
	slices.Reverse(stacks)
	return stacks
}

func compareRunOrder(a, b graph.Stack) int {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i].File == b[j].File; i, j = i-1, j-1 {
		if a[i].Line != b[j].Line {
			return a[i].Line - b[j].Line
		}
	}
	return 0
}

// anchorFor returns the target's last unconditional link call, or else its definition.
func (e *Editor) anchorFor(target *graph.Target) (anchor, bool) {
	definition, defined := e.anchorAfter(target.Defined, target)
	for _, stack := range e.linkCalls(target) {
		if a, ok := e.anchorAfter(stack, target); ok {
			if defined && a.Command == definition.Command {
				break // only the definition knows whether it needs a guard
			}
			return a, true
		}
	}
	return definition, defined
}
