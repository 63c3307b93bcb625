// Package winloader predicts what the loader of a clean Windows does with a file, without running it.
//
// Each import names a DLL and a symbol of that very DLL. A name is looked for among the API sets, the DLLs that are
// loaded, the KnownDLLs, and then in one list of folders. Unlike a run path, that list belongs to the load and not to
// the file that asks: a DLL's own folder is not searched for its imports unless the load began there.
package winloader

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/memo"
)

// FS is a file system that tells letter case apart. It must not change.
type FS interface {
	// List returns the names in a folder, or nothing if there is no such folder.
	List(dir string) []string
	// Image returns the same pointer for the same file. It gives fs.ErrNotExist for what is absent or no file.
	Image(path string) (*image.Image, error)
}

// Loader shares work between loads. It is not safe for concurrent use.
type Loader struct {
	FS FS
	// StandIn may offer a file for a DLL that is missing, so that the load goes on through that file's own
	// needs. The DLL is still listed as missing. StandIn may be nil.
	StandIn func(name string, by *Object) *image.Image

	folders  map[string]map[string][]string
	tables   map[*image.Image]map[image.Symbol]*image.Export
	bindings map[binding][]image.Symbol
}

// Spellings lists the files or folders that are a path on Windows. Linux can hold both Lib and lib, which
// would be one folder there.
func (l *Loader) Spellings(name string) []string {
	dir, base := path.Split(path.Clean(name))
	if base == "" || dir == "" {
		return []string{dir}
	}
	found := l.folder(dir)[strings.ToLower(base)]
	if len(found) == 0 && len(l.FS.List(name)) > 0 { // its parent can be entered, but not listed
		return []string{path.Clean(name)}
	}
	return found
}

// folder returns the paths in a folder by their names in lower case.
func (l *Loader) folder(dir string) map[string][]string {
	return memo.Get(&l.folders, path.Clean(dir), func() map[string][]string {
		entries := map[string][]string{}
		spellings := slices.Clone(l.Spellings(dir))
		if at := slices.Index(spellings, path.Clean(dir)); at > 0 {
			spellings[0], spellings[at] = spellings[at], spellings[0]
		}
		for _, spelling := range spellings {
			for _, name := range l.FS.List(spelling) {
				entries[strings.ToLower(name)] = append(entries[strings.ToLower(name)], path.Join(spelling, name))
			}
		}
		return entries
	})
}

// Export returns nil if an image lacks a symbol. Names are told apart by letter case.
func (l *Loader) Export(m *image.Image, symbol image.Symbol) *image.Export {
	return memo.Get(&l.tables, m, func() map[image.Symbol]*image.Export {
		table := make(map[image.Symbol]*image.Export, 2*len(m.Exports))
		for i, export := range m.Exports {
			table[image.Symbol{Ordinal: export.Ordinal}] = &m.Exports[i]
			if export.Name != "" {
				table[image.Symbol{Name: export.Name}] = &m.Exports[i]
			}
		}
		return table
	})[symbol]
}

type binding struct {
	wanted *image.Import
	from   *image.Image
}

// unsettled lists the symbols of an import that a DLL lacks or forwards. Many loads ask the same.
func (l *Loader) unsettled(wanted *image.Import, from *image.Image) []image.Symbol {
	return memo.Get(&l.bindings, binding{wanted, from}, func() (symbols []image.Symbol) {
		for _, symbol := range wanted.Symbols {
			if export := l.Export(from, symbol); export == nil || export.Forward != "" {
				symbols = append(symbols, symbol)
			}
		}
		return symbols
	})
}
