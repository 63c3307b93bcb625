package trace

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
)

// scope is a directory being configured, or the scratch project of a try_compile.
type scope struct {
	dir     int
	base    int           // global depth minus local depth
	stack   []graph.Frame // outermost first
	scratch bool
}

func (s *scope) last() string { return s.stack[len(s.stack)-1].Command }

// callStack returns a copy of the stack, innermost first.
func (s *scope) callStack() graph.Stack {
	stack := slices.Clone(s.stack)
	slices.Reverse(stack)
	for i := len(stack) - 2; i >= 0; i-- {
		// Code from cmake_language(EVAL) is in no file.
		if strings.HasSuffix(stack[i].File, ":EVAL") {
			stack[i].File, stack[i].Line = stack[i+1].File, stack[i+1].Line
		}
	}
	return stack
}

type scopes struct {
	trace *Trace
	open  []*scope
	// recorded is the scope of the previous line, if that became a Call.
	recorded *scope
	// defined holds the names of functions and macros, and bodies their first lines by file.
	defined map[string]bool
	bodies  map[string][]int
}

// enter records that a command runs at a depth, and returns its scope. globalDepth is 0 before CMake 3.24.
func (s *scopes) enter(frame graph.Frame, depth, globalDepth int) *scope {
	base := max(globalDepth-depth, 0)
	switch {
	case len(s.open) == 0 || depth == 1 && s.startsScope(frame, base, globalDepth > 0):
		s.push(frame, base)
	case globalDepth > 0:
		for len(s.open) > 1 && s.top().base > base {
			s.open = s.open[:len(s.open)-1]
		}
	default:
		s.leaveByFile(frame, depth)
	}
	top := s.top()
	top.stack = append(top.stack[:min(max(depth, 1)-1, len(top.stack))], frame)
	return top
}

func (s *scopes) top() *scope { return s.open[len(s.open)-1] }

func (s *scopes) startsScope(frame graph.Frame, base int, haveGlobal bool) bool {
	if haveGlobal && base != s.top().base {
		return base > s.top().base
	}
	return filepath.Base(frame.File) == "CMakeLists.txt" &&
		!slices.ContainsFunc(s.open, func(open *scope) bool { return open.stack[0].File == frame.File })
}

func (s *scopes) push(frame graph.Frame, base int) {
	next, parent := &scope{base: base, dir: len(s.trace.Dirs)}, -1
	if len(s.open) > 0 {
		top := s.top()
		parent, next.scratch = top.dir, top.scratch || builtin(top.last()) == "try_compile" || top.last() == "try_run"
	}
	s.trace.Dirs = append(s.trace.Dirs, Dir{Path: filepath.Dir(frame.File), Parent: parent, Start: len(s.trace.Calls)})
	s.open = append(s.open, next)
}

// includers are the built-in commands that run a file.
var includers = []string{"include", "find_package", "project", "enable_language", "cmake_language", "try_compile", "try_run"}

// define notes a function or macro.
func (s *scopes) define(name string, at graph.Frame) {
	if s.defined == nil {
		s.defined, s.bodies = map[string]bool{}, map[string][]int{}
	}
	s.defined[builtin(strings.ToLower(name))] = true
	if i, known := slices.BinarySearch(s.bodies[at.File], at.Line); !known {
		s.bodies[at.File] = slices.Insert(s.bodies[at.File], i, at.Line)
	}
}

// follows reports whether next comes later in the same function as previous, or in the same stretch of a file.
func (s *scopes) follows(next, previous graph.Frame) bool {
	a, _ := slices.BinarySearch(s.bodies[next.File], next.Line)
	b, _ := slices.BinarySearch(s.bodies[next.File], previous.Line)
	return a == b && next.Line > previous.Line
}

// leaveByFile finds the scope of a command where depths restart in each directory. It is the innermost
// one that could have called it, or that was running the same file at that depth. Several can be,
// when a function adds a subdirectory; then the line number decides.
func (s *scopes) leaveByFile(frame graph.Frame, depth int) {
	top := s.top()
	if depth < 1 || depth == len(top.stack)+1 && (s.defined[builtin(top.last())] || slices.Contains(includers, builtin(top.last()))) {
		return
	}
	best := -1
	for i, open := range slices.Backward(s.open) {
		if depth > len(open.stack) || open.stack[depth-1].File != frame.File {
			continue
		}
		if s.follows(frame, open.stack[depth-1]) {
			best = i
			break
		}
		best = max(best, i)
	}
	if best >= 0 {
		s.open = s.open[:best+1]
	}
}
