package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/rules/load"
)

// failures leaves out what an absent system, an unknown host or a missing library accounts for.
func (p *pass) failures(s *loadContext) []loader.Failure {
	gaps := s.gaps()
	var reachesGap map[*loader.Object]bool
	all := s.Failures(nil)
	for i, f := range all {
		if f.Kind == loader.NotFound && p.leftToHost(f.Name) {
			all[i].Kind = loader.HostLibrary
		}
	}
	return slices.DeleteFunc(all, func(f loader.Failure) bool {
		switch f.Kind {
		case loader.NoInterpreter:
			return s.foreign
		case loader.NotFound:
			return p.leftToSystem(s, f.Missing)
		case loader.NoVersion:
			return p.binaryOf(f.In) == nil && p.hasCeiling(f.Version.Version)
		case loader.Unusable:
			return s.foreign && !p.contains(p.realPath(load.StoppedAt(f.Missing)))
		case loader.StubLoaded:
			return f.In == s.entry && s.kind != opened || loader.IsStub(s.file.path)
		case loader.Undefined:
			excused := memo.Get(&reachesGap, f.By, func() bool { return s.reaches(f.By, gaps) })
			sources := versionSources(f.By, f.Symbol)
			if excused && len(sources) == 0 || slices.ContainsFunc(sources, func(name string) bool {
				from := s.Loaded(name)
				if from == nil {
					return excused
				}
				return excused && s.reaches(from, gaps) || from.Found.Rule == loader.StandIn || p.binaryOf(from) == nil && p.isNewerThanHere(from, f.Symbol.Version)
			}) {
				return true
			}
			return (s.kind == plugin || !s.Objects[0].Module.Program) && (s.expectsOfHost(f.Symbol.Name) || p.python.interpreterDefines(s, f.Symbol))
		}
		return false
	})
}

// leftToSystem reports whether a library would come with a system that is not there to be read.
func (p *pass) leftToSystem(s *loadContext, missing *loader.Missing) bool {
	// A musl loader on a glibc machine has no C++ runtime beside it.
	noRuntime := s.NoLoader || s.Musl() && !p.closed
	return noRuntime && loader.IsCoreRuntime(missing.Name) || p.promised(missing.Name) && !p.closed || s.foreign && !p.confined && !p.ships(missing)
}

// isNewerThanHere is true of a version that the target may have, and this machine's library lacks.
func (p *pass) isNewerThanHere(library *loader.Object, version string) bool {
	return p.hasCeiling(version) && !slices.Contains(library.Module.Versions, version)
}

// ships reports whether the subject has a copy of a library that the loader does not find.
func (p *pass) ships(missing *loader.Missing) bool {
	return missing.StandIn != nil && p.binaryOf(missing.StandIn) != nil
}

// severity says how sure it is that a failure breaks a context, and sometimes why it is not.
func (p *pass) severity(s *loadContext, f loader.Failure) (_ finding.Severity, doubt string) {
	switch f.Kind {
	case loader.NotFound:
		return p.missingSeverity(s, f.Missing)
	case loader.Unusable:
		// The file is there, so this is as sure as for a shipped copy that is not found.
		return p.missingSeverity(s, &loader.Missing{Name: f.Name, StandIn: s.entry})
	case loader.HostLibrary:
		return finding.Note, ""
	case loader.NoVersion:
		return s.versionSeverity(f), ""
	case loader.Undefined:
		return s.symbolSeverity(), ""
	case loader.StubLoaded:
		return finding.Warning, ""
	}
	return s.severity(), ""
}

const requiredPackage = "A package that it depends on may supply it."

func (p *pass) missingSeverity(s *loadContext, missing *loader.Missing) (_ finding.Severity, doubt string) {
	shipped := p.ships(missing)
	switch {
	case s.inNamedHost() && !isExtension(s.file):
		return finding.Error, ""
	case !shipped && !p.options.SelfContained && len(p.Requires) > 0:
		return finding.Warning, requiredPackage
	case s.foreign && !p.confined:
		return finding.Warning, "The system that it is built for may have a copy."
	case s.kind == plugin && isExtension(s.file) && (!s.certain || isInterpreterLibrary(missing.Name)):
		if excuse := p.python.extensionExcuse(s, missing.Name, shipped); excuse != "" {
			return finding.Warning, excuse
		}
		return finding.Error, ""
	case s.kind == plugin && (!s.certain || shipped && !s.file.named):
		return finding.Warning, "No program here loads " + p.display(s.file.path) + "; one that does may supply the library."
	case s.kind == opened && p.options.SelfContained && !shipped && p.binaryOf(s.entry) != nil:
		return finding.Error, ""
	case !shipped && !p.options.SelfContained && p.python.reachesIntoRequirement(s):
		return finding.Warning, "The run path leads out of the wheel, to where a package that it requires may supply it."
	}
	return s.severity(), ""
}

// versionSeverity is an error only if the library that falls short is the one that will be loaded.
func (s *loadContext) versionSeverity(f loader.Failure) finding.Severity {
	switch {
	case f.In.Found.Rule == loader.StandIn || f.By.Found.Rule == loader.StandIn || s.foreign:
		return finding.Warning
	case s.kind == plugin && isExtension(s.file) && (f.In.Found.Owner != nil && !loader.IsCoreRuntime(f.Name) && s.host == nil || f.Name == "libc.so.6"):
		// An interpreter may bring its own C++ runtime, but not its own C library.
		return finding.Error
	}
	return s.severity()
}

// symbolSeverity doubts a symbol while the context lacks a library, or makes do with a stand-in.
func (s *loadContext) symbolSeverity() finding.Severity {
	if s.kind == plugin || !s.Objects[0].Module.Program {
		return finding.Warning
	}
	for at := s; at != nil; at = at.host {
		if len(at.Missing) > 0 && (s.kind != program || len(s.gaps()) > 0) {
			return finding.Warning
		}
	}
	return s.severity()
}
