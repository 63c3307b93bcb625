package trace

import (
	"path/filepath"
	"slices"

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

type scopes struct {
	trace *Trace
	open  []*scope
	// recorded is the scope of the previous line, if that became a Call.
	recorded *scope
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
		parent, next.scratch = top.dir, top.scratch || top.last() == "try_compile" || top.last() == "try_run"
	}
	s.trace.Dirs = append(s.trace.Dirs, Dir{Path: filepath.Dir(frame.File), Parent: parent, Start: len(s.trace.Calls)})
	s.open = append(s.open, next)
}

// leafCommands never run further commands. It is enough to know those that commonly end a directory.
var leafCommands = append([]string{"set", "if", "endif", "message", "list", "target_include_directories",
	"target_sources", "target_compile_features", "add_test", "add_dependencies", "return"}, linkCommands...)

// leaveByFile finds the scope of a command where depths restart in each directory: it is the
// innermost one that was running the same file at that depth, or that could have called it.
func (s *scopes) leaveByFile(frame graph.Frame, depth int) {
	for i := len(s.open) - 1; i >= 0; i-- {
		stack := s.open[i].stack
		continues := depth >= 1 && depth <= len(stack) && stack[depth-1].File == frame.File
		called := i == len(s.open)-1 && depth == len(stack)+1 && !slices.Contains(leafCommands, s.open[i].last())
		if continues || called {
			s.open = s.open[:i+1]
			return
		}
	}
}
