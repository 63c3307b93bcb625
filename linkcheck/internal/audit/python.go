package audit

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

func moduleName(m *member) string {
	name, _, _ := strings.Cut(path.Base(m.path), ".")
	return name
}

// isExtension reports whether Python imports the file, and so opens it by its path and nothing else.
func isExtension(m *member) bool { return m.shared.Defines("PyInit_" + moduleName(m)) }

// interpreterLibraries are those that CPython itself links, so that an extension need not.
var interpreterLibraries = []string{"libm.so.6", "libpthread.so.0", "libdl.so.2", "libutil.so.1"}

func (a *auditor) interpreterDefines(s *scene, symbol *objfile.Symbol) bool {
	return isExtension(s.file) && a.anyDefines(s, interpreterLibraries, symbol)
}

// importFails reports whether an extension's undefined symbol is sure to fail its import: the wheel
// stands alone, and neither its code nor any build of CPython puts a provider into the global scope.
func (a *auditor) importFails(s *scene, symbol *objfile.Symbol) bool {
	if a.Kind != artifact.Wheel || !isExtension(s.file) || len(s.Missing) > 0 || a.hasRequirements() ||
		a.anyDefines(s, []string{"libz.so.1", "libexpat.so.1", "libstdc++.so.6", "libgcc_s.so.1"}, symbol) {
		return false
	}
	return !slices.ContainsFunc(a.texts, func(source string) bool {
		if !strings.HasSuffix(source, ".py") {
			return false
		}
		text, _ := a.FS.ReadFile(source)
		return changesScope.Match(text)
	})
}

var changesScope = regexp.MustCompile(`RTLD_|setdlopenflags|CDLL|LoadLibrary`)

func (a *auditor) anyDefines(s *scene, libraries []string, symbol *objfile.Symbol) bool {
	return slices.ContainsFunc(libraries, func(name string) bool {
		found, _ := s.Search(s.entry, name)
		if found == "" {
			return false
		}
		file, _ := a.FS.Open(found)
		shared, _ := file.(*objfile.Module)
		return shared != nil && defines(shared, symbol)
	})
}

var (
	// auditwheel gives what it vendors a name that no other package can have.
	vendoredName  = regexp.MustCompile(`-[0-9a-f]{8}\.`)
	requirement   = regexp.MustCompile(`(?m)^Requires-Dist:.*$`)
	extensionName = regexp.MustCompile(`\.(abi3|cpython-[^/]*)\.so$`)
)

// extensionExcuse says how an extension might get a library that the loader will not find for it.
// It is empty if there is no way.
func (a *auditor) extensionExcuse(s *scene, missing loader.Missing) string {
	name := missing.Name
	switch {
	case isInterpreterLibrary(name):
		return "An interpreter that is built as a shared library has it loaded already."
	case missing.StandIn != nil && a.memberOf(missing.StandIn) != nil:
		return a.preloader(s, name)
	case a.closed || vendoredName.MatchString(name) || strings.Contains(name, "/"):
		return ""
	case a.Kind != artifact.Wheel:
		return "The interpreter's own run path, or a package imported earlier, may supply it."
	case a.hasRequirements():
		return "A package that the wheel requires may supply it."
	}
	return a.preloader(s, name)
}

// preloader looks for Python code that may load a library first, with ctypes or through another extension.
func (a *auditor) preloader(s *scene, name string) string {
	var siblings []string
	for _, other := range a.scenes {
		if object := other.Loaded(name); object != nil && other.kind == plugin && len(other.Missing) == 0 && isExtension(other.file) {
			siblings = append(siblings, regexp.QuoteMeta(moduleName(other.file)))
		}
	}
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\b.*\b(` + strings.Join(siblings, "|") + `)\b`)
	stem := []byte(strings.TrimPrefix(stemOf(name), "lib"))
	top := a.packageOf(s.file.path)
	for _, source := range a.texts {
		if !strings.HasSuffix(source, ".py") || !fspath.Within(top, source) {
			continue
		}
		text, _ := a.FS.ReadFile(source)
		loads := bytes.Contains(text, []byte("CDLL")) || bytes.Contains(text, []byte("LoadLibrary"))
		if loads && (bytes.Contains(text, stem) || bytes.Contains(text, []byte("*.so"))) || len(siblings) > 0 && imports.Match(text) {
			return a.display(source) + " may load it first."
		}
	}
	return ""
}

// packageOf returns the folder of the top-level package that holds an extension.
func (a *auditor) packageOf(extension string) string {
	if a.Kind == artifact.Wheel {
		return a.Top
	}
	top := path.Dir(extension)
	for top != "/" && slices.Contains(a.FS.List(path.Dir(top)), "__init__.py") {
		top = path.Dir(top)
	}
	return top
}

func (a *auditor) hasRequirements() bool {
	return slices.ContainsFunc(a.texts, func(name string) bool {
		if !strings.HasSuffix(name, ".dist-info/METADATA") {
			return false
		}
		text, _ := a.FS.ReadFile(name)
		// Of a long file only the start is unpacked, and that may end before the headers do.
		if len(text) == artifact.KeptHead && !bytes.Contains(text, []byte("\n\n")) {
			return true
		}
		return slices.ContainsFunc(requirement.FindAll(text, -1), func(line []byte) bool { return !bytes.Contains(line, []byte("extra ==")) })
	})
}

func isInterpreterLibrary(name string) bool { return strings.HasPrefix(name, "libpython") }

// reachesIntoRequirement reports whether a file of a wheel looks for libraries in another package.
func (a *auditor) reachesIntoRequirement(s *scene) bool {
	return a.Kind == artifact.Wheel && slices.ContainsFunc(s.Objects, func(object *loader.Object) bool {
		m := a.memberOf(object)
		entries, _ := runPathOf(object.Module)
		return m != nil && slices.ContainsFunc(entries, func(entry string) bool {
			return strings.HasPrefix(canonical(entry), "$ORIGIN/..") && len(a.FS.List(expandOrigin(entry, m))) == 0
		})
	}) && a.hasRequirements()
}
