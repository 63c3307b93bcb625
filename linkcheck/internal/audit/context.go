package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

// loadContext is one load: a program's start, or the opening of a library in a process.
type loadContext struct {
	*loader.Process
	// file is what fails if the load does.
	file *binary
	// entry is the object that the load began with.
	entry *loader.Object
	// host is the context that opened it. It is nil for a program, and for a plugin judged alone.
	host *loadContext
	// opener is the first object that calls dlopen. Without one the context hosts no plugin.
	opener *loader.Object
	kind   contextKind
	// certain is set when nothing unknown could supply what the load lacks.
	certain bool
	// named marks the host that the caller has named. It has no file.
	named bool
	// foreign is set when the system that it is built for is not there to be read.
	foreign bool
	// failures holds those that no rule has reported yet.
	failures []loader.Failure
}

type contextKind int

const (
	program contextKind = iota
	// opened is a library that a file asks dlopen for by name.
	opened
	// plugin is a library that nothing is known to load.
	plugin
)

// fresh lists the objects that this load added.
func (s *loadContext) fresh() []*loader.Object { return s.Objects[s.Inherited:] }

// system names the kind of system that the context is for.
func (s *loadContext) system() string {
	if s.Musl() {
		return s.entry.Module.Arch.String() + " with musl"
	}
	return s.entry.Module.Arch.String()
}

func (s *loadContext) severity() finding.Severity {
	if s.certain {
		return finding.Error
	}
	return finding.Warning
}

// effect says what a failure of this severity does to the context's file.
func (s *loadContext) effect(severity finding.Severity) string {
	if severity == finding.Note {
		return ""
	}
	modal := "may"
	if severity == finding.Error {
		modal = "will"
	}
	switch s.kind {
	case program:
		return modal + " not start"
	case opened:
		return modal + " fail in dlopen"
	}
	return modal + " not load"
}

func (s *loadContext) lacks(name string) bool {
	return slices.ContainsFunc(s.Missing, func(missing loader.Missing) bool { return missing.Name == name })
}

// gaps lists the names that this load and its hosts lack, with nothing standing in.
func (s *loadContext) gaps() (names []string) {
	for ; s != nil; s = s.host {
		for _, missing := range s.Missing {
			if missing.StandIn == nil {
				names = append(names, missing.Name)
			}
		}
	}
	return names
}

// reaches reports whether an object needs one of the names, directly or not.
func (s *loadContext) reaches(object *loader.Object, names []string) bool {
	queue := []*loader.Object{object}
	for i := 0; i < len(queue) && len(names) > 0; i++ {
		for _, name := range queue[i].Module.Needed {
			if slices.Contains(names, name) {
				return true
			}
			if next := s.Loaded(name); next != nil && !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	return false
}
