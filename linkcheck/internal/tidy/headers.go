package tidy

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// mostHeaders bounds the walk of a target's public directories. Beyond it they count as unknown.
const mostHeaders = 5000

var (
	includeLine     = memo.Regexp(`(?:#\s*(?:include(?:_next)?|import)|__has_include\s*\()\s*["<]([^">\n]+)[">]`)
	computedInclude = memo.Regexp(`(?m)^\s*#\s*include\s+[A-Za-z_]`)
	headerSuffixes  = []string{"", ".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def"}
)

// sourceText is what a file includes in any branch of its conditionals.
type sourceText struct {
	names []string
	// unknown is set if it cannot be read, or includes by a macro.
	unknown bool
}

func (s *survey) scan(path string) *sourceText {
	return memo.Get(&s.includes, path, func() *sourceText {
		text, err := s.Store.Text(path)
		found := &sourceText{unknown: err != nil}
		for line := range strings.Lines(text) {
			if !strings.HasPrefix(strings.TrimLeft(line, " \t\ufeff"), "#") {
				continue
			}
			found.unknown = found.unknown || computedInclude().MatchString(line)
			for _, match := range includeLine().FindAllStringSubmatch(line, -1) {
				found.names = append(found.names, match[1])
			}
		}
		return found
	})
}

// candidates returns every file that an include could mean.
func (s *survey) candidates(name string, dirs []string) []string {
	var found []string
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if info, err := s.Store.Stat(path); err == nil && !info.IsDir() && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

// reading is what a target's sources include.
type reading struct {
	// headers are those in the dependency files, and those named under an #if that was false.
	headers []string
	// fragile is set if one is made by a build step, or has a namesake in another include directory.
	fragile bool
}

func (s *survey) readBy(t *graph.Target) *reading {
	return memo.Get(&s.reading, t, func() *reading {
		read, headers, sources := &reading{}, map[string]bool{}, map[string]bool{}
		var dirs []string
		for _, unit := range s.ProductOf(t).Units {
			listed, _ := s.Plan.History.Headers(unit)
			for _, header := range listed {
				headers[header] = true
			}
			for _, dir := range unit.IncludeDirs {
				if !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
			sources[filepath.Clean(unit.Source)] = true
		}
		for _, file := range slices.Collect(maps.Keys(headers)) {
			generated := fspath.Within(s.Plan.BuildDir, file)
			if !generated && !fspath.Within(s.Plan.SourceDir, file) {
				continue
			}
			read.fragile = read.fragile || !sources[file] && strings.Contains(s.declared.CustomSteps, filepath.Base(file))
			for _, name := range s.scan(file).names {
				found := s.candidates(name, dirs)
				read.fragile = read.fragile || len(found) > 1
				for _, header := range found {
					headers[header] = true
				}
			}
		}
		maps.DeleteFunc(headers, func(file string, _ bool) bool { return sources[file] })
		read.headers = slices.Collect(maps.Keys(headers))
		return read
	})
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// sourcesOf returns the files that a target lists, headers included.
func (s *survey) sourcesOf(t *graph.Target) []string {
	properties := s.declared.Properties[t.Name]
	return slices.Concat(properties[lookup.SourcesProperty], properties[lookup.ForUsers+lookup.SourcesProperty])
}

// headerTest returns a test for the headers that may belong to a target: those in the directories that
// it passes on, those that it lists, and those named like its sources.
func (s *survey) headerTest(t *graph.Target) func(header string) bool {
	dirs, stems := s.declared.IncludeDirs(t), map[string]bool{}
	for _, source := range s.sourcesOf(t) {
		stems[stem(filepath.Base(source))] = true
	}
	return func(header string) bool {
		return stems[stem(filepath.Base(header))] && fspath.Within(s.Plan.SourceDir, header) ||
			slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(dir, header) })
	}
}

func (s *survey) readsHeaderOf(t, other *graph.Target) bool {
	return slices.ContainsFunc(s.readBy(t).headers, s.headerTest(other))
}

// publicHeaders is what the headers that a target offers name, whether or not anything compiles them.
type publicHeaders struct {
	included    []string
	identifiers map[string]bool
	unknown     bool
}

func (s *survey) offeredBy(t *graph.Target) *publicHeaders {
	return memo.Get(&s.offered, t, func() *publicHeaders {
		public := &publicHeaders{identifiers: map[string]bool{}}
		dirs := s.declared.IncludeDirs(t)
		files, complete := s.headersOf(t, dirs)
		public.unknown = !complete || len(dirs) < len(s.declared.Properties[t.Name][lookup.ForUsers+lookup.IncludeProperty])
		for other := range plan(nil).reach(s.graph, view{root: t, compile: true, outside: true}) {
			dirs = append(dirs, s.declared.IncludeDirs(other)...)
		}
		seen := map[string]bool{}
		for ; len(files) > 0 && !public.unknown; files = files[1:] {
			file := files[0]
			text, _ := s.Store.Text(file)
			for word := range strings.FieldsFuncSeq(text, endsIdentifier) {
				public.identifiers[word] = true
			}
			public.unknown = s.scan(file).unknown
			for _, name := range s.scan(file).names {
				for _, header := range s.candidates(name, append([]string{filepath.Dir(file)}, dirs...)) {
					if !seen[header] {
						seen[header], public.included, files = true, append(public.included, header), append(files, header)
					}
				}
			}
		}
		return public
	})
}

func endsIdentifier(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// headersOf lists a target's public headers. One that passes on no directory may offer any header
// in its own folder.
func (s *survey) headersOf(t *graph.Target, dirs []string) (files []string, complete bool) {
	isHeader := func(path string) bool { return slices.Contains(headerSuffixes, strings.ToLower(filepath.Ext(path))) }
	if len(dirs) == 0 && s.ProductOf(t) != nil {
		dirs = []string{t.Dir}
	}
	for _, source := range s.declared.Properties[t.Name][lookup.ForUsers+lookup.SourcesProperty] {
		if info, err := s.Store.Stat(source); err == nil && !info.IsDir() {
			files = append(files, source)
		}
	}
	complete = true
	for _, dir := range dirs {
		// The slash makes the walk follow a directory that is a symbolic link.
		_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || len(files) > mostHeaders:
				complete = false
				return fs.SkipAll
			case !entry.IsDir():
				if isHeader(path) && (filepath.Ext(path) != "" || !fspath.Within(s.Plan.BuildDir, path)) {
					files = append(files, path)
				}
			case path != dir+"/" && (path == s.Plan.BuildDir || entry.Name() == "CMakeFiles" || strings.HasPrefix(entry.Name(), ".")):
				return fs.SkipDir
			}
			return nil
		})
	}
	return files, complete
}

// exposes reports whether a target's public headers may include another's, or name its symbols.
func (s *survey) exposes(t, other *graph.Target) bool {
	public := s.offeredBy(t)
	if public.unknown || slices.ContainsFunc(public.included, s.headerTest(other)) {
		return true
	}
	if s.ProductOf(other) == nil {
		for word := range public.identifiers {
			if other.File != "" && s.mayDefine(other.File, word) {
				return true
			}
		}
		return false
	}
	for symbol := range s.symbolsOf(other) {
		if symbol.Kind != objfile.Undefined && !isInline(symbol) &&
			!slices.ContainsFunc(cxxname.Parts(symbol.Name), func(part string) bool { return !public.identifiers[part] }) {
			return true
		}
	}
	return false
}
