package loader

import (
	"maps"
	"path"
	"slices"
)

// The methods here ask about a process that has started. None changes it, and none suits a static program.

func (*glibc) opener(caller, _ *Object) *Object { return caller }

// opener ignores the caller, as musl does.
func (*musl) opener(_, root *Object) *Object { return root }

// Dynamic reports whether a loader takes part in the process at all.
func (p *Process) Dynamic() bool { return p.state != nil }

// Musl reports whether the loader is musl's.
func (p *Process) Musl() bool {
	_, ok := p.state.libc.(*musl)
	return ok
}

// GlibcMinor is the 36 of glibc 2.36, or 0 if that is unknown.
func (p *Process) GlibcMinor() int {
	if g, ok := p.state.libc.(*glibc); ok {
		return g.minor
	}
	return 0
}

// Loaded returns the object that answers to a name without a search, or nil.
func (p *Process) Loaded(name string) *Object { return p.state.names[name] }

// Opener returns the object whose search path serves a dlopen by caller.
func (p *Process) Opener(caller *Object) *Object { return p.state.libc.opener(caller, p.Objects[0]) }

// Search looks for a name as though nothing were loaded yet. The path is empty if no usable file is found.
func (p *Process) Search(by *Object, name string) (path string, place Place) {
	scratch := *p.state
	if q := scratch.find(by, name, false); q.found.shared != nil {
		return q.found.path, q.place
	}
	return "", Place{}
}

// Explain gives the course of a Search that fails.
func (p *Process) Explain(by *Object, name string) Missing {
	scratch := *p.state
	q := scratch.find(by, name, true)
	return Missing{Name: name, By: []*Object{by}, Tried: q.tried, Fatal: q.found.fatal}
}

// Dlopen returns the process as it is after caller has opened a name, with RTLD_NOW and RTLD_GLOBAL.
func (p *Process) Dlopen(caller *Object, name string) (*Process, error) {
	l := &load{
		system: p.state.system, libraryPath: p.state.libraryPath, names: maps.Clone(p.state.names), loaded: map[*library]*Object{},
		Process: &Process{Objects: slices.Clip(p.Objects), Partial: p.Partial, Inherited: len(p.Objects)},
	}
	for _, object := range p.Objects {
		l.loaded[object.file.library] = object
	}
	if err := l.require(p.Opener(caller), name); err != nil {
		return nil, err
	}
	return l.finish()
}

// FS is the file system that the process was loaded from.
func (p *Process) FS() FS { return p.state.fs }

// RealPath follows symbolic links. A path that leads nowhere is only cleaned.
func (p *Process) RealPath(name string) string {
	return p.state.realPaths.Get(name, func() string { return path.Clean(p.state.realPath(name)) })
}
