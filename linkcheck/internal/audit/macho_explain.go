package audit

import (
	"errors"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/system"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

// installers gives the folders in which a Mac may have what a clean one lacks, the more particular first.
var installers = [][2]string{
	{"/opt/homebrew/", "Homebrew"}, {"/usr/local/opt/", "Homebrew"}, {"/usr/local/Cellar/", "Homebrew"}, {"/opt/local/", "MacPorts"},
	{"/opt/X11/", "XQuartz"}, {"/nix/store/", "Nix"}, {"/Applications/Xcode", "Xcode"}, {"/Library/Developer/", "Xcode"},
	{"/usr/local/", "Homebrew or another installer"}, {"/opt/", "an installer"}, {"/Library/", "an installer"}, {"/Applications/", "an installer"},
}

// installer says who fills the folder of an absolute path. If nobody does, it is one of the build machine.
func installer(name string) string {
	if at := slices.IndexFunc(installers, func(entry [2]string) bool { return strings.HasPrefix(name+"/", entry[0]) }); at >= 0 {
		return installers[at][1]
	}
	return ""
}

// explainPlaces says what is wrong with a name, or with the places that it stands for.
func (p *macPass) explainPlaces(c *cause, n macNeed) {
	_, searched := dyld.CutWord(n.Name, dyld.RPath)
	switch name := p.installed(n.Name); {
	case system.Owns(name) || name != n.Name:
	case n.elsewhere && installer(name) != "":
		c.Note("That folder is filled by " + installer(name) + ", and is not part of macOS.")
	case n.elsewhere:
		c.Note("That is a path on the machine that built it.")
	case !path.IsAbs(name) && !strings.HasPrefix(name, "@"):
		c.Note("A name with no @rpath or @loader_path counts from the working directory.")
	case searched && !slices.ContainsFunc(n.Tried, func(place dyld.Place) bool { return place.Rule == dyld.RunPath }):
		c.Note("It is linked as " + name + ", and no file on the way to it has an LC_RPATH.")
	case strings.HasPrefix(name, "@"):
		c.Note("It is linked as " + name + ".")
	}
	if len(n.in.file.images) > 1 && p.loadsForAnotherCPU(n) {
		c.Note("It is the code for " + string(n.by.CPU) + " that fails.")
	}
	for _, place := range n.Tried {
		switch file := p.installed(place.Path); {
		case errors.Is(place.Refused, errOutside):
			c.Note("This machine has " + p.display(file) + ", outside the artifact.")
		case path.IsAbs(file) && p.contains(p.realPath(path.Dir(file))) && slices.Contains(p.FS.List(path.Dir(file)), path.Base(file)):
			c.Note(p.display(file) + " is a symbolic link that leads nowhere.")
		case place.Rule == dyld.RunPath && p.mayBeInstalled(place):
			c.Note("The LC_RPATH " + place.Entry + " finds it only on a Mac where " + installer(file) + " has put it there.")
		case place.Rule == dyld.RunPath && place.Absolute && !system.Owns(file) && !p.contains(p.realPath(file)):
			c.Note("The LC_RPATH " + place.Entry + " is a folder on the machine that built it.")
		}
	}
}

func (p *macPass) loadsForAnotherCPU(n macNeed) bool {
	return slices.ContainsFunc(p.loaded, func(other *macLoad) bool { return other.file == n.in.file && other != n.in && other.faultless() })
}

// explainAbsence says how to bring a library within reach of its user.
func (p *macPass) explainAbsence(c *cause, n macNeed, copies []macCopy) {
	user := p.byFile[n.by.Path]
	switch record := p.goneFromConda(n); {
	case record.Package != "":
		p.adviseReinstall(c, p.prefix, record)
	case len(copies) > 0 && !copies[0].Outside:
		c.Note("It is at " + p.display(copies[0].Path) + ", where the loader does not look.")
		if user != nil {
			p.bringInReach(c, n, user, copies[0].Path)
		}
	case n.Weak:
	case n.dependsOnProgram():
		c.Advice.Add(nameTheHost)
	case len(copies) > 0:
		c.Note("It is at " + copies[0].Path + ", outside the artifact.")
		p.adviseShipping(c, n, user, copies[0].Path)
	default:
		p.noteOtherVersions(c, n)
		p.adviseShipping(c, n, user, dyld.Leaf(n.Name))
	}
}

// goneFromConda returns the record of a file that dyld would have found, perhaps through symbolic links.
func (p *macPass) goneFromConda(n macNeed) artifact.CondaFile {
	const mostLinks = 8
	for _, place := range n.Tried {
		file := place.Path
		for range mostLinks {
			file = path.Join(p.realPath(path.Dir(file)), path.Base(file))
			target := p.Link(file)
			if target == "" {
				break
			}
			file = path.Dir(file) + "/" + target
		}
		if at := slices.IndexFunc(p.condaFiles(), func(record artifact.CondaFile) bool { return record.Path == file }); at >= 0 && place.Refused == nil {
			return p.condaFiles()[at]
		}
	}
	return artifact.CondaFile{}
}

func (p *macPass) noteOtherVersions(c *cause, n macNeed) {
	stem, _, _ := strings.Cut(path.Base(n.Name), ".")
	var others []string
	for _, f := range p.shipped {
		if strings.HasPrefix(path.Base(f.path), stem+".") && path.Ext(f.path) == path.Ext(n.Name) && f.path != n.by.Path && path.Base(f.path) != path.Base(n.Name) {
			others = append(others, p.display(f.path))
		}
	}
	if len(others) > 0 {
		c.Note("The artifact has " + prose.List(others, 2) + ", under another name.")
	}
}

// adviseShipping names a place that dyld tries, and that is in the subject. Failing that, the name must change.
func (p *macPass) adviseShipping(c *cause, n macNeed, user *macFile, what string) {
	if len(c.Advice.Names) > 0 || user == nil {
		return
	}
	places := slices.DeleteFunc(slices.Clone(n.Tried), func(place dyld.Place) bool {
		return !path.IsAbs(place.Path) || !p.contains(p.realPath(p.installed(place.Path))) && (place.Absolute || len(p.trees) > 0)
	})
	if len(places) > 0 {
		c.Advice.Add("ship " + what + " as " + p.display(path.Clean(p.installed(places[0].Path))))
		return
	}
	if p.Kind == artifact.Wheel && !strings.HasPrefix(n.Name, "@") {
		c.Advice.Add("on the Mac that built it, copy in what it needs: " + load.ShellCommand("delocate-wheel", path.Base(p.Name)))
	}
	c.Advice.Add("ship " + what + " beside " + p.display(user.path) + ", and then: " + p.editCommand(user, "-change", n.Name, dyld.LoaderPath+"/"+dyld.Leaf(n.Name)))
}

// bringInReach has a file find a shipped copy, by a link, a run path or another name.
func (p *macPass) bringInReach(c *cause, n macNeed, user *macFile, found string) {
	for _, place := range n.Tried {
		if dir, name := path.Split(place.Path); path.IsAbs(dir) && !place.Absolute && p.realPath(dir) == p.realPath(path.Dir(found)) && name != path.Base(found) {
			p.host.runPaths.step(&c.Diagnostic, "make the link", load.ShellCommand("ln", "-sf", "--", path.Base(found), p.argument(place.Path)))
			return
		}
	}
	tail, searched := dyld.CutWord(n.Name, dyld.RPath)
	dir, fits := strings.CutSuffix(found, path.Clean("/"+tail))
	if !searched || !fits || strings.Contains(tail, "/../") {
		p.edit(c, "change the name", user, "-change", n.Name, fromLoader(user, found))
		return
	}
	wanted := fromLoader(user, dir)
	for _, entry := range p.lostEntries(user, n.by.Image) {
		if p.folderOf(n.by.Image, asRunPath(entry)) == p.realPath(dir) {
			c.Note("Its install_rpath has " + entry + ", but the file has " + describeRunPaths(n.by.Image) + ".")
			p.explained[macEntry{user, entry}] = true
		}
	}
	for _, entry := range n.by.RunPaths {
		if meant := asRunPath(entry); meant != entry && p.folderOf(n.by.Image, meant) == p.realPath(dir) {
			c.Note("The LC_RPATH has " + entry + ", which dyld does not expand.")
			p.explained[macEntry{user, entry}] = true
			p.edit(c, "set the run path", user, "-rpath", entry, wanted)
			return
		}
	}
	p.edit(c, "set the run path", user, "-add_rpath", wanted)
}

// fromLoader spells a path for a load command of a file, so that the two move together.
func fromLoader(f *macFile, to string) string { return asRunPath(fromOrigin(path.Dir(f.path), to)) }

// edit adds a run of install_name_tool to a finding's fix.
func (p *macPass) edit(c *cause, title string, f *macFile, options ...string) {
	p.host.runPaths.step(&c.Diagnostic, title, p.editCommand(f, options...))
}

// editCommand signs the file again if it was signed, since macOS kills a process for a signature that is out of date.
func (p *macPass) editCommand(f *macFile, options ...string) string {
	return p.thenSign(f, load.ShellCommand(slices.Concat([]string{"install_name_tool"}, options, []string{p.fileArgument(f.binary)})...))
}

func (p *macPass) thenSign(f *macFile, command string) string {
	for _, m := range f.file.Images {
		if m.Signed {
			return command + " && " + load.ShellCommand("codesign", "-f", "-s", "-", p.fileArgument(f.binary))
		}
	}
	return command
}
