package audit

import (
	"debug/pe"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/rules/load"
)

// explainAbsence says why the loader does not find a DLL, and which file to ship where.
func (p *winPass) explainAbsence(c *cause, f winFailure) {
	if f.Forwarded {
		c.Note(p.disk.name(f.By.Image) + " forwards exports to it.")
	}
	planned := p.explainPlan(c, f)
	beside := p.loader.Spellings(path.Join(path.Dir(f.By.Image.Path), dllName(f.Name)))
	switch shipped, record := p.shippedCopy(f), p.disk.recorded()[dllName(f.Name)]; {
	case record.Package != "" && len(p.loader.Spellings(record.Path)) == 0:
		p.adviseReinstall(c, p.prefix, record)
	case shipped != "":
		p.explainReach(c, f, shipped)
	case f.StandIn != nil:
		c.Note("It is at " + f.StandIn.Image.Path + ", outside the artifact.")
		p.adviseCopy(c, f, load.ShellCommand(f.StandIn.Image.Path))
		p.explainRuntime(c, f)
	case len(beside) > 0 && !p.disk.copied[f.By.Image] && !sameFolder(p.homeFor(f), beside[0]):
		p.explainReach(c, f, beside[0])
	case planned != "":
		p.adviseCopy(c, f, load.ShellCommand(planned))
	case f.in.python != nil && pythonDLL().MatchString(dllName(f.Name)):
		c.Advice.Add("link it against the Python that it is tagged for, or against python3.dll")
	default:
		for _, other := range p.disk.inside[dllName(f.Name)] {
			if m, err := p.disk.Image(other); err == nil {
				c.Note(p.display(other) + " is for " + image.CPU(m.Machine) + ".")
			}
		}
		for _, other := range p.shipped {
			if other.image.Name != "" && dllName(other.image.Name) == dllName(f.Name) && dllName(other.path) != dllName(f.Name) && !vendoredDLL().MatchString(other.path) {
				c.Note(p.display(other.path) + " was linked under that name, but the loader goes by file names.")
			}
		}
		if p.explainRuntime(c, f); len(c.Advice.Names) == 0 && !p.inEnvironment() {
			c.Advice.Add("ship " + f.Name + " in " + p.display(p.homeFor(f)) + "; --search DIR finds it, and whatever it needs in turn")
		}
	}
}

// homeFor returns the folder in which a load would find a DLL.
func (p *winPass) homeFor(f winFailure) string {
	if host := f.in.host; host != nil && f.in.python == nil && (f.Delayed || !choosesSearch(host)) {
		return path.Dir(host.Entry.Image.Path)
	}
	// A folder that the package adds serves all its extensions.
	for _, place := range f.Tried {
		if place.Rule == winloader.Added && strings.HasSuffix(place.Dir, ".libs") && len(p.FS.List(place.Dir)) > 0 {
			return place.Dir
		}
	}
	return path.Dir(f.in.file.path)
}

// adviseCopy takes the file as a word for a shell.
func (p *winPass) adviseCopy(c *cause, f winFailure, file string) {
	c.Advice.Add("ship it: cp " + file + " " + load.ShellCommand(p.folderArgument(p.homeFor(f))+"/"))
}

// folderArgument spells a folder for a command, so that it cannot pass for an option.
func (p *formatPass) folderArgument(dir string) string {
	if dir = path.Dir(p.argument(path.Join(dir, "file"))); strings.HasPrefix(dir, "-") {
		return "./" + dir
	}
	return dir
}

func (p *winPass) explainReach(c *cause, f winFailure, shipped string) {
	c.Note("It is at " + p.display(shipped) + ", where the loader does not look.")
	restricted := f.in.python != nil && !f.Delayed && !oldPython().MatchString(f.in.python.version)
	switch {
	case restricted && slices.ContainsFunc(slices.Concat(p.onPath, p.foldersOnPath(f.in.file.path)), func(place winloader.Place) bool { return sameFolder(place.Dir, shipped) }):
		c.Note("That folder is on PATH, which Python has not searched for an extension's DLLs since 3.8.")
	case f.in.python != nil && f.Delayed:
		c.Note("A delay load searches neither the extension's folder nor those given to os.add_dll_directory.")
	case sameFolder(path.Dir(f.By.Image.Path), shipped):
		c.Note("Windows searches the program's folder, and not that of the DLL which asks.")
	}
	if f.in.python != nil && f.Delayed {
		c.Advice.Add("load " + p.display(shipped) + " with ctypes.WinDLL before the first call")
		return
	}
	if restricted {
		c.Advice.Add("have the package's __init__.py call os.add_dll_directory on " + p.display(path.Dir(shipped)) + " before it imports the extension")
	}
	p.adviseCopy(c, f, load.ShellCommand(p.folderArgument(path.Dir(shipped))+"/"+path.Base(shipped)))
}

// explainPlan holds a missing DLL against Meson's install plan. It returns the file that the build made, or "".
func (p *winPass) explainPlan(c *cause, f winFailure) (built string) {
	plan := p.host.runPaths.plan
	if meant := plan.meant(&binary{path: f.By.Image.Path}); len(meant) > 0 {
		c.Note("Its install_rpath has " + strings.Join(meant, ":") + ", but Windows has no run paths.")
	}
	for _, name := range []string{f.Name, dllName(f.Name)} {
		if targets := plan[name]; len(targets) > 0 {
			c.Note("Meson builds it, and installs it as " + targets[0].Destination + ".")
			return targets[0].built
		}
	}
	return ""
}

var mingwCompilers = map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "x86_64-w64-mingw32-gcc", pe.IMAGE_FILE_MACHINE_I386: "i686-w64-mingw32-gcc"}

func (p *winPass) explainRuntime(c *cause, f winFailure) {
	runtime, name := system.RuntimeOf(f.Name), dllName(f.Name)
	if runtime == system.NoRuntime {
		return
	}
	c.Note("It is part of " + runtime.String() + ", which a clean Windows lacks.")
	if p.Kind == artifact.Wheel && runtime != system.VisualCDebug {
		c.Advice.Add("put it into the wheel with delvewheel repair")
	}
	switch runtime {
	case system.VisualC:
		c.Advice.Add("ship "+f.Name+" from Visual Studio's VC/Redist folder in "+p.display(p.homeFor(f))+", or link with /MT",
			"if your installer runs the Visual C++ Redistributable, list "+name+" in the setting host-libraries")
	case system.VisualCDebug:
		c.Advice.Add("ship a release build, since that runtime may not be passed on")
	case system.MinGW:
		if compiler := mingwCompilers[f.By.Image.Machine]; compiler != "" && f.StandIn == nil && name != "libc++.dll" && name != "libunwind.dll" {
			p.adviseCopy(c, f, `"$(`+load.ShellCommand(compiler, "-print-file-name="+name)+`)"`)
		}
		c.Advice.Add("link with -static")
	}
}

// explainNoExport looks for the same function under another decoration.
func (p *winPass) explainNoExport(c *cause, f winFailure) {
	bare := func(name string) string {
		name, _, _ = strings.Cut(strings.TrimLeft(name, "_@"), "@")
		return name
	}
	exports := f.In.Image.Exports
	if at := slices.IndexFunc(exports, func(e image.Export) bool { return bare(e.Name) != "" && bare(e.Name) == bare(f.Symbol.Name) }); at >= 0 {
		c.Note("It exports " + exports[at].Name + ", which differs in calling convention or signature.")
	} else if f.Symbol.Name == "" {
		c.Note("An ordinal may change from build to build, unless a .def file fixes it.")
	}
	c.Advice.Add("use the build of " + f.Name + " that it was linked against")
}
