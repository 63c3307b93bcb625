package page

import (
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// drawn adds a graph of CMake's targets. It has link lines only for the given products.
func (b *builder) drawn(d *drawing.Drawing, survey *linkcheck.Survey, products []*cmakeparse.Product) view {
	var v view
	made, verdicts := map[*graph.Target]*cmakeparse.Product{}, map[string]int{}
	for _, product := range products {
		made[product.Target] = product
	}
	for _, verdict := range survey.Targets {
		verdicts[verdict.Name] = b.Verdicts.add(verdict)
	}
	targets, edges, named := map[*graph.Target]int{}, map[*graph.Edge]int{}, map[string]int{}
	for _, t := range d.Targets {
		added := b.target(t, survey.Modules[t], made[t])
		added.Namesakes = named[t.Name]
		named[t.Name]++
		verdict, judged := verdicts[t.Name]
		if targets[t] = b.Targets.add(added); !judged || t.Imported || t.Type.IsRaw() {
			verdict = -1
		}
		v.Targets, v.Verdicts = append(v.Targets, targets[t]), append(v.Verdicts, verdict)
	}
	for _, e := range d.Edges {
		added := edge{
			From: targets[e.From], To: targets[e.To], Visibility: e.Visibility, Propagates: e.Propagates(),
			LinkOnly: e.LinkOnly, Inferred: e.Inferred, Conditional: e.Conditional, Stack: b.stack(e.Stack),
		}
		if crossing, known := survey.Crossings[e]; known {
			added.Symbols = b.symbolList(crossing)
		}
		edges[e] = b.Edges.add(added)
		v.Edges = append(v.Edges, edges[e])
	}
	for _, f := range d.Faults {
		v.Faults = append(v.Faults, fault{
			Finding: b.finding(f.Finding), Broken: indices(targets, f.Broken), Culprits: indices(targets, f.Culprits),
			Involved: indices(targets, f.Involved), Blamed: indices(edges, f.Edges),
		})
	}
	return v
}

func (b *builder) target(t *graph.Target, module linkcheck.Module, product *cmakeparse.Product) target {
	added := target{
		Name: t.Name, Type: t.Type, Imported: t.Imported, Aliases: slices.Sorted(slices.Values(t.Aliases)),
		Stack: b.stack(t.Defined), FromSources: module.FromSources,
	}
	if t.Imported {
		added.File = b.tree.Relative(t.File)
	}
	if t.Dir != b.tree.SourceDir {
		added.Dir = b.tree.Relative(t.Dir)
	}
	for _, p := range module.Providers {
		added.Providers = append(added.Providers, provider{p.Name, p.Status, b.symbolList(p.Symbols)})
	}
	if product != nil {
		added.Unreadable = product.Unreadable
	}
	if product != nil && product.Link != nil {
		for _, argument := range product.Link.Args {
			added.Line = append(added.Line, b.Words.add(argument))
		}
	}
	return added
}

func (b *builder) stack(frames graph.Stack) []command {
	commands := make([]command, len(frames))
	for i, frame := range frames {
		if _, known := b.commands[frame]; !known {
			b.commands[frame] = command{b.Words.add(b.tree.Relative(frame.File)), frame.Line, b.Words.add(b.listfiles.command(frame))}
		}
		commands[i] = b.commands[frame]
	}
	return commands
}

func (b *builder) symbolList(names []string) []int {
	list := make([]int, len(names))
	for i, name := range names {
		if _, known := b.symbols[name]; !known {
			b.symbols[name] = b.Words.add(linkcheck.Demangle(name))
		}
		list[i] = b.symbols[name]
	}
	return list
}

// indices leaves out what is not drawn.
func indices[T *graph.Target | *graph.Edge](index map[T]int, items []T) (found []int) {
	for _, item := range items {
		if i, drawn := index[item]; drawn {
			found = append(found, i)
		}
	}
	return found
}
