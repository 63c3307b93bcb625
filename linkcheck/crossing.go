package linkcheck

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// Crossings returns, for each edge, the symbols that From's objects use and that To, or something To
// passes on, defines. Names are raw and sorted. An empty list means that nothing crosses. An edge has
// no entry when that cannot be said: From has no objects, or one side is not compiled or not found.
func Crossings(ctx context.Context, tree *cmakeparse.Tree) (map[*graph.Edge][]string, error) {
	store := &objfile.Store{}
	defer store.Close()
	crossings := map[*graph.Edge][]string{}
	err := objfile.Guard(func() error {
		f, err := forecast.Run(ctx, tree, store, forecast.Options{})
		if err != nil {
			return err
		}
		index := newSymbolIndex(f)
		for _, product := range tree.Products {
			if err := ctx.Err(); err != nil {
				return err
			}
			index.addCrossings(crossings, product)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return crossings, nil
}

// symbolIndex says which targets offer a symbol to whatever links them.
type symbolIndex struct {
	*forecast.Forecast
	built map[string][]*graph.Target
	// Libraries on disk can be huge, so they are asked for each name and never listed.
	onDisk []diskLibrary
	// unknown holds the targets that may define more than the index says.
	unknown map[*graph.Target]bool
	symbols map[string]*usedSymbol
	offers  map[*graph.Target]offer
}

type diskLibrary struct {
	target  *graph.Target
	defines func(name string) bool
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

func newSymbolIndex(f *forecast.Forecast) *symbolIndex {
	x := &symbolIndex{
		Forecast: f, built: map[string][]*graph.Target{}, unknown: map[*graph.Target]bool{},
		symbols: map[string]*usedSymbol{}, offers: map[*graph.Target]offer{},
	}
	for _, target := range f.Tree.Graph.Targets() {
		switch product := f.ProductOf(target); {
		case len(f.Tree.Graph.To(target)) == 0 || target.Type == graph.InterfaceLibrary:
		case product != nil:
			x.addProduct(product)
		case target.Type == graph.RawName:
			x.addFile(target, x.search(target), 0)
		default:
			x.addFile(target, target.File, 0)
		}
	}
	return x
}

func (x *symbolIndex) addProduct(product *cmakeparse.Product) {
	target := product.Target
	add := func(name string) {
		if known := x.built[name]; len(known) == 0 || known[len(known)-1] != target {
			x.built[name] = append(known, target)
		}
	}
	if link := x.LinkOf(target); link != nil {
		x.unknown[target] = link.Result.Partial
		for symbol := range link.Result.Exports() {
			add(symbol.Name)
		}
		return
	}
	units := slices.Clone(product.Units)
	// An archive also holds the objects of the object libraries that it links.
	for _, member := range product.Members {
		if object, ok := x.ObjectAt(x.Store.Canonical(member)); ok && object.Product != product {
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
func (x *symbolIndex) symbolsOf(units []*cmakeparse.Unit) (symbols map[string]bool, complete bool) {
	symbols, complete = map[string]bool{}, true
	for _, unit := range units {
		object := x.Compiled(unit)
		if object == nil {
			complete = false
			continue
		}
		for i := range object.Symbols {
			symbol := &object.Symbols[i]
			symbols[symbol.Name] = symbols[symbol.Name] || symbol.Kind != objfile.Undefined
		}
	}
	return symbols, complete
}

// search finds the file for an item such as m or -lz, on the path of the nearest link that has it.
func (x *symbolIndex) search(item *graph.Target) string {
	name := strings.TrimPrefix(item.Name, "-l")
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		files = []string{exact}
	}
	for _, user := range x.Tree.Graph.Dependents(item, func(*graph.Edge) bool { return true }) {
		replay := x.Detail(x.LinkOf(user))
		if replay == nil {
			continue
		}
		for _, dir := range replay.SearchDirs {
			for _, file := range files {
				if path, found := x.Locate(filepath.Join(dir, file)); found {
					return path
				}
			}
		}
		break
	}
	return ""
}

// maxScriptDepth ends a linker script that names itself.
const maxScriptDepth = 4

func (x *symbolIndex) addFile(target *graph.Target, path string, depth int) {
	var file objfile.File
	if located, found := x.Locate(path); found && depth < maxScriptDepth {
		if opened, err := x.Open(located); err == nil {
			file = opened
		}
	}
	switch file := file.(type) {
	case *objfile.Shared:
		x.onDisk = append(x.onDisk, diskLibrary{target, file.Defines})
	case *objfile.Archive:
		x.onDisk = append(x.onDisk, diskLibrary{target, func(name string) bool { return len(file.Definers(name)) > 0 }})
	case *objfile.Object:
		x.onDisk = append(x.onDisk, diskLibrary{target, func(name string) bool { return file.Definition(name) != nil }})
	case *objfile.Other:
		script, err := ldscript.Parse(file.Text)
		if err != nil || len(script.Lists) == 0 {
			x.unknown[target] = true
			return
		}
		for _, named := range script.Paths(filepath.Dir(path)) {
			x.addFile(target, named, depth+1)
		}
	default:
		x.unknown[target] = true
	}
}

func (x *symbolIndex) lookUp(name string) *usedSymbol {
	symbol := x.symbols[name]
	if symbol == nil {
		symbol = &usedSymbol{name: strings.Clone(name), definers: slices.Clip(x.built[name])}
		for _, library := range x.onDisk {
			if library.defines(name) {
				symbol.definers = append(symbol.definers, library.target)
			}
		}
		x.symbols[name] = symbol
	}
	return symbol
}

func (x *symbolIndex) offerOf(root *graph.Target) offer {
	if known, ok := x.offers[root]; ok {
		return known
	}
	result := offer{targets: map[*graph.Target]bool{root: true}, known: !x.unknown[root]}
	seen := map[*graph.Target]bool{root: true}
	for queue := []*graph.Target{root}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range x.Tree.Graph.From(queue[0]) {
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

func (x *symbolIndex) addCrossings(crossings map[*graph.Edge][]string, product *cmakeparse.Product) {
	edges := x.Tree.Graph.From(product.Target)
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
		offered, crossing := x.offerOf(edge.To), []string{}
		for definer, names := range byDefiner {
			if offered.targets[definer] {
				crossing = append(crossing, names...)
			}
		}
		if len(crossing) > 0 || complete && offered.known {
			slices.Sort(crossing)
			crossings[edge] = slices.Compact(crossing)
		}
	}
}
