package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

// explainAbsence says why the loader does not find a library, although a person may be able to see it,
// and how to bring it within reach of by.
func (a *auditor) explainAbsence(c *cause, s *scene, by *loader.Object, missing loader.Missing) {
	name := missing.Name
	if c.searched == nil {
		c.searched = a.placesTried(missing.Tried)
		a.explainPassedOver(c, missing)
	}
	found, m := a.providers(name, by.Module), a.memberOf(by)
	if len(found) == 0 {
		a.explainNoCopy(c, by, name)
		return
	}
	p := found[0]
	where, dir := a.displayProvider(p), path.Dir(p.path)
	switch {
	case strings.Contains(name, "/"):
		c.note("A name with a slash is opened as it stands, so " + where + " is never searched for.")
		if m != nil && slices.Contains(by.Module.Needed, name) {
			c.advise("give the library a SONAME and link again, or: " + shellCommand("patchelf", "--replace-needed", name, path.Base(name), a.fileArgument(m)))
		}
	case !p.shipped && (a.options.SelfContained || a.closed):
		c.note("It is at " + where + ", outside the artifact.")
		c.advise(a.bundleAdvice(where))
	case path.Base(p.path) != name:
		c.note(where + " has that SONAME, but the loader goes by file names.")
		c.advise("make the link: " + shellCommand("ln", "-s", path.Base(p.path), path.Join(a.hostDir(p), name)))
		if !slices.ContainsFunc(missing.Tried, func(place loader.Place) bool { return a.realPath(place.Dir) == a.realPath(dir) }) && m != nil {
			a.mend(c, m).last.add(a.entryFor(by, p))
		}
	case p.shipped && a.closed && !s.Musl() && a.configured(dir):
		c.note(fmt.Sprintf("It is at %s. ld.so.conf lists that folder, but the loader reads only ld.so.cache, which lacks it.", where))
		c.advise("run ldconfig after installing it")
	default:
		c.note("It is at " + where + ", where the loader does not look.")
		a.explainRunPath(c, s, by, p)
	}
}

func (a *auditor) hostDir(p provider) string {
	switch {
	case !p.shipped:
		return path.Dir(p.path)
	case isPacked(a.Artifact):
		return path.Clean("./" + strings.TrimPrefix(path.Dir(p.path), a.Top))
	case a.closed:
		return a.HostPath(path.Dir(p.path))
	}
	return a.display(a.realPath(path.Dir(p.path)))
}

func (a *auditor) explainPassedOver(c *cause, missing loader.Missing) {
	var seen set
	for _, place := range missing.Tried {
		file, dir := path.Join(place.Dir, path.Base(missing.Name)), a.realPath(place.Dir)
		if seen.has[dir] {
			continue
		}
		seen.add(dir)
		switch {
		case place.Skipped == loader.SkippedOutside:
			c.note("This machine has " + a.display(file) + ", which hides the fault here.")
		case place.Skipped != "":
			c.note(a.display(file) + " " + place.Skipped + ", so the loader passes over it.")
		case path.IsAbs(place.Dir) && slices.Contains(a.FS.List(place.Dir), path.Base(file)):
			c.note(a.display(file) + " is a symbolic link that leads nowhere.")
		}
	}
}

func (a *auditor) explainNoCopy(c *cause, by *loader.Object, name string) {
	var others set
	for _, other := range a.byName[stemOf(name)] {
		if m := a.byPath[a.realPath(other)]; m != nil && suits(m.shared, by.Module) && path.Base(other) != path.Base(name) {
			others.add(a.display(m.path))
		}
	}
	if len(others.names) > 0 {
		c.note("The artifact has " + prose.List(others.names, 2) + ", under another name.")
	}
	if a.options.SelfContained && len(a.options.Search) == 0 {
		c.advise("ship it; --search DIR finds it, and whatever it needs in turn")
	}
}

func (a *auditor) bundleAdvice(where string) string {
	if a.Kind != artifact.Folder || a.closed {
		return "ship " + where
	}
	words := []string{"linkgraph", "bundle", a.Name}
	for _, dir := range a.options.Search {
		words = append(words, "--search", dir)
	}
	for _, dir := range a.options.LibraryPath {
		words = append(words, "--library-path", dir)
	}
	return "copy in what is missing: " + shellCommand(words...)
}

// configured reports whether ld.so.conf lists a folder.
func (a *auditor) configured(dir string) bool {
	text := func(name string) (string, error) {
		data, err := a.FS.ReadFile(name)
		return string(data), err
	}
	return slices.ContainsFunc(ldconf.Dirs(ldconf.Reader{Text: text, List: a.FS.List}), func(listed string) bool {
		return a.realPath(listed) == a.realPath(dir)
	})
}

// explainRunPath looks for the entry that was meant to lead to a provider.
func (a *auditor) explainRunPath(c *cause, s *scene, by *loader.Object, p provider) {
	dir := a.realPath(path.Dir(p.path))
	for owner := by.Parent; owner != nil && !s.Musl(); owner = owner.Parent {
		found, place := s.Search(owner, path.Base(p.path))
		if found != "" && place.Rule == loader.RunPath {
			c.note("The RUNPATH of " + a.objectName(owner) + " leads there, but a RUNPATH serves only the file that has it.")
		} else if found != "" && place.Rule == loader.RPath {
			c.note("The RPATH of " + a.objectName(place.Owner) + " leads there, but a file with a RUNPATH inherits no RPATH.")
		}
	}
	m := a.memberOf(by)
	if m == nil {
		c.advise("put " + path.Dir(a.displayProvider(p)) + " on the run path of " + a.objectName(by) + ", or on LD_LIBRARY_PATH")
		return
	}
	wanted := a.mend(c, m)
	wanted.last.add(a.entryFor(by, p))
	entries, tag := runPathOf(m.shared)
	for _, entry := range entries {
		switch meant := unmangled(entry); {
		case meant != "" && a.realPath(expandOrigin(meant, m)) == dir:
			c.note(fmt.Sprintf("The %s has %s, which is what a shell or make left of %s.", tag, entry, meant))
			wanted.explained.add(entry)
		case meant == "" && isRelative(entry) && strings.HasSuffix(dir, path.Join("/", entry)):
			c.note(fmt.Sprintf("The %s entry %q counts from the working directory, not from the file.", tag, entry))
			wanted.explained.add(entry)
		}
	}
	for _, entry := range a.plan.lost(m) {
		if a.realPath(expandOrigin(entry, m)) == dir {
			c.note(fmt.Sprintf("Its install_rpath has %s, but its %s is %q.", entry, tag, strings.Join(entries, ":")))
			wanted.explained.add(entry)
		}
	}
	a.explainOrigin(c, s, by, m)
}

// explainOrigin covers a run path that would work from the other end of a symbolic link.
func (a *auditor) explainOrigin(c *cause, s *scene, by *loader.Object, m *member) {
	entries, _ := runPathOf(m.shared)
	if !slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(canonical(entry), "$ORIGIN") }) {
		return
	}
	if by == s.Objects[0] && m.shared.Program {
		if at := slices.IndexFunc(m.aliases, func(alias string) bool { return path.Dir(alias) != path.Dir(m.path) }); at >= 0 {
			c.note(fmt.Sprintf("%s is a symbolic link, and a program's $ORIGIN is the folder of the real file.", a.display(m.aliases[at])))
		}
	} else if a.realPath(path.Dir(by.Path)) != path.Dir(m.path) {
		c.note(fmt.Sprintf("%s is a symbolic link, and a library's $ORIGIN is the folder where it was found.", a.objectName(by)))
	}
}
