package cmakeparse

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// inferGraph builds the graph when there is no trace.
func inferGraph(t *build.Plan, model *fileapi.Codemodel) *graph.Graph {
	g := graph.New()
	for _, p := range t.Products {
		g.AddTarget(p.Target)
	}
	if model.HasEdges {
		edgesFromCodemodel(t, g, model)
	} else {
		edgesFromLinkLines(t, g)
	}
	return g
}

// edgesFromCodemodel reads the four edge lists of CMake 4.2. They cannot tell PRIVATE from PUBLIC
// for a raw item on an archive.
func edgesFromCodemodel(t *build.Plan, g *graph.Graph, model *fileapi.Codemodel) {
	nodes, raw := map[string]*graph.Target{}, trace.RawItems{}
	for _, target := range model.Targets {
		node := g.Find(target.Name)
		if target.Type != "UTILITY" && (node == nil || target.Imported) {
			node = &graph.Target{
				Name: target.Name, Type: graph.Type(target.Type), Imported: target.Imported,
				Dir: fspath.Absolute(t.SourceDir, target.Paths.Source), Defined: target.Stack(t.SourceDir, target.Backtrace),
			}
			if len(target.Artifacts) > 0 {
				node.File = fspath.Absolute(t.BuildDir, target.Artifacts[0].Path)
			}
			g.AddTarget(node)
		}
		nodes[target.ID] = node
	}
	for _, target := range model.Targets {
		seen := map[string]bool{}
		for _, item := range slices.Concat(target.LinkLibraries, target.InterfaceLinkLibraries) {
			to := nodes[item.ID]
			if item.ID == "" && !strings.HasPrefix(item.Fragment, "<") {
				to = raw.Node(g, item.Fragment)
			}
			if to == nil || nodes[target.ID] == nil || item.FromDependency != nil || seen[item.ID+item.Fragment] {
				continue
			}
			seen[item.ID+item.Fragment] = true
			edge := &graph.Edge{From: nodes[target.ID], To: to, Item: to.Name, Inferred: true, Stack: target.Stack(t.SourceDir, item.Backtrace)}
			edge.Visibility, edge.LinkOnly = listedVisibility(target, item)
			g.AddEdge(edge)
		}
	}
}

func listedVisibility(owner *fileapi.Target, item fileapi.Item) (visibility graph.Visibility, linkOnly bool) {
	in := func(list []fileapi.Item) bool {
		return slices.ContainsFunc(list, func(other fileapi.Item) bool { return other.ID == item.ID && other.Fragment == item.Fragment })
	}
	compiles, passesOn := in(owner.CompileDependencies), in(owner.InterfaceCompileDependencies)
	archive := owner.Type == string(graph.StaticLibrary) || owner.Type == string(graph.ObjectLibrary)
	linkOnly = item.ID != "" && !compiles && !passesOn
	switch {
	case !in(owner.LinkLibraries):
		return graph.Interface, linkOnly
	case passesOn || in(owner.InterfaceLinkLibraries) && (!archive || !compiles):
		return graph.Public, linkOnly
	}
	return graph.Private, linkOnly
}

// edgesFromLinkLines takes an item as PUBLIC if every consumer of the library has it too, and leaves
// out the items that such an edge explains.
func edgesFromLinkLines(t *build.Plan, g *graph.Graph) {
	lines, order := linkLineItems(t, g)
	consumers := map[*graph.Target][]*graph.Target{}
	for owner, items := range order {
		for _, item := range items {
			consumers[item] = append(consumers[item], owner)
		}
	}
	passedOn := map[*graph.Target][]*graph.Target{}
	for owner, items := range order {
		for _, item := range items {
			lacks := func(consumer *graph.Target) bool { return !lines[consumer][item] }
			if len(consumers[owner]) > 0 && !slices.ContainsFunc(consumers[owner], lacks) {
				passedOn[owner] = append(passedOn[owner], item)
			}
		}
	}
	for _, p := range t.Products {
		inherited := map[*graph.Target]bool{}
		for _, item := range order[p.Target] {
			for _, passed := range passedOn[item] {
				inherited[passed] = true
			}
		}
		for _, item := range order[p.Target] {
			edge := &graph.Edge{From: p.Target, To: item, Item: item.Name, Visibility: graph.Private, Inferred: true}
			if slices.Contains(passedOn[p.Target], item) {
				edge.Visibility = graph.Public
			}
			if !inherited[item] {
				g.AddEdge(edge)
			}
		}
	}
}

// linkLineItems returns the libraries on each target's link line, as a set and in order.
func linkLineItems(t *build.Plan, g *graph.Graph) (map[*graph.Target]map[*graph.Target]bool, map[*graph.Target][]*graph.Target) {
	byFile, raw := map[string]*graph.Target{}, trace.RawItems{}
	for _, p := range t.Products {
		byFile[p.Output] = p.Target
		if p.ImportLibrary != "" && (p.Target.Type != graph.Executable || byFile[p.ImportLibrary] == nil) {
			byFile[p.ImportLibrary] = p.Target
		}
	}
	lines, order := map[*graph.Target]map[*graph.Target]bool{}, map[*graph.Target][]*graph.Target{}
	for _, p := range t.Products {
		if p.Link == nil {
			continue
		}
		lines[p.Target] = map[*graph.Target]bool{}
		for _, arg := range p.Link.Args[1:] {
			path := fspath.Absolute(p.Link.Dir, arg)
			item := byFile[path]
			switch {
			case item != nil:
			case strings.HasPrefix(arg, "-l"):
				item = raw.Node(g, arg)
			case !strings.HasPrefix(arg, "-") && (strings.HasSuffix(arg, ".a") || strings.Contains(arg, ".so")):
				item = raw.Node(g, path)
			}
			if item != nil && item != p.Target && !lines[p.Target][item] {
				lines[p.Target][item], order[p.Target] = true, append(order[p.Target], item)
			}
		}
	}
	return lines, order
}
