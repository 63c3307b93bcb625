package audit

import (
	"context"
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
)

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
	root := s.Objects[0].Module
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

// findOpener returns the first new object of a scene that calls dlopen, or nil. The C library does not count.
func (a *auditor) findOpener(s *scene) *loader.Object {
	for _, object := range s.fresh() {
		if memo.Get(&a.callsDlopen, object.Module, func() bool { return !loader.IsCoreRuntime(object.Name) && object.Module.ImportsDlopen() }) {
			return object
		}
	}
	return nil
}
