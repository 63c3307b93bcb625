package audit

import (
	"context"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

// scene is one load: a program's start, or the opening of a library in a process.
type scene struct {
	*loader.Process
	// file is what fails if the load does.
	file *member
	// entry is the object that the load began with.
	entry *loader.Object
	// host is the scene that opened it. It is nil for a program, and for a plugin judged alone.
	host *scene
	// opener is the first object that calls dlopen. Without one the scene hosts no plugin.
	opener *loader.Object
	kind   sceneKind
	// certain is set when nothing unknown could supply what the load lacks.
	certain bool
	// foreign is set when the system that it is built for is not there to be read.
	foreign bool
}

type sceneKind int

const (
	program sceneKind = iota
	// opened is a library that a file asks dlopen for by name.
	opened
	// plugin is a library that nothing is known to load.
	plugin
)

// fresh lists the objects that this load added.
func (s *scene) fresh() []*loader.Object { return s.Objects[s.Inherited:] }

func (s *scene) severity() finding.Severity {
	if s.certain {
		return finding.Error
	}
	return finding.Warning
}

// effect says what a failure of this severity does to the scene's file.
func (s *scene) effect(severity finding.Severity) string {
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

// gaps lists the names that this load and its hosts lack, with nothing standing in.
func (s *scene) gaps() (names []string) {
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
func (s *scene) reaches(object *loader.Object, names []string) bool {
	queue := []*loader.Object{object}
	for i := 0; i < len(queue) && len(names) > 0; i++ {
		for _, name := range queue[i].Shared.Needed {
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

func (a *auditor) startPrograms(ctx context.Context) error {
	programs := slices.DeleteFunc(slices.Clone(a.members), func(m *member) bool { return !m.shared.Program })
	return a.stage(ctx, programs, func(m *member) (*scene, error) {
		process, err := a.model.Load(m.path)
		if err != nil {
			return nil, err
		}
		return &scene{Process: process, file: m, entry: process.Objects[0], certain: true}, nil
	})
}

// stage makes a scene of each file in parallel, then adds them in order, so that results do not vary.
func (a *auditor) stage(ctx context.Context, files []*member, load func(*member) (*scene, error)) error {
	scenes, errs, names := make([]*scene, len(files)), make([]error, len(files)), make([]string, len(files))
	for i, m := range files {
		names[i] = m.path
	}
	err := a.inParallel(ctx, "loading", names, func(i int) error {
		scenes[i], errs[i] = load(files[i])
		return nil
	})
	if err != nil {
		return err
	}
	first := len(a.scenes)
	for i, s := range scenes {
		if files[i].loaded = true; errs[i] != nil {
			a.unreadable = append(a.unreadable, unreadable{files[i].path, errs[i]})
		} else if s.Dynamic() {
			a.add(s)
		}
	}
	// Following a request adds a scene, whose own requests are followed in turn.
	for i := first; i < len(a.scenes) && ctx.Err() == nil; i++ {
		a.followRequests(a.scenes[i])
	}
	return ctx.Err()
}

func (a *auditor) add(s *scene) {
	s.foreign = a.isForeign(s)
	a.scenes = append(a.scenes, s)
	for _, object := range s.fresh() {
		if m := a.memberOf(object); m != nil {
			m.loaded = true
		}
	}
	if s.opener = a.findOpener(s); s.opener != nil {
		a.hosts = append(a.hosts, s)
	}
}

// isForeign tells a file for another kind of system from one whose own system lacks its loader.
func (a *auditor) isForeign(s *scene) bool {
	root := s.Objects[0].Shared
	switch {
	case s.host != nil:
		return s.host.foreign
	case !s.NoLoader:
		return false
	case !root.Program:
		return true
	case a.closed:
		return !a.runs(root.Arch)
	}
	return !a.runs(root.Arch) || loader.IsUsualInterpreter(root.Interpreter, root.Arch)
}
