// Package crossing finds the symbols that cross each edge of the graph.
package crossing

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Index says which targets offer a symbol to whatever links them.
type Index struct {
	result *replay.Result
	built  map[string][]*graph.Target
	onDisk []diskLibrary
	// unknown holds the targets that may define more than the index says.
	unknown map[*graph.Target]bool
	symbols map[string]*usedSymbol
	offers  map[*graph.Target]offer
}

type diskLibrary struct {
	library.Library
	target *graph.Target
}

type usedSymbol struct {
	name     string // a copy, which outlives the mapped file
	definers []*graph.Target
}

// offer is a target together with all that it passes on.
type offer struct {
	targets map[*graph.Target]bool
	known   bool
}

// NewIndex indexes every target that something links.
func NewIndex(f *replay.Result) *Index {
	x := &Index{
		result: f, built: map[string][]*graph.Target{}, unknown: map[*graph.Target]bool{},
		symbols: map[string]*usedSymbol{}, offers: map[*graph.Target]offer{},
	}
	for _, target := range f.Plan.Graph.Targets() {
		switch product := f.ProductOf(target); {
		case len(f.Plan.Graph.To(target)) == 0 || target.Type == graph.InterfaceLibrary:
		case product != nil:
			x.addProduct(product)
		case target.Type == graph.RawName:
			x.addFile(target, x.search(target))
		default:
			x.addFile(target, target.File)
		}
	}
	return x
}

func (x *Index) addProduct(product *build.Product) {
	target := product.Target
	add := func(name string) {
		if known := x.built[name]; len(known) == 0 || known[len(known)-1] != target {
			x.built[name] = append(known, target)
		}
	}
	if link := x.result.LinkOf(target); link != nil {
		x.unknown[target] = link.Module.Partial
		for symbol := range link.Module.Exports() {
			add(symbol.Name)
		}
		return
	}
	units := slices.Clone(product.Units)
	// An archive also holds the objects of the object libraries that it links.
	for _, member := range product.Members {
		if object, ok := x.result.ObjectAt(x.result.Store.Canonical(member)); ok && object.Product != product {
			units = append(units, object.Unit)
		}
	}
	symbols, complete := x.symbolsOf(units)
	x.unknown[target] = !complete
	for name, defined := range symbols {
		if defined {
			add(name)
		}
	}
}

// symbolsOf maps each global name in the units' objects to whether one of them defines it.
func (x *Index) symbolsOf(units []*build.Unit) (symbols map[string]bool, complete bool) {
	symbols, complete = map[string]bool{}, true
	for _, unit := range units {
		object := x.result.Objects.Peek(unit)
		if object == nil {
			complete = false
			continue
		}
		for i := range object.Symbols {
			symbol := &object.Symbols[i]
			name := strings.TrimPrefix(symbol.Name, objfile.ImportPrefix)
			symbols[name] = symbols[name] || symbol.Kind != objfile.Undefined
		}
	}
	return symbols, complete
}

// search finds the file for an item such as m or -lz, on the path of the nearest link that has it.
func (x *Index) search(item *graph.Target) string {
	name := strings.TrimPrefix(item.Name, "-l")
	files := []string{"lib" + name + ".so", "lib" + name + ".dll.a", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	}
	for _, user := range x.result.Plan.Graph.Dependents(item, func(*graph.Edge) bool { return true }) {
		ld := x.result.LinkOf(user).Replay()
		if ld == nil {
			continue
		}
		for _, dir := range ld.SearchDirs {
			for _, file := range files {
				if path, found := x.result.Locate(filepath.Join(dir, file)); found {
					return path
				}
			}
		}
		break
	}
	return ""
}

func (x *Index) addFile(target *graph.Target, path string) {
	opened := library.Open(x.result, path, x.result.Libraries.Sysroots()...)
	x.onDisk, x.unknown[target] = append(x.onDisk, diskLibrary{opened, target}), opened.Incomplete
}

func (x *Index) lookUp(name string) *usedSymbol {
	symbol := x.symbols[name]
	if symbol == nil {
		symbol = &usedSymbol{name: strings.Clone(name), definers: slices.Clip(x.built[name])}
		for _, file := range x.onDisk {
			if file.Defines(name) {
				symbol.definers = append(symbol.definers, file.target)
			}
		}
		x.symbols[name] = symbol
	}
	return symbol
}

func (x *Index) offerOf(root *graph.Target) offer {
	if known, ok := x.offers[root]; ok {
		return known
	}
	result := offer{targets: map[*graph.Target]bool{root: true}, known: !x.unknown[root]}
	seen := map[*graph.Target]bool{root: true}
	for queue := []*graph.Target{root}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range x.result.Plan.Graph.From(queue[0]) {
			if !edge.Propagates() {
				continue
			}
			// An object library passes on what it links, but its objects go one step only.
			if edge.To.Type != graph.ObjectLibrary || edge.Objects {
				result.targets[edge.To] = true
				result.known = result.known && !x.unknown[edge.To]
			}
			if !seen[edge.To] {
				seen[edge.To] = true
				queue = append(queue, edge.To)
			}
		}
	}
	x.offers[root] = result
	return result
}

// Add records what crosses the edges that leave a product, as linkcheck.Crossings describes it.
func (x *Index) Add(crossings map[*graph.Edge][]string, product *build.Product) {
	edges := x.result.Plan.Graph.From(product.Target)
	if len(edges) == 0 || len(product.Units) == 0 {
		return
	}
	symbols, complete := x.symbolsOf(product.Units)
	byDefiner := map[*graph.Target][]string{}
	for name, defined := range symbols {
		if defined {
			continue
		}
		symbol := x.lookUp(name)
		for _, definer := range symbol.definers {
			byDefiner[definer] = append(byDefiner[definer], symbol.name)
		}
	}
	for _, edge := range edges {
		offered, used := x.offerOf(edge.To), []string{}
		for definer, names := range byDefiner {
			if offered.targets[definer] {
				used = append(used, names...)
			}
		}
		if len(used) > 0 || complete && offered.known {
			slices.Sort(used)
			crossings[edge] = slices.Compact(used)
		}
	}
}
