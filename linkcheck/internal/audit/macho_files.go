package audit

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

var (
	errOutside = errors.New(loader.SkippedOutside)
	// condaPlaceholder is the long prefix that a package is built in, and that conda replaces as it installs it.
	condaPlaceholder = memo.Regexp(`^/.*_placehold[^/]*`)
)

// open is the file system of a Mac that has the subject. This machine's other files are there only
// for a path that counts from a file, and only if the subject is not to be moved.
func (p *macPass) open(name string, absolute bool) (*image.File, error) {
	resolved, ok := p.RealPathInAnyCase(p.installed(name))
	if !ok {
		return nil, nil
	}
	file, err := p.readFile(resolved)
	inside := p.contains(resolved) || p.ofHost[resolved] || p.ofHost == nil && p.hostFile != "" || p.prefix != "" && fspath.Within(p.prefix, resolved) && !p.options.SelfContained
	switch {
	case inside || !absolute && !p.options.SelfContained:
		return file, withoutPath(err)
	case err == nil:
		return nil, errOutside
	}
	return nil, nil
}

// installed puts a conda package's own place for the prefix that it was built in.
func (p *macPass) installed(name string) string {
	if p.Kind != artifact.Conda {
		return name
	}
	return condaPlaceholder().ReplaceAllLiteralString(name, p.Top)
}

// withoutPath leaves what can follow a file's name in a sentence.
func withoutPath(err error) error {
	if damaged, ok := errors.AsType[*objfile.DamagedError](err); ok {
		return errors.New("is damaged: " + damaged.Cause)
	} else if other, ok := errors.AsType[*objfile.FormatError](err); ok {
		return errors.New(other.Cause)
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return errors.New("cannot be read: " + failed.Err.Error())
	}
	return err
}

// macCopy is a library that could answer to a name. Its Path may be a symbolic link.
type macCopy struct {
	load.Copy
	image *image.Image
}

// copies lists those that are shipped or under --search, with the ones that serve most of an image's imports first.
func (p *macPass) copies(name string, by *image.Image) (found []macCopy) {
	offer := func(candidate string, outside bool, file *image.File) {
		if m, _ := dyld.LibraryIn(file, by.CPU); m != nil && m != by {
			found = append(found, macCopy{load.Copy{Path: candidate, Outside: outside}, m})
		}
	}
	for _, candidate := range p.byLeaf[path.Base(name)] {
		offer(candidate, false, p.byFile[p.realPath(candidate)].file)
	}
	for _, candidate := range p.loads.providers.search.names()[load.Stem(name)] {
		if file, err := p.readSearched(candidate); err == nil && path.Base(candidate) == path.Base(name) {
			offer(candidate, true, file)
		}
	}
	rank := func(c macCopy) (served int) {
		for _, symbol := range importsNamed(by, name) {
			if _, exported := c.image.Exports[symbol]; exported {
				served += 2
			}
		}
		if strings.HasSuffix(c.Path, "/"+dyld.Leaf(name)) {
			served++
		}
		return served
	}
	slices.SortStableFunc(found, func(x, y macCopy) int { return rank(y) - rank(x) })
	return found
}

// readSearched takes a path of this machine, whatever the subject's file system is.
func (p *macPass) readSearched(name string) (*image.File, error) {
	return p.read.Get("--search "+name, func() (*image.File, error) {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return nil, fs.ErrInvalid
		}
		data, err := p.loads.providers.search.store.Bytes(name)
		if err != nil {
			return nil, err
		}
		return image.Read(name, data)
	})
}

func (p *macPass) standIn(name string, by *dyld.Object) *image.Image {
	if found := p.copies(name, by.Image); len(found) > 0 && !p.options.HostLibraries.Matches(path.Base(name)) {
		return found[0].image
	}
	return nil
}

// importsNamed lists the symbols that an image takes from the library that it links under a name.
func importsNamed(by *image.Image, library string) (symbols []string) {
	for _, imported := range by.Imports {
		if imported.From > 0 && by.Needs[imported.From-1].Name == library {
			symbols = append(symbols, imported.Name)
		}
	}
	return symbols
}
