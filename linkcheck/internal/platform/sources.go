package platform

import (
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/skim"
	"linkgraph/linkcheck/internal/sourcescan"
)

// sourceReader reads sources as one system's compiler would.
type sourceReader struct {
	system *System
	// listfiles is nil for Linux.
	listfiles *skim.Difference
	scanner   *sourcescan.Scanner
	// unknown are the macros that only CMake or the system's headers could decide.
	unknown  []string
	readings map[*build.Unit]*sourcescan.Reading
	// latest holds the last few readings of each target.
	latest map[*graph.Target][]*sourcescan.Reading
}

func newSourceReader(project lookup.Project, system *System, listfiles *skim.Difference) *sourceReader {
	s := &sourceReader{system: system, listfiles: listfiles, scanner: project.Objects.Scanner, latest: map[*graph.Target][]*sourcescan.Reading{}}
	if listfiles == nil {
		return s
	}
	s.unknown = slices.Concat(listfiles.UnknownMacros(), fromHeaders[system.Platform])
	s.scanner = sourcescan.New([]string{project.Plan.SourceDir, project.Plan.BuildDir}, func(path string) (string, error) {
		text, err := project.Objects.Read(path)
		if system.Platform == Windows && fspath.Within(project.Plan.BuildDir, path) {
			text = generatedMark().ReplaceAllStringFunc(text, forWindows)
		}
		return listfiles.Configured(path, text), err
	})
	return s
}

// generatedMark matches the two definitions that GenerateExportHeader writes otherwise on Windows.
var generatedMark = memo.Regexp(`/\* We are (building|using) this library \*/\s*#\s*define \w+ __attribute__\(\(visibility\("default"\)\)\)`)

func forWindows(definition string) string {
	start, _, _ := strings.Cut(definition, "__attribute__")
	if strings.Contains(start, "We are building") {
		return start + "__declspec(dllexport)"
	}
	return start + "__declspec(dllimport)"
}

// read returns nil for a source that cannot be read, or is not of the C family.
func (s *sourceReader) read(m *member) *sourcescan.Reading {
	return memo.Get(&s.readings, m.unit, func() *sourcescan.Reading {
		if !slices.Contains([]string{"C", "CXX", "CUDA", "HIP"}, m.unit.Language) {
			return nil
		}
		port := sourcescan.Port{Unit: replay.Scanned(m.unit), Perhaps: slices.Clone(s.unknown)}
		if s.listfiles != nil {
			s.adapt(&port, m)
		}
		port.Defines = slices.Concat(s.system.macros, port.Defines)
		if m.unit.Language != "C" {
			port.Defines = append(port.Defines, "__cplusplus=__cplusplus_value") // a reserved name, so comparisons are undecided
		}
		port.Undefined = slices.DeleteFunc(slices.Clone(ruledOut), func(name string) bool {
			return slices.ContainsFunc(port.Defines, func(define string) bool { return define == name || strings.HasPrefix(define, name+"=") })
		})
		reading := s.scanner.Read(port)
		if latest := s.latest[m.owner]; reading != nil {
			s.latest[m.owner] = append(latest[max(len(latest)-mostSiblings, 0):], reading)
		}
		return reading
	})
}

// adapt gives a unit the definitions and include folders that the listfiles give it there.
func (s *sourceReader) adapt(port *sourcescan.Port, m *member) {
	target := m.owner.Name
	options := s.listfiles.WithInherited(target, skim.Options)
	changes := []skim.Change{
		s.listfiles.WithInherited(target, skim.Definitions), s.listfiles.Own(m.unit.Source, skim.Definitions), s.listfiles.Own(target, "DEFINE_SYMBOL"),
		{Here: definitionsIn(options.Here), There: definitionsIn(options.There)},
	}
	given := map[string]truth{}
	for _, define := range port.Defines {
		given[define] = yes
		for _, change := range changes {
			given[define] = min(given[define], change.Keeps(define))
		}
	}
	all := port.Defines
	for _, change := range changes {
		for _, define := range change.Gained() {
			all, given[define] = append(all, define), max(given[define], change.There[define])
		}
	}
	port.Defines = nil
	for _, define := range all {
		if given[define] == yes && !skim.IsUnknown(define) {
			port.Defines = append(port.Defines, define)
		} else if given[define] != no {
			port.Perhaps = append(port.Perhaps, define)
		}
	}
	dirs := s.listfiles.WithInherited(target, skim.IncludeDirs)
	port.IncludeDirs = slices.Concat(dirs.Gained(), slices.DeleteFunc(port.IncludeDirs, func(dir string) bool { return dirs.Keeps(dir) == no }))
}

func definitionsIn(options map[string]truth) map[string]truth {
	definitions := map[string]truth{}
	for option, is := range options {
		if strings.HasPrefix(option, "-D") || strings.HasPrefix(option, "/D") {
			definitions[option[2:]] = is
		}
	}
	return definitions
}

// declared is false if the member does not declare the name, or cannot be read.
func (s *sourceReader) declared(m *member, parts []string) (sourcescan.Declaration, bool) {
	if reading := s.read(m); reading != nil {
		return reading.Declared(parts)
	}
	return sourcescan.Declaration{}, false
}

const mostSiblings = 32

// siblingSees reports whether another source of a member's target, read before, has such a declaration. They share
// their headers, so this spares reading most sources where nothing is wrong.
func (s *sourceReader) siblingSees(m *member, parts []string, wanted func(sourcescan.Declaration) bool) bool {
	return slices.ContainsFunc(s.latest[m.owner], func(reading *sourcescan.Reading) bool {
		declared, found := reading.Declared(parts)
		return found && declared.File != reading.Source && wanted(declared)
	})
}
