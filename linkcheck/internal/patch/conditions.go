package patch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
)

// conditions name what must hold for a command to run. A test goes by its text, so that two blocks
// under if(WITH_LOG) have the same condition; one that has no text of its own goes by its line.
type conditions []string

func (c conditions) impliedBy(other conditions) bool {
	return !slices.ContainsFunc(c, func(name string) bool { return !slices.Contains(other, name) })
}

// conditionsOf covers the project's own frames of a stack, and the calls that entered its directory.
func (e *Editor) conditionsOf(stack graph.Stack) conditions {
	key := fmt.Sprint(stack)
	e.mu.Lock()
	found, known := e.conditions[key]
	e.mu.Unlock()
	if !known {
		found = slices.Clip(e.findConditions(stack))
		e.mu.Lock()
		e.conditions[key] = found
		e.mu.Unlock()
	}
	return found
}

func (e *Editor) findConditions(stack graph.Stack) conditions {
	var found conditions
	for i, frame := range stack {
		c, ok := e.callAt(frame)
		if !ok || !e.Owns(frame.File) {
			continue
		}
		for _, name := range e.conditionsAt(c) {
			if enclosingBody(c.Command) != nil {
				name += fmt.Sprint(stack[i+1:]) // a test of arguments differs from call to call
			}
			found = append(found, name)
		}
	}
	if len(stack) > 0 {
		if entry, ok := e.subdirectoryCall(stack[len(stack)-1].File); ok {
			found = append(found, e.conditionsOf(graph.Stack{entry.frame()})...)
		}
	}
	return found
}

// conditionsAt covers one command's branches, the early returns above it, and a package that may be absent.
func (e *Editor) conditionsAt(c call) conditions {
	file, _ := e.source(c.path).parsed() // the call came from it
	var found conditions
	for branch := enclosingBranch(c.Command); branch != nil; branch = enclosingBranch(branch) {
		if !runsInEveryBranch(file, branch, c.Command) {
			found = append(found, testsOf(call{branch, c.path, c.text})...)
		}
	}
	for _, other := range file.Commands {
		if other.Start < c.Start && other.Is("return") && enclosingBody(other) == enclosingBody(c.Command) {
			if branch := enclosingBranch(other); branch != nil && !isIncludeGuard(branch) {
				found = append(found, fmt.Sprint(c.path, ":", other.Line))
			}
		}
	}
	if isOptionalPackage(c.Command) && len(c.Args) > 0 {
		found = append(found, strings.ToUpper(c.Args[0].Value)+"_FOUND")
	}
	return found
}

func isOptionalPackage(c *listfile.Command) bool {
	return c.Is("find_package") && indexOf(c, "REQUIRED") < 0
}

// isIncludeGuard recognises the if(TARGET x) before the return() of a file that may run twice.
func isIncludeGuard(branch *listfile.Command) bool {
	return len(branch.Args) == 2 && branch.Args[0].Value == "TARGET"
}

// testsOf splits a branch's test at each AND, if it has nothing weaker.
func testsOf(branch call) conditions {
	var words []string
	for _, arg := range branch.Args {
		words = append(words, strings.ToUpper(arg.Value))
	}
	text := strings.Join(words, " ")
	tests := conditions{text}
	if !slices.Contains(words, "OR") && !slices.Contains(words, "(") {
		tests = strings.Split(text, " AND ")
	}
	if !branch.Is("if") {
		tests = append(tests, fmt.Sprint(branch.path, ":", branch.Line))
	}
	// What follows if(NOT TARGET x) only makes sure that x is there.
	return slices.DeleteFunc(tests, func(test string) bool { return test == "" || strings.HasPrefix(test, "NOT TARGET ") })
}

// runsInEveryBranch reports whether each branch of an if() has the same command for the same subject,
// or stops CMake, as when a library is SHARED in one and STATIC in the other.
func runsInEveryBranch(file *listfile.File, branch, c *listfile.Command) bool {
	first := branch
	for _, other := range slices.Backward(file.Commands) {
		if other.Closer == first && other.Is("if", "elseif") {
			first = other
		}
	}
	matches := func(other *listfile.Command) bool {
		return len(other.Args) > 0 && len(c.Args) > 0 && (strings.EqualFold(other.Name, c.Name) && other.Args[0].Value == c.Args[0].Value ||
			other.Is("message") && other.Args[0].Value == "FATAL_ERROR")
	}
	for each := first; each != nil && !each.Is("endif"); each = each.Closer {
		if each != branch && !slices.ContainsFunc(file.Commands, func(other *listfile.Command) bool { return other.Block == each && matches(other) }) {
			return false
		}
		if each.Is("else") {
			return true
		}
	}
	return false
}

var presentDirectory = strings.NewReplacer("${CMAKE_CURRENT_SOURCE_DIR}/", "", "${CMAKE_CURRENT_LIST_DIR}/", "")

// subdirectoryCall finds the add_subdirectory that runs a CMakeLists.txt, since stacks end at their own
// directory. It looks only above, so that following it comes to an end.
func (e *Editor) subdirectoryCall(path string) (call, bool) {
	dir, root := filepath.Dir(path), e.tree.SourceDir
	fromRoot := strings.NewReplacer("${CMAKE_SOURCE_DIR}", root, "${PROJECT_SOURCE_DIR}", root)
	for parent := dir; filepath.Base(path) == "CMakeLists.txt" && parent != root && fspath.Within(root, parent); {
		parent = filepath.Dir(parent)
		calls := e.callsIn([]string{filepath.Join(parent, "CMakeLists.txt")}, func(c *listfile.Command) bool {
			if !c.Is("add_subdirectory") || len(c.Args) == 0 {
				return false
			}
			named := fromRoot.Replace(presentDirectory.Replace(c.Args[0].Value))
			return filepath.Clean(named) == dir || filepath.Join(parent, named) == dir
		})
		if len(calls) > 0 {
			return calls[0], true
		}
	}
	return call{}, false
}
