package audit

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// member is a program or shared library of the subject.
type member struct {
	// path is real. aliases are the symbolic links that lead to it.
	path    string
	aliases []string
	shared  *objfile.Module
	// named is set for a file that was asked about by itself.
	named bool
	// loaded is set once it is in a scene.
	loaded   bool
	requests requests
	// late is read on first need.
	late *lateLoading
}

// unreadable is a file that starts as an ELF file does, and could not be judged.
type unreadable struct {
	path string
	err  error
}

// inventory is what the subject holds. It does not change once taken, apart from the cache in owners.
type inventory struct {
	members    []*member
	unreadable []unreadable
	byPath     map[string]*member
	// byName holds the paths of all that could be a library, whether or not it is one.
	byName shelf
	// texts are the files that say how Python will load a module.
	texts  []string
	owners map[*objfile.Module]*member
}

// candidate is a file or link of the subject, with what reading it gave.
type candidate struct {
	path     string
	part     *artifact.Artifact
	link     bool
	real     string
	shared   *objfile.Module
	err      error
	requests requests
}

func (a *auditor) takeInventory(ctx context.Context) error {
	a.inventory = inventory{byPath: map[string]*member{}, byName: shelf{}}
	var entries []candidate
	var names []string
	for _, part := range a.parts {
		err := part.Walk(ctx, func(name string, link bool) error {
			entries, names = append(entries, candidate{path: name, part: part, link: link}), append(names, path.Base(name))
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := a.inParallel(ctx, "reading", names, func(i int) error { return a.read(&entries[i]) }); err != nil {
		return err
	}
	// Files come before the links to them.
	for _, links := range []bool{false, true} {
		for i := range entries {
			if e := &entries[i]; e.link == links {
				a.enter(e)
			}
		}
	}
	slices.SortFunc(a.members, func(x, y *member) int { return strings.Compare(x.path, y.path) })
	return nil
}

func (a *auditor) read(e *candidate) error {
	if e.part.Kind != artifact.File && !a.IsELF(e.path) {
		e.err = a.readFailure(e)
		return nil
	}
	e.real = a.realPath(e.path)
	file, err := a.FS.Open(e.real)
	if errors.Is(err, objfile.ErrChanged) {
		return err
	}
	e.shared, _ = file.(*objfile.Module)
	if (err != nil || e.shared != nil && e.shared.Static) && isDebugFile(a.HostPath(e.real)) {
		e.shared = nil
		return nil
	}
	if e.err = err; e.shared != nil && !e.link {
		e.requests = readRequests(e.shared)
	}
	return nil
}

// readFailure keeps a file that may not be read from passing for one that is not ELF.
func (a *auditor) readFailure(e *candidate) error {
	if e.link || !looksLikeLibrary(e.path) && !isExecutable(a.HostPath(e.path)) {
		return nil
	}
	if err := openError(a.HostPath(e.path)); errors.Is(err, fs.ErrPermission) {
		e.real = e.path
		return err
	}
	return nil
}

func (a *auditor) enter(e *candidate) {
	switch base := path.Base(e.path); {
	case e.shared != nil || looksLikeLibrary(base):
		a.byName.add(e.path)
	case strings.HasSuffix(base, ".py") || base == "METADATA":
		a.texts = append(a.texts, e.path)
	}
	named := e.part.Kind == artifact.File
	// A library that a link borrows from elsewhere belongs to whoever loads it.
	borrowed := e.link && !named && !a.contains(e.real)
	if e.err != nil && !slices.ContainsFunc(a.unreadable, func(u unreadable) bool { return u.path == e.real }) {
		a.unreadable = append(a.unreadable, unreadable{e.real, e.err})
	}
	if e.shared == nil || borrowed && !e.shared.Program {
		return
	}
	m := a.byPath[e.real]
	if m == nil {
		if e.link {
			e.requests = readRequests(e.shared)
		}
		m = &member{path: e.real, shared: e.shared, requests: e.requests}
		a.byPath[m.path], a.members = m, append(a.members, m)
	}
	if m.named = m.named || named; e.path != m.path {
		m.aliases = append(m.aliases, e.path)
	}
}

// memberOf returns nil for an object that is not the subject's. It is not safe for concurrent use.
func (a *auditor) memberOf(object *loader.Object) *member {
	return memo.Get(&a.owners, object.Module, func() *member { return a.byPath[a.realPath(object.Path)] })
}
