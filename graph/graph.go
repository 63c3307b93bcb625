// Package graph holds a project's targets and link edges, and CMake's rules for how far an edge reaches.
// It does no I/O.
package graph

import (
	"gonum.org/v1/gonum/graph/simple"
)

// Type is CMake's TYPE of a target, or the kind of a link item that is not a target.
type Type string

// The types of targets.
const (
	Executable       Type = "EXECUTABLE"
	SharedLibrary    Type = "SHARED_LIBRARY"
	ModuleLibrary    Type = "MODULE_LIBRARY"
	StaticLibrary    Type = "STATIC_LIBRARY"
	ObjectLibrary    Type = "OBJECT_LIBRARY"
	InterfaceLibrary Type = "INTERFACE_LIBRARY"
	UnknownLibrary   Type = "UNKNOWN_LIBRARY"
)

// The kinds of link item that CMake passes on as written.
const (
	RawName Type = "NAME" // m, -lz
	RawPath Type = "PATH"
	RawFlag Type = "FLAG"
)

// IsRaw reports whether the type is that of a link item that is not a target.
func (t Type) IsRaw() bool { return t == RawName || t == RawPath || t == RawFlag }

// IsLinked reports whether the linker runs to make a target of this type.
func (t Type) IsLinked() bool { return t == Executable || t == SharedLibrary || t == ModuleLibrary }

// Visibility is the scope keyword of an edge.
type Visibility string

// The three scopes.
const (
	Private   Visibility = "PRIVATE"
	Public    Visibility = "PUBLIC"
	Interface Visibility = "INTERFACE"
)

// Frame is one command in a listfile. Line is the command's first line.
type Frame struct {
	File    string
	Line    int
	Command string // lower case
}

// Stack is a command followed by the calls that led to it, out to its directory's CMakeLists.txt.
// It is empty when the origin is unknown.
type Stack []Frame

// Target is a node: a target of the project, an imported one, or a raw link item.
type Target struct {
	Name     string
	Type     Type
	Imported bool
	Aliases  []string
	File     string // the file it makes or stands for; empty if none or unknown
	Dir      string // the source directory that defines it
	Defined  Stack
	// PlainSignature is set when target_link_libraries was called on it without a keyword.
	// CMake then rejects calls with one.
	PlainSignature bool

	id int64
}

// Edge says that From links To.
type Edge struct {
	From, To   *Target
	Item       string // as written, after variables but before generator expressions
	Visibility Visibility
	LinkOnly   bool
	// Objects is set when To's object files travel with the edge: $<TARGET_OBJECTS:...> and
	// INTERFACE_LINK_LIBRARIES_DIRECT.
	Objects bool
	// Sealed marks a PRIVATE edge of an archive whose link interface was overwritten later.
	Sealed bool
	// Conditional marks an edge that only some consumers get, or whose condition was not evaluated.
	Conditional bool
	// Inferred marks an edge that was not read from a full trace. Its visibility may be wrong.
	Inferred bool
	Stack    Stack
}

// Own reports whether To is on From's own link line.
func (e *Edge) Own() bool { return e.Visibility != Interface }

// Propagates reports whether whatever links From gets To as well. Archives and object libraries are
// not linked, so even their PRIVATE edges pass on.
func (e *Edge) Propagates() bool {
	if e.Visibility != Private {
		return true
	}
	return !e.Sealed && (e.From.Type == StaticLibrary || e.From.Type == ObjectLibrary)
}

// Graph is a set of targets and edges. It is safe for concurrent use once built.
type Graph struct {
	targets []*Target
	edges   []*Edge
	out, in [][]*Edge
	byName  map[string]*Target
}

// New returns an empty graph.
func New() *Graph { return &Graph{byName: map[string]*Target{}} }

// AddTarget adds a node. Two directories may import the same name; Find returns the first.
func (g *Graph) AddTarget(t *Target) {
	t.id = int64(len(g.targets))
	g.targets = append(g.targets, t)
	g.out, g.in = append(g.out, nil), append(g.in, nil)
	for _, name := range append([]string{t.Name}, t.Aliases...) {
		if old := g.byName[name]; old == nil || old.Type.IsRaw() || old.Imported && !t.Imported && !t.Type.IsRaw() {
			g.byName[name] = t
		}
	}
}

// AddEdge adds an edge between two nodes of the graph.
func (g *Graph) AddEdge(e *Edge) {
	g.edges = append(g.edges, e)
	g.out[e.From.id] = append(g.out[e.From.id], e)
	g.in[e.To.id] = append(g.in[e.To.id], e)
}

// Targets returns every node in the order added.
func (g *Graph) Targets() []*Target { return g.targets }

// Edges returns every edge in the order added.
func (g *Graph) Edges() []*Edge { return g.edges }

// From returns the edges that leave t, in the order written.
func (g *Graph) From(t *Target) []*Edge { return g.out[t.id] }

// To returns the edges that arrive at t.
func (g *Graph) To(t *Target) []*Edge { return g.in[t.id] }

// Find returns the node with this name or alias, or nil.
func (g *Graph) Find(name string) *Target { return g.byName[name] }

// directed returns the graph in gonum's form, which allows no edge from a node to itself.
func (g *Graph) directed() *simple.DirectedGraph {
	directed := simple.NewDirectedGraph()
	for _, e := range g.edges {
		if e.From != e.To {
			directed.SetEdge(simple.Edge{F: simple.Node(e.From.id), T: simple.Node(e.To.id)})
		}
	}
	return directed
}
