package page

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// A load closure is drawn as a graph of targets is. These stand for CMake's types and visibilities.
const (
	rootFile, foundFile, missingFile graph.Type       = "ROOT", "FILE", "MISSING"
	needed, opened                   graph.Visibility = "NEEDED", "DLOPEN"
)

// placed is a finding, with the libraries that it is about.
type placed struct {
	index     int
	libraries []string
}

// place lists, for each consumer or file, the findings that name it.
func (b *builder) place(findings []finding.Finding) map[string][]placed {
	byName := map[string][]placed{}
	for _, found := range findings {
		names := found.Files
		if b.Kind == "package" && len(found.Targets) > 0 {
			names = found.Targets
		}
		index := b.finding(found)
		for _, name := range names {
			byName[name] = append(byName[name], placed{index, found.Libraries})
		}
	}
	return byName
}

// closure adds the graph of what one file loads.
func (b *builder) closure(root linkcheck.Loaded, findings map[string][]placed) view {
	type need struct {
		index    int
		from, to int
		file     linkcheck.Loaded
	}
	var v view
	var needs []need
	files, named := map[string]int{}, map[string]int{}
	add := func(key string, added target) int {
		if _, known := files[key]; !known {
			added.Namesakes = named[added.Name]
			named[added.Name]++
			files[key] = b.Targets.add(added)
			v.Targets, v.Verdicts = append(v.Targets, files[key]), append(v.Verdicts, -1)
		}
		return files[key]
	}
	var walk func(from int, file linkcheck.Loaded)
	walk = func(from int, file linkcheck.Loaded) {
		for _, next := range file.Needs {
			added, link := target{Name: next.Name, Type: missingFile}, edge{From: from, Visibility: needed, Propagates: true, Reason: next.Reason}
			if next.Path != "" {
				added.Type, added.File, added.Dir = foundFile, next.Path, path.Dir(next.Path)
			}
			if link.To = add(cmp.Or(next.Path, next.Name), added); next.Dlopen {
				link.Visibility = opened
			}
			needs = append(needs, need{b.Edges.add(link), from, link.To, next})
			v.Edges = append(v.Edges, needs[len(needs)-1].index)
			walk(link.To, next)
		}
	}
	top := add(root.Name, target{Name: root.Name, Type: rootFile})
	files[cmp.Or(root.Path, root.Name)] = top
	walk(top, root)

	seen := map[int]bool{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for _, found := range findings[name] {
			if seen[found.index] {
				continue
			}
			seen[found.index] = true
			f := fault{Finding: found.index, Broken: []int{files[name]}}
			if slices.ContainsFunc(findings[root.Name], func(other placed) bool { return other.index == found.index }) {
				f.Broken = []int{top}
			}
			for _, n := range needs {
				if slices.Contains(found.libraries, n.file.Name) || slices.Contains(found.libraries, n.file.Path) {
					f.Blamed, f.Culprits = append(f.Blamed, n.index), append(f.Culprits, n.from)
				}
			}
			v.Faults = append(v.Faults, f)
		}
	}
	slices.SortFunc(v.Faults, func(a, b fault) int { return a.Finding - b.Finding })
	return v
}
