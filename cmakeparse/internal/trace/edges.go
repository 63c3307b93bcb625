package trace

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/genex"
	"linkgraph/graph"
)

// Built is what the generated build system says of a target.
type Built struct {
	Type         graph.Type
	File         string
	LinkLanguage string
}

// Settings are the facts that generator expressions and imported locations depend on.
type Settings struct {
	// Windows is set where a shared library is linked through its import library.
	Windows          bool
	Config, Platform string
	Compilers        map[string]genex.Compiler
	Built            map[string]Built
	Imports          []Import
}

type builder struct {
	*replay
	Settings
	graph *graph.Graph
	raw   RawItems
}

// Graph replays the trace and evaluates every link property for one configuration.
func (t *Trace) Graph(settings Settings) *graph.Graph {
	b := &builder{replay: run(t, settings.Imports), Settings: settings, graph: graph.New(), raw: RawItems{}}
	for _, t := range b.targets {
		if t.Imported {
			location, importLibrary := b.forConfig(t, "IMPORTED_LOCATION"), b.forConfig(t, "IMPORTED_IMPLIB")
			if t.File = cmp.Or(location, importLibrary, t.File); b.Windows && t.Type == graph.SharedLibrary {
				t.File = cmp.Or(importLibrary, t.File)
			}
		} else if built, ok := b.Built[t.Name]; ok {
			t.Type, t.File = built.Type, built.File
		}
		b.graph.AddTarget(t.Target)
	}
	for _, t := range b.targets {
		b.addEdges(t)
	}
	return b.graph
}

// configSuffixes lists the property suffixes that an imported target tries, best first.
func (b *builder) configSuffixes(t *target) []string {
	config := strings.ToUpper(cmp.Or(b.Config, "NOCONFIG"))
	var suffixes []string
	for _, name := range genex.Split([]string{t.properties["MAP_IMPORTED_CONFIG_"+config], config}) {
		suffixes = append(suffixes, "_"+strings.ToUpper(name))
	}
	suffixes = append(suffixes, "")
	for _, name := range genex.Split([]string{t.properties["IMPORTED_CONFIGURATIONS"]}) {
		suffixes = append(suffixes, "_"+strings.ToUpper(name))
	}
	return suffixes
}

func (b *builder) forConfig(t *target, property string) string {
	for _, suffix := range b.configSuffixes(t) {
		if value := t.properties[property+suffix]; value != "" {
			return value
		}
	}
	return ""
}

func (b *builder) addEdges(t *target) {
	own, exported := t.links[ownProperty], t.links[interfaceProperty]
	if t.Imported && len(exported) == 0 {
		for _, suffix := range b.configSuffixes(t) {
			if exported = t.links["IMPORTED_LINK_INTERFACE_LIBRARIES"+suffix]; len(exported) > 0 {
				break
			}
		}
	}
	leftOver := make(map[*entry]bool, len(exported))
	for _, e := range exported {
		leftOver[e] = true
	}
	for _, e := range own {
		edge := graph.Edge{Visibility: graph.Private, Sealed: !leftOver[e]}
		if leftOver[e] && !e.private {
			edge.Visibility = graph.Public
		}
		b.addItems(t, e, edge)
	}
	for _, e := range own {
		delete(leftOver, e)
	}
	for _, e := range exported {
		// An archive's PRIVATE item stays in its interface when LINK_LIBRARIES is overwritten.
		if leftOver[e] && (!e.private || t.Type == graph.StaticLibrary || t.Type == graph.ObjectLibrary) {
			b.addItems(t, e, graph.Edge{Visibility: graph.Interface, LinkOnly: e.private})
		}
	}
	for _, e := range t.links[directProperty] {
		b.addItems(t, e, graph.Edge{Visibility: graph.Interface, Objects: true})
	}
}

func (b *builder) addItems(t *target, e *entry, model graph.Edge) {
	model.From, model.Item, model.Stack, model.Inferred = t.Target, e.written, e.call.Stack, b.trace.Rough
	add := func(item genex.Item, conditional bool) {
		edge := model
		edge.LinkOnly, edge.Objects, edge.Conditional = model.LinkOnly || item.LinkOnly, model.Objects || item.Objects, conditional
		if to := b.find(item.Text, e.scope(t)); to != nil {
			edge.To = to.Target
		} else {
			edge.To = b.raw.Node(b.graph, item.Text)
		}
		b.graph.AddEdge(&edge)
	}
	result := genex.Evaluate(e.text, b.context(t, e, t.Type))
	for _, item := range result.Items {
		add(item, result.Guessed)
	}
	if !result.AsksConsumer || model.Visibility == graph.Private {
		return
	}
	// What the owner would not get, a program that links it may.
	model.Visibility = graph.Interface
	for _, item := range genex.Evaluate(e.text, b.context(t, e, graph.Executable)).Items {
		if !slices.Contains(result.Items, item) {
			add(item, true)
		}
	}
}

// scope returns the directory whose imported targets an item can name. Only target_link_libraries
// carries its caller's along.
func (e *entry) scope(owner *target) int {
	if builtin(e.call.Stack[0].Command) == "target_link_libraries" {
		return e.call.Dir
	}
	return owner.dir
}

func (b *builder) context(owner *target, e *entry, consumer graph.Type) *genex.Context {
	language := b.Built[owner.Name].LinkLanguage
	if language == "" {
		language = "C"
		if _, ok := b.Compilers["CXX"]; ok {
			language = "CXX"
		}
	}
	return &genex.Context{
		Config: b.Config, Platform: b.Platform, Compilers: b.Compilers, LinkLanguage: language,
		TargetExists: func(name string) bool { return b.find(name, e.scope(owner)) != nil },
		Property: func(name, property string) string {
			if name == "" && property == "TYPE" {
				return string(consumer)
			}
			if name == "" {
				return owner.property(property)
			}
			return b.find(name, e.scope(owner)).property(property)
		},
	}
}

func (t *target) property(name string) string {
	switch {
	case t == nil:
		return ""
	case name == "TYPE":
		return string(t.Type)
	case name == "LOCATION":
		return t.File
	case name == "NAME":
		return t.Name
	case name == "IMPORTED" && t.Imported:
		return "TRUE"
	}
	values := []string{t.properties[name]}
	for _, e := range t.links[name] {
		if name == ownProperty || !e.private {
			values = append(values, e.text)
		}
	}
	return strings.Trim(strings.Join(values, ";"), ";")
}
