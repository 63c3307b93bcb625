package audit

import (
	"context"
	"debug/elf"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// binary is a program or shared library of the subject.
type binary struct {
	// path is real. aliases are the symbolic links that lead to it.
	path    string
	aliases []string
	module  *objfile.Module
	// named is set for a file that was asked about by itself.
	named bool
	// loaded is set once it is in a context.
	loaded   bool
	requests requests
}

// unreadable is a file that starts as an ELF file does, and could not be judged.
type unreadable struct {
	path string
	err  error
}

// inventory is what the subject holds. Once it is taken, only unreadable and the caches grow.
type inventory struct {
	*subject
	binaries   []*binary
	unreadable []unreadable
	skipped    []unopened
	byPath     map[string]*binary
	// byName holds the paths of all that could be a library, whether or not it is one.
	byName nameIndex
	// texts are the files that say how Python will load a module.
	texts  []string
	owners map[*objfile.Module]*binary
	cpu    elf.Machine
	// byFormat holds what is judged besides binaries, and formatLinks the symbolic links to such files.
	byFormat    map[*format]*formatFiles
	formatLinks []string
	// windowsNames are the files that are named as DLLs are, whatever they hold.
	windowsNames []string
	subdirs      map[*artifact.Artifact]string
}

// candidate is a file or link of the subject, with what reading it gave.
type candidate struct {
	path     string
	part     *artifact.Artifact
	link     bool
	content  artifact.Content
	real     string
	module   *objfile.Module
	err      error
	requests requests
}

func newInventory(s *subject) *inventory {
	return &inventory{subject: s, byPath: map[string]*binary{}, byName: nameIndex{}}
}

func (inv *inventory) take(ctx context.Context) error {
	var entries []candidate
	var names []string
	for _, part := range inv.parts {
		err := part.Walk(ctx, func(name string, link bool) error {
			entries, names = append(entries, candidate{path: name, part: part, link: link}), append(names, path.Base(name))
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := inv.inParallel(ctx, "reading", names, func(i int) error { return inv.read(&entries[i]) }); err != nil {
		return err
	}
	// Files come before the links to them.
	for _, links := range []bool{false, true} {
		for i := range entries {
			if e := &entries[i]; e.link == links {
				inv.enter(e)
			}
		}
	}
	slices.SortFunc(inv.binaries, func(x, y *binary) int { return strings.Compare(x.path, y.path) })
	return inv.chooseFormats()
}

func (inv *inventory) read(e *candidate) error {
	if e.content = inv.ContentOf(e.path); e.content != artifact.ELF {
		e.err = inv.readFailure(e)
		return nil
	}
	e.real = inv.realPath(e.path)
	file, err := inv.FS.Open(e.real)
	if errors.Is(err, objfile.ErrChanged) {
		return err
	}
	e.module, _ = file.(*objfile.Module)
	if (err != nil || e.module != nil && e.module.Static) && isDebugFile(inv.HostPath(e.real)) {
		e.module = nil
		return nil
	}
	e.err = err
	if e.module != nil && !e.link {
		e.requests = readRequests(e.module)
	}
	return nil
}

// readFailure keeps a file that may not be read from passing for one that is not ELF.
func (inv *inventory) readFailure(e *candidate) error {
	if e.link || !looksLikeAnyLibrary(e.path) && !isExecutable(inv.HostPath(e.path)) {
		return nil
	}
	if err := openError(inv.HostPath(e.path)); errors.Is(err, fs.ErrPermission) {
		e.real = e.path
		return err
	}
	return nil
}

func (inv *inventory) enter(e *candidate) {
	switch base := path.Base(e.path); {
	case e.module != nil || load.LooksLikeLibrary(base):
		inv.byName.add(e.path)
	case strings.HasSuffix(base, ".py") || base == "METADATA":
		inv.texts = append(inv.texts, e.path)
	case !e.link && hasExt(base, ".dll", ".pyd"):
		inv.windowsNames = append(inv.windowsNames, e.path)
	}
	named := e.part.Kind == artifact.File
	if e.content > artifact.ELF && (!e.link || named || !inv.contains(inv.realPath(e.path))) {
		inv.skipped = append(inv.skipped, unopened{path: e.path, content: e.content, part: e.part})
	}
	if e.link && formatOf(e.content) != nil {
		inv.formatLinks = append(inv.formatLinks, e.path)
	}
	// A library that a link borrows from elsewhere belongs to whoever loads it.
	borrowed := e.link && !named && !inv.contains(e.real)
	if e.err != nil && !slices.ContainsFunc(inv.unreadable, func(u unreadable) bool { return u.path == e.real }) {
		inv.unreadable = append(inv.unreadable, unreadable{e.real, e.err})
	}
	if e.module == nil || borrowed && !e.module.Program {
		return
	}
	b := inv.byPath[e.real]
	if b == nil {
		if e.link {
			e.requests = readRequests(e.module)
		}
		b = &binary{path: e.real, module: e.module, requests: e.requests}
		inv.byPath[b.path], inv.binaries = b, append(inv.binaries, b)
	}
	b.named = b.named || named
	if e.path != b.path {
		b.aliases = append(b.aliases, e.path)
	}
}

// binaryOf returns nil for an object that is not the subject's. It is not safe for concurrent use.
func (inv *inventory) binaryOf(object *loader.Object) *binary {
	return memo.Get(&inv.owners, object.Module, func() *binary { return inv.byPath[inv.realPath(object.Path)] })
}

// objectName allows for a stand-in from --search, whose path is this machine's whatever the subject.
func (inv *inventory) objectName(object *loader.Object) string {
	if object.Found.Rule == loader.StandIn && inv.binaryOf(object) == nil {
		return object.Path
	}
	return inv.display(object.Path)
}

// fileName is objectName with one spelling for each file of the subject, by whatever link it was found.
func (inv *inventory) fileName(object *loader.Object) string {
	if b := inv.binaryOf(object); b != nil {
		return inv.display(b.path)
	}
	return inv.objectName(object)
}
