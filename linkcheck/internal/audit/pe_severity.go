package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// winFailure is a fault in one load.
type winFailure struct {
	winloader.Failure
	in *winLoad
}

// delvewheel gives what it vendors a name that no other package can have.
var vendoredDLL = memo.Regexp(`-[0-9a-f]{32}\.dll$`)

// leftToMachine reports whether a DLL comes with a driver, or is in the setting host-libraries.
func (p *winPass) leftToMachine(name string) bool {
	return system.RuntimeOf(name) == system.Driver || slices.ContainsFunc(p.options.HostLibraries, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), dllName(name))
		return matched
	})
}

// shippedCopy returns the path of the subject's copy of a DLL that is not found, or "".
func (p *winPass) shippedCopy(f winFailure) string {
	if f.StandIn == nil || p.disk.copied[f.StandIn.Image] {
		return ""
	}
	return f.StandIn.Image.Path
}

// isUnused reports whether nothing is known to load a file: a plugin with no host, or an extension that is neither in a
// package nor in its Python's own folders.
func (p *winPass) isUnused(s *winLoad) bool {
	switch {
	case s.isProgram() || s.file.named || p.namedHost != nil:
		return false
	case s.host == nil:
		return s.python == nil
	}
	home := path.Dir(s.host.Entry.Image.Path)
	return !p.isPythonPackage(s.file.path) && !slices.ContainsFunc([]string{"", "/DLLs", "/Lib"}, func(dir string) bool { return sameFolder(home+dir, s.file.path) })
}

// severity says how sure it is that a failure breaks a load, and sometimes why it is not.
func (p *winPass) severity(f winFailure) (_ finding.Severity, doubt string) {
	s := f.in
	absent := f.Kind == winloader.NotFound && p.shippedCopy(f) == ""
	unused := f.Delayed || p.isUnused(s)
	switch {
	case absent && !p.options.SelfContained && len(p.Requires) > 0:
		return finding.Warning, requiredPackage
	case absent && unused && p.neverInstalled(f.Name) && !p.options.SelfContained:
		return finding.Note, "No package in the environment has it, and nothing there is known to need it."
	case f.Delayed && f.Forwarded && f.Kind == winloader.NoExport && f.By == s.Entry:
		return finding.Note, "It forwards exports there, which nothing here asks for."
	case f.Delayed && absent && system.RuntimeOf(f.By.Image.Name) == system.VisualC:
		return finding.Note, "The C++ library loads it only for code that uses it."
	case f.Delayed && f.Forwarded:
		return finding.Warning, "That fails only when the export is asked for."
	case f.Delayed:
		return finding.Warning, "A delay load fails only at the first call into the DLL."
	case f.Kind == winloader.NoExport && (f.In.Found.Rule == winloader.StandIn || f.By.Found.Rule == winloader.StandIn):
		return finding.Warning, ""
	case unused && !(absent && p.options.SelfContained):
		return finding.Warning, "No program here is known to load " + p.display(s.file.path) + "; one that does may supply the library."
	}
	if excuse := p.pythonExcuse(f); excuse != "" {
		return finding.Warning, excuse
	}
	return finding.Error, ""
}

// pythonExcuse says how an extension, or a program in a Python package, might get a DLL that the loader will not find.
// It is empty if there is no way.
func (p *winPass) pythonExcuse(f winFailure) string {
	s, name, shipped := f.in, dllName(f.Name), p.shippedCopy(f)
	switch {
	case s.python == nil && (!s.isProgram() || !p.isPythonPackage(s.file.path)):
		return ""
	case f.Kind == winloader.NoExport, f.Kind == winloader.Unusable && f.Refused[len(f.Refused)-1].Err != nil:
		return ""
	case shipped != "" && s.isProgram():
		return p.codeExcuse(s, name, shipped)
	case shipped != "":
		return cmp.Or(p.codeExcuse(s, name, shipped), p.siblingExcuse(s, shipped), p.startupExcuse(s, shipped))
	case p.options.SelfContained || vendoredDLL().MatchString(name) || p.disk.recorded()[name].Package != "" || s.python != nil && pythonDLL().MatchString(name):
		return ""
	case p.inEnvironment():
	case system.RuntimeOf(name) == system.VisualC:
		return "It loads where the Visual C++ Redistributable is installed; --self-contained rules that out."
	case p.Kind == artifact.Wheel && p.python.hasRequirements():
		return "A package that the wheel requires may supply it."
	case p.Kind != artifact.Wheel && s.python != nil && s.python.folder[0].Dir == "":
		return "The interpreter's folder, or a package imported earlier, may supply it."
	}
	return p.codeExcuse(s, name, "")
}

// startupExcuse names a .pth file, which Python runs as it starts, and whose code may add the folder of a shipped DLL.
func (p *winPass) startupExcuse(s *winLoad, shipped string) string {
	for dir := path.Dir(s.file.path); dir != "/" && p.contains(dir); dir = path.Dir(dir) {
		for _, name := range p.FS.List(dir) {
			if !hasExt(name, ".pth") || !fspath.Within(dir, shipped) {
				continue
			}
			imported := p.effectsOf(dir + "/" + name).Imported
			for _, module := range slices.Concat([]string{dir + "/" + name}, p.texts) {
				if hasExt(module, ".pth") || slices.Contains(imported, strings.TrimSuffix(path.Base(module), ".py")) {
					if e := p.effectsOf(module); e.AddsUnknown || len(e.Added) > 0 {
						return p.display(module) + " runs as Python starts, and may add its folder."
					}
				}
			}
		}
	}
	return ""
}
