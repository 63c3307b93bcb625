package loader

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// load is the state of one Process while it is built.
type load struct {
	*system
	*Process
	libraryPath *searchPath
	names       map[string]*Object
	loaded      map[*library]*Object
	query       query
	definitions []objfile.Symbol
	// scope holds all objects but the root. It is made on first need.
	scope *objfile.Scope
}

func (s *system) load(root *Object, secure bool) (*Process, error) {
	size := s.lastSize.Load()
	l := &load{system: s, Process: &Process{}, names: make(map[string]*Object, size), loaded: make(map[*library]*Object, size)}
	l.addRoot(root)
	preloads := slices.Concat(s.options.Preload, s.libc.preloads())
	if secure {
		own := s.searchPath(s.libc.runPath(s.libc.trusted(runPathEntries(root.Module), root.file.origin), root.file.origin))
		l.libraryPath, preloads, root.file.ownPath = nil, s.libc.preloads(), func() *searchPath { return own }
	}
	// A preload that fails costs only a warning.
	for _, name := range preloads {
		if !l.resolve(root, name) {
			l.NotPreloaded = append(l.NotPreloaded, name)
		}
	}
	process, err := l.finish()
	s.lastSize.Store(int32(len(l.Objects)))
	return process, err
}

// finish loads what the new objects need, and binds them.
func (l *load) finish() (*Process, error) {
	for i := l.Inherited; i < len(l.Objects); i++ {
		by := l.Objects[i]
		if by.Opaque = i > 0 && l.options.Opaque != nil && l.options.Opaque(by); by.Opaque {
			continue
		}
		for _, name := range by.Module.Needed {
			if err := l.require(by, name); err != nil {
				return nil, err
			}
		}
	}
	l.checkVersions()
	l.state, l.NoLoader = l, l.self == nil
	if !l.Partial && (l.options.KnownToBind == nil || !l.options.KnownToBind(l.Process)) {
		l.checkSymbols()
	}
	// The state outlives the load, and there may be thousands.
	l.loaded, l.scope = nil, nil
	return l.Process, nil
}

// require loads a name, or lists it as missing.
func (l *load) require(by *Object, name string) error {
	if known := l.names[name]; known != nil && known.Found.Rule == StandIn {
		if l.find(by, name, false).found.shared == nil {
			l.addMissing(by, name).StandIn = known
		}
		return nil
	}
	if l.resolve(by, name) {
		return nil
	}
	if err := l.query.found.err; err != nil {
		return err
	}
	if missing := l.addMissing(by, name); l.options.StandIn != nil {
		missing.StandIn = l.standIn(by, name)
	}
	return nil
}

func (l *load) standIn(by *Object, name string) *Object {
	path, shared := l.options.StandIn(name, by)
	if shared == nil {
		return nil
	}
	file := &candidate{path: path, shared: shared}
	file.library = l.byShared.Get(shared, func() *library { return &library{shared: shared} })
	object := l.loaded[file.library]
	if object == nil {
		l.setOrigin(file, func() string { return dirOf(path) })
		object = &Object{Path: path, Name: name, Module: shared, Parent: by, Found: Place{Dir: dirOf(path), Rule: StandIn}, file: file}
		l.add(object)
	}
	l.alias(object, name)
	return object
}

func (l *load) addRoot(root *Object) {
	s, file := l.system, &candidate{path: root.Path, shared: root.Module}
	root.file = file
	if root.Module.Program {
		// The loader learns a program's path from /proc/self/exe.
		file.library = &library{shared: root.Module}
		s.setOrigin(file, func() string { return dirOf(s.realPath(file.path)) })
		if s.self == nil {
			l.MissingInterpreter = root.Module.Interpreter
		}
	} else {
		file.library = s.identify(file)
		s.setOrigin(file, func() string { return dirOf(file.path) })
	}
	var dirs []string
	for _, entry := range s.options.LibraryPath {
		dirs = append(dirs, s.libc.expand(entry, file.origin)...)
	}
	l.libraryPath = s.searchPath(dirs)
	l.add(root)
}

func (l *load) add(object *Object) {
	l.Objects = append(l.Objects, object)
	l.Partial = l.Partial || object.Module.Partial
	l.loaded[object.file.library] = object
	l.alias(object, l.libc.ownName(object))
}

func (l *load) alias(object *Object, name string) {
	if name != "" && l.names[name] == nil {
		l.names[name] = object
	}
}

// resolve reports whether a name is loaded or can be, and loads it.
func (l *load) resolve(by *Object, name string) bool {
	if l.names[name] != nil {
		return true
	}
	q := l.find(by, name, false)
	if q.found.shared == nil {
		return false
	}
	object := l.loaded[q.found.library]
	if object == nil {
		object = &Object{Path: q.found.path, Name: name, Module: q.found.shared, Parent: by, Found: q.place, file: q.found}
		l.add(object)
	}
	l.alias(object, l.libc.learnt(object, name))
	return true
}

// find returns a query that is valid until the next call.
func (l *load) find(by *Object, name string, record bool) *query {
	l.query = query{system: l.system, name: name, by: by, record: record, found: absent}
	q := &l.query
	switch {
	case l.self != nil && l.libc.isSelf(name):
		q.try(l.self, Place{Rule: Interpreter})
	case !strings.ContainsAny(name, "/$"):
		l.libc.search(q, l.libraryPath)
	default:
		for _, q.name = range l.libc.expand(name, by.file.origin) {
			if strings.Contains(q.name, "/") {
				q.file(q.name, Path)
			} else {
				l.libc.search(q, l.libraryPath)
			}
			if q.found != absent {
				break
			}
		}
	}
	return q
}

func (l *load) addMissing(by *Object, name string) *Missing {
	at := slices.IndexFunc(l.Missing, func(m Missing) bool { return m.Name == name })
	if at < 0 {
		q := l.find(by, name, true)
		at, l.Missing = len(l.Missing), append(l.Missing, Missing{Name: name, Tried: q.tried, Fatal: q.found.fatal})
	}
	m := &l.Missing[at]
	if !slices.Contains(m.By, by) {
		m.By = append(m.By, by)
	}
	return m
}
