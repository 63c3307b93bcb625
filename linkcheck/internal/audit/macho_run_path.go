package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/macho/system"
	"linkgraph/linkcheck/internal/prose"
)

// macEntry is a run path that a file has, or that its install_rpath asks for.
type macEntry struct {
	file  *macFile
	entry string
}

// asRunPath turns ELF's $ORIGIN, or what a shell has left of it, into dyld's word for the same.
func asRunPath(entry string) string {
	if rest, ok := dyld.CutWord(canonical(cmp.Or(unmangled(entry), entry)), "$ORIGIN"); ok {
		return dyld.LoaderPath + rest
	}
	return entry
}

// folderOf says where an image's run path leads, as far as the image alone decides it.
func (p *macPass) folderOf(m *image.Image, entry string) string {
	if dir := p.installed(dyld.FromFile(m, entry)); path.IsAbs(dir) {
		return p.realPath(dir)
	}
	return path.Clean(entry)
}

// lostEntries returns the entries of install_rpath that an image lacks.
func (p *macPass) lostEntries(f *macFile, m *image.Image) []string {
	return slices.DeleteFunc(p.host.runPaths.plan.meant(f.binary), func(entry string) bool {
		return slices.ContainsFunc(m.RunPaths, func(have string) bool { return p.folderOf(m, have) == p.folderOf(m, asRunPath(entry)) })
	})
}

func describeRunPaths(m *image.Image) string {
	if len(m.RunPaths) == 0 {
		return "no LC_RPATH"
	}
	return "the LC_RPATH " + prose.List(m.RunPaths, 4)
}

func (p *macPass) reportRunPaths(f *macFile) {
	for _, m := range f.images {
		p.reportRepeats(f, m)
		for _, entry := range lists.Unique(m.RunPaths) {
			p.reportEntry(f, m, entry)
		}
		for _, entry := range p.lostEntries(f, m) {
			if p.explained[macEntry{f, entry}] {
				continue
			}
			c, isNew := p.under(installRPathLost.Rule).lostEntry(f.binary, entry, p.folderOf(m, asRunPath(entry)))
			if isNew {
				c.Note(p.display(f.path) + " has " + describeRunPaths(m) + ".")
			}
			p.edit(c, "set the run path", f, "-add_rpath", asRunPath(entry))
		}
	}
}

func (p *macPass) reportRepeats(f *macFile, m *image.Image) {
	severity, effect := finding.Warning, "may not load"
	if m.SDK >= dyld.RefusesRepeatsFrom {
		severity, effect = finding.Error, "will not load"
	}
	report := func(reason string) *cause {
		c, _ := p.under(badRunPath.Rule).cause(severity, reason)
		c.effect, c.Reason = effect, reason
		c.Files.Add(p.display(f.path))
		c.Note("dyld refuses that in a file made with SDK 26 or later, and in some releases of macOS 15 in older files too.")
		return c
	}
	again := dyld.Repeats(m.RunPaths)
	for _, entry := range lists.Unique(again) {
		// install_name_tool deletes one at a time, and refuses to be given the same one twice.
		var commands []string
		for _, other := range again {
			if other == entry {
				commands = append(commands, p.editCommand(f, "-delete_rpath", entry))
			}
		}
		p.host.runPaths.step(&report("the run path repeats "+entry).Diagnostic, "delete the repeats", strings.Join(commands, " && "))
	}
	if m.SDK < dyld.RefusedLibrariesFrom {
		return
	}
	var names []string
	for _, need := range m.Needs {
		names = append(names, need.Name)
	}
	for _, name := range dyld.Repeats(names) {
		c := report("it links " + name + " twice")
		c.Libraries.Add(name)
		c.Advice.Add("link it again, with that library named once")
	}
}

// reportEntry takes a run path that leads nowhere on a clean Mac. It matters if dyld tries it before the right one.
func (p *macPass) reportEntry(f *macFile, m *image.Image, entry string) {
	dir, fault := p.folderOf(m, entry), ""
	_, ofProgram := dyld.CutWord(dir, dyld.ExecutablePath)
	switch {
	case p.explained[macEntry{f, entry}] || ofProgram:
	case asRunPath(entry) != entry:
		fault = "which dyld does not expand"
	case !path.IsAbs(dir):
		fault = "which counts from the working directory"
	case !path.IsAbs(entry) || system.Owns(dir+"/x") || p.contains(dir) || p.prefix != "" && strings.HasPrefix(dir+"/", p.prefix+"/"):
	case installer(entry) != "":
		fault = "where " + installer(entry) + " may put other builds of its libraries"
	default:
		fault = "which is on the machine that built it"
	}
	if fault == "" {
		return
	}
	r := p.under(badRunPath.Rule)
	var c *cause
	if p.triedFirst[macEntry{f, entry}] {
		c, _ = r.cause(finding.Warning, entry)
		c.Reason = "the run path has " + entry + ", " + fault
	} else {
		c, _ = r.cause(finding.Note, "unused")
		p.unused.Add(entry)
		c.Reason = "the run path has " + prose.List(p.unused.Names, 2) + ", left from the build"
		c.Note("No library is looked for there before it is found elsewhere.")
	}
	c.Files.Add(p.display(f.path))
	if meant := asRunPath(entry); meant != entry && !slices.Contains(m.RunPaths, meant) {
		p.edit(c, "set the run path", f, "-rpath", entry, meant)
	} else {
		p.edit(c, "set the run path", f, "-delete_rpath", entry)
	}
}

// reportFragile takes a library that is found, but perhaps only here, or only in this order.
func (p *macPass) reportFragile(n macNeed) {
	user, found := p.byFile[n.by.Path], n.Found()
	for _, place := range n.Tried[:max(len(n.Tried)-1, 0)] {
		if place.Owner != nil {
			p.triedFirst[macEntry{p.byFile[place.Owner.Path], place.Entry}] = true
		}
	}
	if n.To == nil || p.byFile[n.To.Path] == nil {
		return
	}
	if found.Absolute && p.isMoved(user) && p.installed(found.Path) == found.Path {
		c := p.under(notMovable.Rule).unmovable(user.path, "it finds "+n.library+" by the path "+cmp.Or(found.Entry, n.Name))
		c.Libraries.Add(n.library)
		p.edit(c, "change the name", user, "-change", n.Name, fromLoader(user, n.To.Path))
	}
	if found.Rule == dyld.Loaded && !leadsTo(n.To, n.by) && !leadsTo(n.To.Parent, n.by) && n.To.Parent != nil {
		if own, _ := n.in.Search(n.by, n.Name); own == nil {
			c, _ := p.under(foundByAccident.Rule).accident(finding.Warning, n.To.Path, n.library, p.imageName(n.To.Parent))
			c.Files.Add(p.display(user.path))
			p.bringInReach(c, n, user, n.To.Path)
		}
	}
}

// leadsTo reports whether an object is another, or is on the way by which that was loaded.
func leadsTo(above, object *dyld.Object) bool {
	for ; object != nil; object = object.Parent {
		if object == above {
			return true
		}
	}
	return false
}
