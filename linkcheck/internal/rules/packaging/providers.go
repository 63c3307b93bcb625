package packaging

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// provider is a library that defines a symbol which a consumer lacks.
type provider struct {
	path string
	// file is nil unless it is installed, and target unless the project names it.
	file   *install.File
	target *graph.Target
}

// runtimes are tried before the rest of the linker's folders, where other libraries may have copies of their symbols.
var runtimes = []string{"m", "stdc++", "pthread", "dl", "rt", "atomic", "gomp", "z"}

// providerOf returns nil if no library is known to define the symbol.
func (p *pass) providerOf(f *consumer.Failure) *provider {
	if f.User.Input == nil {
		return nil
	}
	return memo.Get(&p.providers, [2]string{f.User.Input.Path, f.Symbol}, func() *provider {
		for _, path := range memo.Get(&p.likely, f.User.Input.Path, func() []string { return p.candidates(f) }) {
			if !p.offers(path, f.Symbol) || p.At(path) == p.At(f.User.Input.Path) && p.At(path) != nil {
				continue
			}
			found := &provider{path: path, file: p.At(path)}
			if p.Build == nil {
				return found
			}
			if found.target = p.Build.TargetAt(path); found.file != nil && found.file.Product != nil {
				found.target = found.file.Product.Target
			} else if found.target == nil {
				found.target = p.Build.Libraries.RawItem(library.LinkName(path))
			} else if file := p.installed(found.target); file != nil {
				found.path, found.file = file.Path, file
			}
			return found
		}
		return nil
	})
}

func (p *pass) offers(path, symbol string) bool {
	return memo.Get(&p.opened, path, func() library.Library { return library.Open(p.Tree, path) }).Defines(symbol)
}

// candidates puts the likeliest first: what the project links, what is on the line, the package, the system.
func (p *pass) candidates(f *consumer.Failure) (paths []string) {
	if user := p.At(f.User.Input.Path); user != nil && user.Product != nil {
		paths = p.linkedBy(user.Product.Target)
	}
	for _, in := range f.Consumer.Link.Inputs {
		paths = append(paths, in.Path)
	}
	dirs := f.Consumer.Link.SearchDirs
	for _, name := range runtimes {
		for _, dir := range dirs {
			paths = append(paths, filepath.Join(dir, "lib"+name+".so"))
		}
	}
	if p.Build != nil {
		paths = append(paths, lists.Distinct(p.Plan.Graph.Targets(), libraryOf)...)
	}
	for _, dir := range append([]string{filepath.Dir(f.User.Input.Path)}, dirs...) {
		paths = append(paths, p.librariesIn(dir)...)
	}
	return lists.Unique(paths)
}

func libraryOf(target *graph.Target) string {
	if target.Type == graph.Executable || target.Type == graph.ModuleLibrary {
		return ""
	}
	return target.File
}

// linkedBy lists the files that a target's edges lead to, nearest first.
func (p *pass) linkedBy(from *graph.Target) (paths []string) {
	reached := []*graph.Target{from}
	for i := 0; i < len(reached); i++ {
		for _, edge := range p.Plan.Graph.From(reached[i]) {
			if !slices.Contains(reached, edge.To) {
				reached, paths = append(reached, edge.To), append(paths, libraryOf(edge.To))
			}
		}
	}
	return paths
}

// librariesIn lists what -l could find in a folder, shared libraries first.
func (p *pass) librariesIn(dir string) []string {
	return memo.Get(&p.listed, dir, func() (paths []string) {
		names := p.List(dir)
		for _, suffix := range []string{".so", ".a"} {
			for _, name := range names {
				if strings.HasPrefix(name, "lib") && strings.HasSuffix(name, suffix) {
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		return paths
	})
}
