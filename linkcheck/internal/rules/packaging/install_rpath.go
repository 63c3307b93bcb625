package packaging

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

var missingInstallRPath = &diag.Rule{
	Name:    "missing-install-rpath",
	Command: diag.Package,
	Summary: "An installed file has no run path to a library that it needs.",
	Explanation: `Installing removes the build tree's run path, and sets only INSTALL_RPATH. A DT_RUNPATH serves just the
file that has it, so a library needs one for its own dependencies, even those in its own folder. GNU ld searches in the
same way, so the user's link may fail before the start does. A folder that ld.so.conf lists needs no run path.
It is a warning if this machine has another copy of the library that will do.`,
}

func explainRunPath(p *pass, f *consumer.Failure) *cause {
	l := p.lackingLibrary(f)
	if l == nil || l.copy == "" || len(l.needers) == 0 {
		return nil
	}
	dir := filepath.Dir(l.copy)
	return &cause{missingInstallRPath, dir, func(g group) finding.Finding { return p.describeRunPath(g, dir) }}
}

func (p *pass) describeRunPath(g group, dir string) (found finding.Finding) {
	names, needers := p.lackingIn(g)
	found = p.describeUnreached(names, needers, dir)
	found.Message = prose.List(names, 2) + " is not found"
	if taken := p.lackingLibrary(g[0]).taken; taken != nil {
		found.Message, found.Symbols = "it gets another copy of "+prose.List(names, 2), g.symbols()
		found.Notes = append(found.Notes, load.Taken(host{p}, taken)+" That lacks "+cmp.Or(listSymbols(found.Symbols), "a symbol version")+".")
	} else if len(names) > 1 {
		found.Message = prose.List(names, 2) + " are not found"
	}
	return found
}

// warnOfOtherCopies finds what starts only because this machine has another copy of one of the package's libraries.
func (p *pass) warnOfOtherCopies() {
	type warning struct {
		taken            *loader.Object
		dir              string
		names, consumers []string
		needers          []*install.File
	}
	var warnings diag.Groups[warning]
	for _, c := range p.Consumers {
		if c.Process == nil || len(c.Failures) > 0 {
			continue
		}
		for _, object := range c.Process.Objects[1:] {
			copies := host{p}.Copies(object.Name, object)
			if object.Parent == nil || len(copies) == 0 || p.At(object.Path) != nil || p.At(object.Parent.Path) == nil {
				continue
			}
			dir := filepath.Dir(copies[0].Path)
			w, _ := warnings.Get(diag.Key{Cause: dir})
			w.taken, w.dir, w.names, w.consumers = object, dir, append(w.names, object.Name), append(w.consumers, c.Name)
			w.needers = append(w.needers, p.At(object.Parent.Path))
		}
	}
	for _, w := range warnings.List {
		found := p.describeUnreached(lists.Sorted(w.names), lists.Unique(w.needers), w.dir)
		found.Targets, found.Notes = lists.Sorted(w.consumers), append(found.Notes, load.Taken(host{p}, w.taken))
		found.Message = does(found.Targets, "load") + " this machine's own " + prose.List(found.Libraries, 2) + ", and not the package's"
		p.warn(missingInstallRPath, found)
	}
}

// describeUnreached gives all but the message.
func (p *pass) describeUnreached(names []string, needers []*install.File, dir string) (found finding.Finding) {
	found.Phase, found.Libraries, found.Files = finding.Load, names, p.namesOf(needers)
	found.Notes = []string{
		does(found.Files, "need") + " " + pronoun(len(names)) + ", with no run path to " + p.display(dir) + ".",
		"The loader does not search " + dir + " by itself.",
	}
	if slices.ContainsFunc(needers, (*install.File).IsLibrary) {
		found.Notes = append(found.Notes, "A program's RUNPATH does not serve the libraries that its libraries need.")
	}
	p.pointAtFile(&found, needers[0], "")
	var changes []patch.Change
	var entries []string
	bare := true
	for _, needer := range needers {
		entry := dir
		if relative, err := filepath.Rel(filepath.Dir(needer.Path), dir); err == nil && p.Holds(dir) {
			entry = strings.TrimSuffix("$ORIGIN/"+relative, "/.")
		}
		entries = append(entries, entry)
		if module, ok := p.Binary(needer).(*objfile.Module); ok && needer.Product != nil {
			bare = bare && len(install.RunPath(module)) == 0
			changes = append(changes, p.addRunPath(needer, module, entry))
		}
	}
	entries = lists.Sorted(entries)
	title := "add " + prose.List(entries, 3) + " to the INSTALL_RPATH of " + prose.List(found.Files, 3)
	if len(changes) < len(needers) {
		advise(&found, title)
		return found
	}
	if len(needers) > 2 && bare && p.Holds(dir) && p.editor.Condition == "" {
		p.setDefaultRunPath(&found, entries)
	}
	p.change(&found, title, changes...)
	return found
}

func (p *pass) addRunPath(needer *install.File, module *objfile.Module, entry string) patch.Change {
	if filepath.IsAbs(entry) {
		// Another machine has the dependency elsewhere.
		return patch.SetProperty{Target: needer.Product.Target, Name: "INSTALL_RPATH_USE_LINK_PATH", Value: "ON"}
	}
	entries := install.RunPath(module)
	if needer.RunPath != nil {
		entries = filepath.SplitList(needer.RunPath.New)
	}
	// What INSTALL_RPATH_USE_LINK_PATH added will be added again.
	if p.project.Commands.SourceOf(needer.Product.Target, "INSTALL_RPATH_USE_LINK_PATH").Item != "" {
		entries = slices.DeleteFunc(slices.Clone(entries), filepath.IsAbs)
	}
	return patch.SetProperty{Target: needer.Product.Target, Name: "INSTALL_RPATH", Value: strings.Join(lists.Unique(append(slices.Clone(entries), entry)), ";")}
}

// setDefaultRunPath adds the fix that serves every target at once.
func (p *pass) setDefaultRunPath(found *finding.Finding, entries []string) {
	top := filepath.Join(p.Plan.SourceDir, "CMakeLists.txt")
	p.rewritePath(found, "set CMAKE_INSTALL_RPATH for the whole project", top, func(text string) string {
		file, err := listfile.Parse(top, text)
		if err != nil || strings.ContainsAny(strings.Join(entries, ""), "\"\\{") {
			return text
		}
		for _, c := range file.Commands {
			if end := strings.IndexByte(text[c.End:], '\n'); c.Is("project") && c.Block == nil && end >= 0 {
				at := c.End + end + 1
				return text[:at] + `list(APPEND CMAKE_INSTALL_RPATH "` + strings.Join(entries, `" "`) + "\")\n" + text[at:]
			}
		}
		return text
	})
}
