package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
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
		h.explainNoCopy(d, by, missing)
		return
	}
	p := found[0]
	where, dir := p.Display(h), path.Dir(p.Path)
	switch {
	case strings.Contains(name, "/"):
		d.Note("A name with a slash is opened as it stands, so " + where + " is never searched for.")
		if b != nil && slices.Contains(by.Module.Needed, name) {
			replace := load.ShellCommand("patchelf", "--replace-needed", name, path.Base(name), h.fileArgument(b))
			h.bringInReach(d, s, by, path.Base(name), p, "give the library a SONAME and link again, or", replace)
		}
	case p.Outside && (h.confined || h.closed):
		d.Note("It is at " + where + ", outside the artifact.")
		d.Advice.Add(h.bundleAdvice(where, missing))
	case path.Base(p.Path) != name:
		d.Note(where + " has that SONAME, but the loader goes by file names.")
		h.bringInReach(d, s, by, name, p, "make the link", "")
	case !p.Outside && h.closed && !s.Musl() && h.configured(dir):
		d.Note(fmt.Sprintf("It is at %s. ld.so.conf lists that folder, but the loader reads only ld.so.cache, which lacks it.", where))
		d.Advice.Add("run ldconfig after installing it")
	default:
		d.Note("It is at " + where + ", where the loader does not look.")
		h.explainRunPath(d, s, by, p)
	}
}

func (h *host) explainNoCopy(d *load.Diagnostic, by *loader.Object, missing *loader.Missing) {
	name := missing.Name
	var others diag.Set
	for _, other := range h.byName[load.Stem(name)] {
		if b := h.byPath[h.realPath(other)]; b != nil && suits(b.module, by.Module) && path.Base(other) != path.Base(name) {
			others.Add(h.display(b.path))
		}
	}
	if len(others.Names) > 0 {
		d.Note("The artifact has " + prose.List(others.Names, 2) + ", under another name.")
	}
	onMachine := slices.ContainsFunc(missing.Tried, func(place loader.Place) bool { return place.Skipped == loader.SkippedOutside })
	if onMachine && len(h.options.Search) == 0 && h.Kind == artifact.Folder && !h.closed && !strings.Contains(name, "/") {
		// A command comes before advice in words.
		words := d.Advice.Names
		d.Advice = diag.Set{}
		d.Advice.Add(append([]string{h.bundleAdvice(name, missing)}, words...)...)
	} else if h.confined && len(h.options.Search) == 0 {
		d.Advice.Add("ship it; --search DIR finds it, and whatever it needs in turn")
	}
}

// bringInReach has by find a copy under a name, after a first command that may be empty.
func (h *host) bringInReach(d *load.Diagnostic, s *loader.Process, by *loader.Object, name string, p load.Copy, title, first string) {
	dir := path.Dir(p.Path)
	if first != "" {
		h.runPaths.step(d, title, first)
	}
	if link := path.Join(dir, name); path.Base(p.Path) != name {
		if !p.Outside {
			link = h.argument(link)
		}
		h.runPaths.step(d, title, load.ShellCommand("ln", "-sf", path.Base(p.Path), link))
	}
	searched := slices.ContainsFunc(s.Explain(by, name).Tried, func(place loader.Place) bool { return h.realPath(place.Dir) == h.realPath(dir) })
	if b := h.binaryOf(by); b != nil && !searched {
		h.runPaths.edit(d, b).first.Add(h.runPaths.entryFor(by, p))
	}
}

func (h *host) bundleAdvice(where string, missing *loader.Missing) string {
	if h.Kind != artifact.Folder || h.closed && !h.options.rootIsTarget {
		return "ship " + where
	}
	top := h.treeOf(h.realPath(missing.By[0].Path))
	for by := missing.By[0]; by != nil && top == nil; by = by.Parent {
		top = h.treeOf(h.realPath(by.Path))
	}
	name := cmp.Or(top, h.Artifact).Name
	words := []string{"linkgraph", "bundle", name}
	if strings.HasPrefix(name, "-") {
		words[2] = "./" + name
	}
	for _, dir := range h.options.Search {
		words = append(words, "--search", dir)
	}
	for _, dir := range h.options.LibraryPath {
		words = append(words, "--library-path", dir)
	}
	if h.options.Target != "" {
		words = append(words, "--target", h.options.Target)
	}
	if h.optional {
		words = append(words, "--dlopen")
	}
	// A copy is of no use where the loader does not look.
	dir, _, _ := LibraryDir(name, h.options.LibraryPath)
	if len(h.options.Search) == 0 || !slices.ContainsFunc(missing.Tried, func(place loader.Place) bool {
		return path.IsAbs(place.Dir) && hostLocation(h.HostPath(place.Dir)) == hostLocation(dir)
	}) {
		words = append(words, "--relocate")
	}
	return "copy in what is missing: " + load.ShellCommand(words...)
}

func (h *host) configured(dir string) bool {
	return slices.ContainsFunc(h.configuredDirs(), func(listed string) bool { return h.realPath(listed) == h.realPath(dir) })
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
