package report

import (
	"testing"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

func TestClosureTree(t *testing.T) {
	g := graph.New()
	add := func(name string, kind graph.Type) *graph.Target {
		target := &graph.Target{Name: name, Type: kind}
		g.AddTarget(target)
		return target
	}
	app, net, gpu := add("app", graph.Executable), add("net", graph.StaticLibrary), add("gpu", graph.SharedLibrary)
	log, driver, m := add("log", graph.StaticLibrary), add("driver", graph.UnknownLibrary), add("m", graph.RawName)
	for _, e := range []*graph.Edge{
		{From: app, To: net, Visibility: graph.Private, Stack: graph.Stack{{File: "CMakeLists.txt", Line: 7}}},
		{From: app, To: gpu, Visibility: graph.Private},
		{From: app, To: driver, Visibility: graph.Interface},
		{From: net, To: log, Visibility: graph.Private},
		{From: net, To: gpu, Visibility: graph.Public, Inferred: true},
		{From: log, To: net, Visibility: graph.Public},
		{From: log, To: m, Visibility: graph.Interface, LinkOnly: true, Conditional: true},
		{From: gpu, To: driver, Visibility: graph.Private},
		{From: gpu, To: log, Visibility: graph.Private},
		{From: driver, To: m, Visibility: graph.Interface},
	} {
		g.AddEdge(e)
	}
	locate := func(stack graph.Stack) (places []finding.Location) {
		for _, frame := range stack {
			places = append(places, finding.Location{File: frame.File, Line: frame.Line})
		}
		return places
	}
	p := &printer{}
	p.closure(NewClosure(g, app, locate), linkcheck.Verdict{Stage: linkcheck.Compiled, Linker: "bfd"}, 0)
	expect(t, p.out.String(), `
app (executable, compiled, GNU ld)
├─ net  PRIVATE  CMakeLists.txt:7
│  ├─ log  PRIVATE
│  │  ├─ net  PUBLIC  (see above)
│  │  └─ m  INTERFACE LINK_ONLY (conditional)
│  └─ gpu  PUBLIC (inferred)  (see below)
├─ gpu  PRIVATE
│  ├─ driver  PRIVATE  stops here
│  └─ log  PRIVATE  stops here, but arrives by another edge
└─ driver  INTERFACE  (only for what links app)
`)
}
