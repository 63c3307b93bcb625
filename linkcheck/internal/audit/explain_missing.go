package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

// explainAbsence says why the loader does not find a library, although a person may be able to see it,
// and how to bring it within reach of by.
func (h *host) explainAbsence(d *load.Diagnostic, s *loader.Process, by *loader.Object, missing *loader.Missing) {
	name := missing.Name
	found, b := h.providers.find(name, by.Module), h.binaryOf(by)
	if len(found) == 0 {
		h.explainNoCopy(d, by, name)
		return
	}
	p := found[0]
	where, dir := p.Display(h), path.Dir(p.Path)
	switch {
	case strings.Contains(name, "/"):
		d.Note("A name with a slash is opened as it stands, so " + where + " is never searched for.")
		if b != nil && slices.Contains(by.Module.Needed, name) {
			d.Advice.Add("give the library a SONAME and link again, or: " + load.ShellCommand("patchelf", "--replace-needed", name, path.Base(name), h.fileArgument(b)))
		}
	case p.Outside && (h.options.SelfContained || h.closed):
		d.Note("It is at " + where + ", outside the artifact.")
		d.Advice.Add(h.bundleAdvice(where))
	case path.Base(p.Path) != name:
		d.Note(where + " has that SONAME, but the loader goes by file names.")
		link := path.Join(dir, name)
		if !p.Outside {
			link = h.argument(link)
		}
		d.Advice.Add("make the link: " + load.ShellCommand("ln", "-s", path.Base(p.Path), link))
		if !slices.ContainsFunc(missing.Tried, func(place loader.Place) bool { return h.realPath(place.Dir) == h.realPath(dir) }) && b != nil {
			h.runPaths.edit(d, b).last.Add(h.runPaths.entryFor(by, p))
		}
	case !p.Outside && h.closed && !s.Musl() && h.configured(dir):
		d.Note(fmt.Sprintf("It is at %s. ld.so.conf lists that folder, but the loader reads only ld.so.cache, which lacks it.", where))
		d.Advice.Add("run ldconfig after installing it")
	default:
		d.Note("It is at " + where + ", where the loader does not look.")
		h.explainRunPath(d, s, by, p)
	}
}

func (h *host) explainNoCopy(d *load.Diagnostic, by *loader.Object, name string) {
	var others diag.Set
	for _, other := range h.byName[load.Stem(name)] {
		if b := h.byPath[h.realPath(other)]; b != nil && suits(b.module, by.Module) && path.Base(other) != path.Base(name) {
			others.Add(h.display(b.path))
		}
	}
	if len(others.Names) > 0 {
		d.Note("The artifact has " + prose.List(others.Names, 2) + ", under another name.")
	}
	if h.options.SelfContained && len(h.options.Search) == 0 {
		d.Advice.Add("ship it; --search DIR finds it, and whatever it needs in turn")
	}
}

func (h *host) bundleAdvice(where string) string {
	if h.Kind != artifact.Folder || h.closed {
		return "ship " + where
	}
	words := []string{"linkgraph", "bundle", h.Artifact.Name}
	for _, dir := range h.options.Search {
		words = append(words, "--search", dir)
	}
	for _, dir := range h.options.LibraryPath {
		words = append(words, "--library-path", dir)
	}
	return "copy in what is missing: " + load.ShellCommand(words...)
}

// configured reports whether ld.so.conf lists a folder.
func (h *host) configured(dir string) bool {
	text := func(name string) (string, error) {
		data, err := h.FS.ReadFile(name)
		return string(data), err
	}
	return slices.ContainsFunc(ldconf.Dirs(ldconf.Reader{Text: text, List: h.FS.List}), func(listed string) bool {
		return h.realPath(listed) == h.realPath(dir)
	})
}

// explainRunPath looks for the entry that was meant to lead to a provider.
func (h *host) explainRunPath(d *load.Diagnostic, s *loader.Process, by *loader.Object, p load.Copy) {
	dir := h.realPath(path.Dir(p.Path))
	for owner := by.Parent; owner != nil && !s.Musl(); owner = owner.Parent {
		found, place := s.Search(owner, path.Base(p.Path))
		if found != "" && place.Rule == loader.RunPath {
			d.Note("The RUNPATH of " + h.objectName(owner) + " leads there, but a RUNPATH serves only the file that has it.")
		} else if found != "" && place.Rule == loader.RPath {
			d.Note("The RPATH of " + h.objectName(place.Owner) + " leads there, but a file with a RUNPATH inherits no RPATH.")
		}
	}
	b := h.binaryOf(by)
	if b == nil {
		d.Advice.Add("put " + path.Dir(p.Display(h)) + " on the run path of " + h.objectName(by) + ", or on LD_LIBRARY_PATH")
		return
	}
	wanted := h.runPaths.edit(d, b)
	wanted.last.Add(h.runPaths.entryFor(by, p))
	entries, tag := runPathOf(b.module)
	for _, entry := range entries {
		switch meant := unmangled(entry); {
		case meant != "" && h.realPath(expandOrigin(meant, b)) == dir:
			d.Note(fmt.Sprintf("The %s has %s, which is what a shell or make left of %s.", tag, entry, meant))
			wanted.explained.Add(entry)
		case meant == "" && isRelative(entry) && strings.HasSuffix(dir, path.Join("/", entry)):
			d.Note(fmt.Sprintf("The %s entry %q counts from the working directory, not from the file.", tag, entry))
			wanted.explained.Add(entry)
		}
	}
	for _, entry := range h.runPaths.plan.lost(b) {
		if h.realPath(expandOrigin(entry, b)) == dir {
			d.Note(fmt.Sprintf("Its install_rpath has %s, but its %s is %q.", entry, tag, strings.Join(entries, ":")))
			wanted.explained.Add(entry)
		}
	}
	h.explainOrigin(d, s, by, b)
}

// explainOrigin covers a run path that would work from the other end of a symbolic link.
func (h *host) explainOrigin(d *load.Diagnostic, s *loader.Process, by *loader.Object, b *binary) {
	entries, _ := runPathOf(b.module)
	if !slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(canonical(entry), "$ORIGIN") }) {
		return
	}
	if by == s.Objects[0] && b.module.Program {
		if at := slices.IndexFunc(b.aliases, func(alias string) bool { return path.Dir(alias) != path.Dir(b.path) }); at >= 0 {
			d.Note(fmt.Sprintf("%s is a symbolic link, and a program's $ORIGIN is the folder of the real file.", h.display(b.aliases[at])))
		}
	} else if h.realPath(path.Dir(by.Path)) != path.Dir(b.path) {
		d.Note(fmt.Sprintf("%s is a symbolic link, and a library's $ORIGIN is the folder where it was found.", h.objectName(by)))
	}
}
