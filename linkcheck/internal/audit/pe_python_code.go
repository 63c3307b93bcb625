package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/pysource"
)

const preloadedByPython winloader.Rule = "loaded first by the package's code"

func (p *winPass) effectsOf(module string) *pysource.Effects {
	return memo.Get(&p.modules, module, func() *pysource.Effects {
		text, _ := p.FS.ReadFile(module)
		effects := pysource.Read(module, text)
		// Of a long file only the start is unpacked.
		effects.OpensUnknown = effects.OpensUnknown || p.Packed() && len(text) == artifact.KeptHead && pysource.MayAffect(text)
		return &effects
	})
}

// modulesAbove lists the code that is sure to run when a file's package is imported: each __init__.py above it, and
// the modules beside those that they import.
func (p *winPass) modulesAbove(file string) (modules []string) {
	for dir := path.Dir(file); dir != "/" && (p.contains(dir) || p.named[file]); dir = path.Dir(dir) {
		modules = append(modules, memo.Get(&p.packages, dir, func() (found []string) {
			names := p.FS.List(dir)
			if !slices.Contains(names, "__init__.py") {
				return nil
			}
			for _, name := range append([]string{"__init__"}, p.effectsOf(dir+"/__init__.py").Imported...) {
				if module := dir + "/" + name + ".py"; slices.Contains(names, name+".py") && !slices.Contains(found, module) {
					found = append(found, module)
				}
			}
			return found
		})...)
	}
	return modules
}

// foldersAdded lists where that code has the loader look, and the DLLs that it loads.
func (p *winPass) foldersAdded(file string) (order winloader.Order) {
	for _, module := range p.modulesAbove(file) {
		effects := p.effectsOf(module)
		order = append(order, winloader.In(winloader.Added, effects.Added...)...)
		for _, pattern := range effects.Opened {
			order = append(order, winloader.Place{Rule: preloadedByPython, Dir: path.Dir(pattern), Only: path.Base(pattern)})
		}
	}
	return order
}

func (p *winPass) foldersOnPath(file string) (order winloader.Order) {
	for _, module := range p.modulesAbove(file) {
		order = append(order, winloader.In(winloader.Path, p.effectsOf(module).OnPath...)...)
	}
	return order
}

// codeExcuse names Python code that may bring a DLL within a file's reach, though that could not be worked out.
// shipped is the path of a copy, or "". The result is empty if there is no such code.
func (p *winPass) codeExcuse(s *winLoad, name, shipped string) string {
	usesPath := s.python == nil || oldPython().MatchString(s.python.version)
	top, above := p.python.packageOf(s.file.path), p.modulesAbove(s.file.path)
	for _, module := range slices.Concat(above, p.texts) {
		if !strings.HasSuffix(module, ".py") || !slices.Contains(above, module) && (shipped == "" || !fspath.Within(top, module)) {
			continue
		}
		e := p.effectsOf(module)
		leads := func(dir string) bool { return shipped != "" && sameFolder(dir, shipped) }
		switch {
		case usesPath && (e.SetsUnknownPath || slices.ContainsFunc(e.OnPath, leads)):
			return p.display(module) + " may put its folder on PATH."
		case s.isProgram():
		case e.AddsUnknown || slices.ContainsFunc(e.Added, leads):
			return p.display(module) + " may add its folder."
		case slices.ContainsFunc(e.Opened, func(pattern string) bool { return leads(path.Dir(pattern)) }), e.OpensUnknown && p.mayName(module, name):
			return p.display(module) + " may load it first."
		}
	}
	return ""
}

// mayName reports whether a module has a DLL's name, or a pattern for any.
func (p *winPass) mayName(module, dll string) bool {
	text, _ := p.FS.ReadFile(module)
	lower := strings.ToLower(string(text))
	stem, _, _ := strings.Cut(strings.TrimPrefix(dllName(dll), "lib"), ".")
	return strings.Contains(lower, stem) || strings.Contains(lower, `*.dll`) || strings.Contains(lower, `".dll"`) || strings.Contains(lower, `'.dll'`)
}

// siblingExcuse names code that imports another extension which loads a shipped DLL, or the package that has the DLL.
func (p *winPass) siblingExcuse(s *winLoad, shipped string) string {
	top := p.python.packageOf(s.file.path)
	importedAs := func(file string) string {
		if fspath.Within(top, file) {
			return moduleName(&binary{path: file})
		}
		return path.Base(p.python.packageOf(file))
	}
	var loaders []string
	if !fspath.Within(top, shipped) && len(p.modulesAbove(shipped)) > 0 {
		loaders = append(loaders, importedAs(shipped))
	}
	for _, other := range p.loaded {
		if other.python != nil && other.Loads() && slices.ContainsFunc(other.Objects, func(o *winloader.Object) bool { return dllName(o.Name) == dllName(shipped) }) {
			loaders = append(loaders, importedAs(other.file.path))
		}
	}
	for _, module := range p.texts {
		for _, name := range loaders {
			if hasExt(module, ".py") && fspath.Within(top, module) && slices.Contains(p.effectsOf(module).Imported, name) {
				return p.display(module) + " imports " + name + ", which may load it first."
			}
		}
	}
	return ""
}
