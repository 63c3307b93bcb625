package audit

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// python knows how an interpreter and a wheel's own code may supply what an extension lacks.
type python struct {
	*inventory
	loads *loads
}

func moduleName(b *binary) string {
	name, _, _ := strings.Cut(path.Base(b.path), ".")
	if name == "__init__" {
		return path.Base(path.Dir(b.path))
	}
	return name
}

// isExtension reports whether Python imports the file, and so opens it by its path and nothing else.
func isExtension(b *binary) bool {
	return b.module.Defines("PyInit_"+moduleName(b)) || b.module.Defines("PyModExport_"+moduleName(b))
}

// interpreterLibraries are those that CPython itself links, so that an extension need not.
var interpreterLibraries = []string{"libm.so.6", "libpthread.so.0", "libdl.so.2", "libutil.so.1"}

func (py python) interpreterDefines(s *loadContext, symbol *objfile.Symbol) bool {
	return isExtension(s.file) && !s.inNamedHost() && py.anyDefines(s, interpreterLibraries, symbol)
}

// importFails reports whether an extension's undefined symbol is sure to fail its import: the wheel
// stands alone, and neither its code nor any build of CPython puts a provider into the global scope.
func (py python) importFails(s *loadContext, symbol *objfile.Symbol) bool {
	if py.Kind != artifact.Wheel || !isExtension(s.file) || len(s.Missing) > 0 || py.hasRequirements() ||
		py.anyDefines(s, []string{"libz.so.1", "libexpat.so.1", "libstdc++.so.6", "libgcc_s.so.1"}, symbol) {
		return false
	}
	return !slices.ContainsFunc(py.texts, func(source string) bool {
		if !strings.HasSuffix(source, ".py") {
			return false
		}
		text, _ := py.FS.ReadFile(source)
		return changesScope().Match(text)
	})
}

var changesScope = memo.Regexp(`RTLD_|setdlopenflags|CDLL|LoadLibrary`)

func (py python) anyDefines(s *loadContext, libraries []string, symbol *objfile.Symbol) bool {
	return slices.ContainsFunc(libraries, func(name string) bool {
		found, _ := s.Search(s.entry, name)
		if found == "" {
			return false
		}
		file, _ := py.FS.Open(found)
		shared, _ := file.(*objfile.Module)
		return shared != nil && load.Defines(shared, symbol)
	})
}

var (
	// auditwheel gives what it vendors a name that no other package can have.
	vendoredName  = memo.Regexp(`-[0-9a-f]{8}\.`)
	requirement   = memo.Regexp(`(?m)^Requires-Dist:.*$`)
	extensionName = memo.Regexp(`\.(abi3|cpython-[^/]*)\.so$`)
)

// extensionExcuse says how an extension might get a library that the loader will not find for it.
// It is empty if there is no way.
func (py python) extensionExcuse(s *loadContext, name string, shipped bool) string {
	var siblings []string
	for _, other := range py.loads.contexts {
		if object := other.Loaded(name); object != nil && other.kind == plugin && len(other.Missing) == 0 && isExtension(other.file) {
			siblings = append(siblings, moduleName(other.file))
		}
	}
	return py.excuse(s.file.path, name, shipped, siblings)
}

// excuse is extensionExcuse for any format. siblings names the modules that do load the library.
func (py python) excuse(extension, name string, shipped bool, siblings []string) string {
	switch {
	case isInterpreterLibrary(name):
		return "An interpreter that is built as a shared library has it loaded already."
	case shipped:
		return py.preloader(extension, name, siblings)
	case py.closed || vendoredName().MatchString(name) || strings.Contains(name, "/"):
		return ""
	case py.Kind != artifact.Wheel:
		return "The interpreter's own run path, or a package imported earlier, may supply it."
	case py.hasRequirements():
		return "A package that the wheel requires may supply it."
	}
	return py.preloader(extension, name, siblings)
}

// preloader looks for Python code that may load a library first, with ctypes or through another extension.
func (py python) preloader(extension, name string, siblings []string) string {
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\b.*\b(` + strings.Join(lists.Distinct(siblings, regexp.QuoteMeta), "|") + `)\b`)
	stem, pattern := load.Stem(name), []byte("*.so")
	if !load.LooksLikeLibrary(name) && path.Ext(name) != "" {
		stem, _, _ = strings.Cut(stem, ".")
		pattern = []byte("*" + path.Ext(name))
	}
	top := py.packageOf(extension)
	for _, source := range py.texts {
		if !strings.HasSuffix(source, ".py") || !fspath.Within(top, source) {
			continue
		}
		text, _ := py.FS.ReadFile(source)
		opens := bytes.Contains(text, []byte("CDLL")) || bytes.Contains(text, []byte("LoadLibrary"))
		if opens && (bytes.Contains(text, []byte(strings.TrimPrefix(stem, "lib"))) || bytes.Contains(text, pattern)) || len(siblings) > 0 && imports.Match(text) {
			return py.display(source) + " may load it first."
		}
	}
	return ""
}

// packageOf returns the folder of the top-level package that holds an extension.
func (py python) packageOf(extension string) string {
	if py.Kind == artifact.Wheel {
		return py.Top
	}
	top := path.Dir(extension)
	for top != "/" && slices.Contains(py.FS.List(path.Dir(top)), "__init__.py") {
		top = path.Dir(top)
	}
	return top
}

func (py python) hasRequirements() bool {
	return slices.ContainsFunc(py.texts, func(name string) bool {
		if !strings.HasSuffix(name, ".dist-info/METADATA") {
			return false
		}
		text, _ := py.FS.ReadFile(name)
		// Of a long file only the start is unpacked, and that may end before the headers do.
		if len(text) == artifact.KeptHead && !bytes.Contains(text, []byte("\n\n")) {
			return true
		}
		return slices.ContainsFunc(requirement().FindAll(text, -1), func(line []byte) bool { return !bytes.Contains(line, []byte("extra ==")) })
	})
}

func isInterpreterLibrary(name string) bool { return strings.HasPrefix(name, "libpython") }

// reachesIntoRequirement reports whether a file of a wheel looks for libraries in another package.
func (py python) reachesIntoRequirement(s *loadContext) bool {
	return py.Kind == artifact.Wheel && slices.ContainsFunc(s.Objects, func(object *loader.Object) bool {
		b := py.binaryOf(object)
		entries, _ := runPathOf(object.Module)
		return b != nil && slices.ContainsFunc(entries, func(entry string) bool {
			return strings.HasPrefix(canonical(entry), "$ORIGIN/..") && !slices.ContainsFunc(py.FS.List(expandOrigin(entry, b)), load.LooksLikeLibrary)
		})
	}) && py.hasRequirements()
}

var pythonTag = memo.Regexp(`\.cpython-(\d)(\d+)`)

// expectsOfHost reports whether a symbol is left to a well-known host. If the very Python that an
// extension is built for is in the context, that has had its say.
func (s *loadContext) expectsOfHost(symbol string) bool {
	if !loader.IsHostAPI(symbol) || s.inNamedHost() {
		return false
	}
	tag := pythonTag().FindStringSubmatch(path.Base(s.file.path))
	return tag == nil || !slices.ContainsFunc(s.Objects, func(o *loader.Object) bool {
		return strings.Contains(path.Base(o.Path), "python"+tag[1]+"."+tag[2]) && o.Module.Defines("Py_Initialize")
	})
}
