package cmakeparse

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

const importLibraryOption = "-Wl,--out-implib,"

// readWindowsLink finds the import library in a link command. Two of MinGW's inputs are made just before the link,
// and are replaced by what they are made from: the Makefiles' archive of all objects, and the merge of several
// .def files.
func readWindowsLink(p *build.Product, read func(string) (string, error)) error {
	archived := p.Members
	if p.Members, p.Indexer = nil, nil; len(archived) == 0 && !slices.ContainsFunc(p.Link.Args, isWindowsOption) {
		return nil
	}
	var args []string
	for _, arg := range p.Link.Args {
		if path, ok := strings.CutPrefix(arg, importLibraryOption); ok {
			p.ImportLibrary = fspath.Absolute(p.Link.Dir, path)
		}
		switch isCMakes := strings.Contains("/"+arg, "/CMakeFiles/"); {
		case isCMakes && filepath.Base(arg) == "objects.a" && archived != nil:
			args, p.ArchivesObjects = append(args, archived...), true
		case isCMakes && filepath.Base(arg) == "exports.def":
			list, err := read(fspath.Absolute(p.Link.Dir, arg+".objs"))
			if err != nil {
				return fmt.Errorf("cannot read the list of its .def files: %w", err)
			}
			args = append(args, listedPaths(list)...)
		default:
			args = append(args, arg)
		}
	}
	p.Link.Args = args
	return nil
}

func isWindowsOption(arg string) bool { return strings.HasPrefix(arg, "-Wl,--major-image-version,") }
