// Package patch locates CMake commands and turns abstract changes into the edits an author would make.
//
// An edit keeps every byte it has no reason to touch, and affects one target only. So a function's
// body, a loop over targets and code that is not the project's own are never changed: a new command
// goes after the line that ran them.
package patch

import (
	"path/filepath"
	"strings"
	"sync"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// Editor reads the listfiles of one tree and never writes. It is safe for concurrent use.
type Editor struct {
	// Condition, unless empty, is the test of an if() that every edit goes under. Set it before the first use.
	Condition string

	tree *build.Plan
	read func(path string) (string, error)
	// stacks are those of every definition, edge and call in the tree.
	stacks func() []graph.Stack
	// byWord holds the project's commands by the last part of each argument.
	byWord       func() map[string][]call
	byDefinition func() map[graph.Frame][]*graph.Target
	owned        memo.Table[string, bool]

	mu         sync.Mutex
	sources    map[string]*source
	conditions map[string]conditions // by stack
}

type source struct {
	text   func() (string, error)
	parsed func() (*listfile.File, error)
}

// NewEditor returns an editor that reads and parses each listfile at most once, when first needed.
func NewEditor(tree *build.Plan, read func(path string) (string, error)) *Editor {
	e := &Editor{
		tree: tree, read: read, sources: map[string]*source{}, conditions: map[string]conditions{},
		stacks: sync.OnceValue(func() []graph.Stack { return allStacks(tree) }),
	}
	e.byWord, e.byDefinition = sync.OnceValue(e.indexWords), sync.OnceValue(e.indexDefinitions)
	return e
}

func allStacks(tree *build.Plan) []graph.Stack {
	var stacks []graph.Stack
	if tree.Graph != nil {
		for _, target := range tree.Graph.Targets() {
			stacks = append(stacks, target.Defined)
		}
		for _, edge := range tree.Graph.Edges() {
			stacks = append(stacks, edge.Stack)
		}
	}
	for _, call := range tree.Calls {
		stacks = append(stacks, call.Stack)
	}
	return stacks
}

func (e *Editor) source(path string) *source {
	path = filepath.Clean(path)
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.sources[path]; s != nil {
		return s
	}
	s := &source{text: sync.OnceValues(func() (string, error) { return e.read(path) })}
	s.parsed = sync.OnceValues(func() (*listfile.File, error) {
		text, err := s.text()
		if err != nil {
			return nil, err
		}
		return listfile.Parse(path, text)
	})
	e.sources[path] = s
	return s
}

// Text returns one of the project's files.
func (e *Editor) Text(path string) (string, error) { return e.source(path).text() }

// Written returns the arguments of a frame's command as its file has them, and those of the if() around it.
func (e *Editor) Written(frame graph.Frame) (args, condition []string) {
	c, ok := e.callAt(frame)
	if !ok {
		return nil, nil
	}
	for _, arg := range c.Args {
		args = append(args, c.text[arg.Start:arg.End])
	}
	if branch := enclosingBranch(c.Command); branch != nil && branch.Is("if") {
		for _, arg := range branch.Args {
			condition = append(condition, arg.Value)
		}
	}
	return args, condition
}

// call is a command with the file that holds it.
type call struct {
	*listfile.Command
	path, text string
}

func (c call) frame() graph.Frame {
	return graph.Frame{File: c.path, Line: c.Line, Command: strings.ToLower(c.Name)}
}

// callAt fails if the file is unreadable, or has changed so that another command is on the line.
func (e *Editor) callAt(frame graph.Frame) (call, bool) {
	file, err := e.source(frame.File).parsed()
	if err != nil {
		return call{}, false
	}
	command := file.At(frame.Line)
	if command == nil || frame.Command != "" && !command.Is(frame.Command) {
		return call{}, false
	}
	return call{command, filepath.Clean(frame.File), file.Text}, true
}

// Owns reports whether a file is the project's own, and not generated, fetched or installed.
func (e *Editor) Owns(path string) bool {
	return e.owned.Get(path, func() bool { return e.isInProject(path) })
}

func (e *Editor) isInProject(path string) bool {
	path = filepath.Clean(path)
	rest, ok := fspath.Below(e.tree.SourceDir, path)
	if !ok || strings.Contains("/"+rest, "/_deps/") || strings.Contains("/"+rest, "/CMakeFiles/") {
		return false
	}
	for _, dir := range []string{e.tree.BuildDir, e.tree.Cache["FETCHCONTENT_BASE_DIR"], e.tree.Cache["CPM_SOURCE_CACHE"]} {
		// An in-source build holds the whole project, so being inside it says nothing.
		if dir = filepath.Clean(dir); fspath.Within(dir, path) && !fspath.Within(dir, e.tree.SourceDir) {
			return false
		}
	}
	target, err := filepath.EvalSymlinks(path)
	return err != nil || fspath.Within(fspath.Resolved(e.tree.SourceDir), target)
}

func (e *Editor) edgesFrom(target *graph.Target) []*graph.Edge {
	if e.tree.Graph == nil {
		return nil
	}
	return e.tree.Graph.From(target)
}
