package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

const (
	withPython   winloader.Rule = "what every Python has"
	addedByConda winloader.Rule = "added by conda's Python"
)

var (
	// pythonDLL has the version, such as 312, or 3 for the stable ABI.
	pythonDLL     = memo.Regexp(`^(?:lib)?(?:python|pypy)(\d[\d.]*)t?(?:-c)?\.dll$`)
	extensionTags = memo.Regexp(`\.cp(\d+)t?-(win\w+)\.pyd$`)
	// Before 3.8, Python opened extensions with LOAD_WITH_ALTERED_SEARCH_PATH.
	oldPython = memo.Regexp(`^(2\d|3[0-7])$`)
)

// interpreter is the Python that imports an extension.
type interpreter struct {
	// start is nil unless its program is at hand.
	start *winLoad
	// folder is that of its program, or what that is sure to hold.
	folder winloader.Order
	// version is such as 312. It may be empty.
	version string
}

// anyPython is what each installation has beside its program. The version may be empty.
func anyPython(version string) winloader.Place {
	return winloader.Place{Rule: withPython, Has: func(dll string) bool {
		if match := pythonDLL().FindStringSubmatch(dll); match != nil {
			return version == "" || match[1] == "3" || strings.ReplaceAll(match[1], ".", "") == version
		}
		return dll == "vcruntime140.dll" || dll == "vcruntime140_1.dll" || dll == "msvcr90.dll" && version == "27"
	}}
}

// linkedPython returns the version of Python's DLL that an image imports, or "".
func linkedPython(m *image.Image) string {
	for _, wanted := range m.Imports {
		if match := pythonDLL().FindStringSubmatch(dllName(wanted.DLL)); match != nil && match[1] != "3" {
			return strings.ReplaceAll(match[1], ".", "")
		}
	}
	return ""
}

// interpreterOf returns the named host, or else the Python in a folder above the file, or else one that is known by name.
// An interpreter does not import a file whose name has another's tags.
func (p *winPass) interpreterOf(f *winFile) *interpreter {
	tags := extensionTags().FindStringSubmatch(strings.ToLower(f.path))
	tagged := ""
	if tags != nil {
		tagged = tags[1]
	}
	if p.namedHost != nil {
		return &interpreter{p.namedHost, winloader.In(winloader.ProgramDir, path.Dir(p.hostFile)), cmp.Or(linkedPython(p.namedHost.Entry.Image), tagged)}
	}
	for dir := path.Dir(f.path); p.Kind != artifact.Wheel && (p.contains(dir) || p.prefix != "" && fspath.Within(p.prefix, dir)); dir = path.Dir(dir) {
		found := memo.Get(&p.interpreters, dir, func() *interpreter { return p.interpreterIn(dir) })
		if found != nil && (tagged == "" || tagged == found.version && !p.isForOtherCPU(f)) {
			return found
		}
		if dir == "/" {
			break
		}
	}
	return &interpreter{folder: winloader.Order{anyPython(tagged)}, version: cmp.Or(tagged, linkedPython(f.image))}
}

// interpreterIn also knows a frozen program's folder, which has Python's DLL alone.
func (p *winPass) interpreterIn(dir string) *interpreter {
	for _, file := range p.loader.Spellings(path.Join(dir, "python.exe")) {
		if m, err := p.disk.Image(file); err == nil && linkedPython(m) != "" {
			return &interpreter{p.start(m), winloader.In(winloader.ProgramDir, dir), linkedPython(m)}
		}
	}
	for _, name := range p.FS.List(dir) {
		if match := pythonDLL().FindStringSubmatch(strings.ToLower(name)); match != nil && match[1] != "3" {
			return &interpreter{folder: winloader.In(winloader.ProgramDir, dir), version: strings.ReplaceAll(match[1], ".", "")}
		}
	}
	return nil
}

func (p *winPass) importExtension(f *winFile) *winLoad {
	py, dir := p.interpreterOf(f), path.Dir(f.path)
	added, onPath := p.foldersAdded(f.path), slices.Concat(p.foldersOnPath(f.path), p.onPath, p.condaPromises())
	preloaded := slices.DeleteFunc(slices.Clone(added), func(place winloader.Place) bool { return place.Rule == winloader.Added })
	request := winloader.Request{Image: f.image, Host: py.start.process(), Later: winloader.Standard(slices.Concat(preloaded, py.folder), onPath)}
	if oldPython().MatchString(py.version) {
		own := py.folder[0]
		if py.start != nil { // its folder is not searched, but it loads this one itself
			own.Only = "python3.dll"
		}
		request.Order = slices.Concat(preloaded, winloader.Altered(dir, append(onPath, own)))
	} else {
		request.Order = winloader.Restricted(dir, py.folder, slices.Concat(added, p.condaFolders(addedByConda), p.condaPromises()))
	}
	return &winLoad{Process: p.loader.Load(request), file: f, host: py.start, python: py}
}

// isPythonPackage reports whether a file is there for Python code to use.
func (p *winPass) isPythonPackage(file string) bool {
	return p.Kind == artifact.Wheel || strings.Contains(strings.ToLower(file), "/site-packages/") || len(p.modulesAbove(file)) > 0
}

// reportInit is missing-module-init. A name that is not ASCII gives its function another spelling.
func (p *winPass) reportInit(s *winLoad) {
	name, other := moduleName(s.file.binary), ""
	for _, export := range s.file.image.Exports {
		if prefix, ok := strings.CutSuffix(export.Name, strings.TrimSuffix(name, "_d")); ok && slices.Contains([]string{"PyInit_", "PyModExport_", "init"}, prefix) {
			return
		} else if strings.HasPrefix(export.Name, "PyInit_") {
			other = export.Name
		}
	}
	makesModule := slices.ContainsFunc(s.file.image.Imports, func(wanted image.Import) bool {
		return slices.ContainsFunc(wanted.Symbols, func(symbol image.Symbol) bool { return strings.HasPrefix(symbol.Name, "PyModule") })
	})
	if (other != "" || makesModule) && other != "PyInit_"+name && !strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII }) {
		reportMissingInit(p.under(missingInit.Rule), s.context(), finding.Warning, other)
	}
}
