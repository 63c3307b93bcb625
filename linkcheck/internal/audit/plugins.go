package audit

import (
	"cmp"
	"context"
	"path"
	"slices"

	"linkgraph/linkcheck/internal/loader"
)

// openPlugins judges the libraries that no program loads. Those that others need wait for a later
// round, by which time most have been judged where they are used.
func (a *auditor) openPlugins(ctx context.Context) error {
	for {
		waiting := slices.DeleteFunc(slices.Clone(a.members), func(m *member) bool { return m.loaded || m.shared.Static })
		if len(waiting) == 0 {
			return nil
		}
		first := len(a.scenes)
		if err := a.stage(ctx, outermost(waiting), a.openPlugin); err != nil {
			return err
		}
		a.rehost(a.scenes[first:])
	}
}

// outermost leaves out the libraries that another needs, unless that would leave none.
func outermost(libraries []*member) []*member {
	needed := map[string]bool{}
	for _, m := range libraries {
		for _, name := range m.shared.Needed {
			needed[path.Base(name)] = true
		}
	}
	outer := slices.DeleteFunc(slices.Clone(libraries), func(m *member) bool {
		return needed[path.Base(m.path)] || needed[m.shared.SONAME]
	})
	if len(outer) == 0 {
		return libraries[:1]
	}
	return outer
}

// openPlugin gives a library the benefit of the doubt: it takes the path and the host that suit it best.
func (a *auditor) openPlugin(m *member) (*scene, error) {
	paths := append([]string{m.path}, m.aliases...)
	if m.named && len(m.aliases) > 0 {
		paths = m.aliases
	}
	var best *scene
	for _, name := range paths {
		process, err := a.model.Load(name)
		if err != nil {
			return nil, err
		}
		alone := &scene{Process: process, file: m, entry: process.Objects[0], kind: plugin, certain: m.named || a.options.SelfContained}
		if s := a.bestHost(alone); best == nil || s.faults() < best.faults() {
			best = s
		}
		if best.faults() == 0 {
			break
		}
	}
	return a.allowForClash(best), nil
}

// allowForClash covers a plugin that loads alone, but whose every host has already loaded another
// library under a name that it needs.
func (a *auditor) allowForClash(alone *scene) *scene {
	if alone.host != nil || alone.faults() > 0 || !alone.Dynamic() {
		return alone
	}
	worse := alone
	for _, host := range a.hosts {
		if host.kind != program || !suits(alone.entry.Module, host.entry.Module) {
			continue
		}
		clashes := slices.ContainsFunc(alone.Objects[1:], func(own *loader.Object) bool {
			other := host.Loaded(own.Name)
			return other != nil && other.Module != own.Module && a.realPath(other.Path) != a.realPath(own.Path)
		})
		if !clashes {
			return alone
		}
		hosted := host.hosting(alone)
		if hosted == nil || hosted.faults() == 0 {
			return alone
		}
		// Some other program may be its host.
		worse, hosted.certain = hosted, false
	}
	return worse
}

// hosting returns the scene of a plugin when this scene opens it, or nil if it cannot.
func (s *scene) hosting(alone *scene) *scene {
	process, err := s.Dlopen(s.opener, alone.entry.Path)
	if err != nil || len(process.Objects) == process.Inherited || process.Objects[process.Inherited].Found.Rule == loader.StandIn {
		return nil
	}
	hosted := *alone
	hosted.Process, hosted.host, hosted.entry = process, s, process.Objects[process.Inherited]
	return &hosted
}

// rehost lets the libraries of one round host each other, as a framework hosts its modules.
func (a *auditor) rehost(scenes []*scene) {
	for _, s := range scenes {
		if s.kind == plugin && s.host == nil && len(s.Missing) == 0 {
			*s = *a.bestHost(s)
			if s.opener != nil {
				s.opener = cmp.Or(a.findOpener(s), s.entry)
			}
		}
	}
}

// faults weighs a library above any number of symbols.
func (s *scene) faults() int {
	const library = 1 << 20
	return library*(len(s.Missing)+len(s.Versions)) + len(s.Unresolved)
}

// bestHost returns the scene of a plugin in the host that leaves it the fewest faults, or alone as it is.
func (a *auditor) bestHost(alone *scene) *scene {
	const mostTries = 16
	best, tries := alone, 0
	for _, host := range a.hosts {
		if best.faults() == 0 || tries == mostTries {
			break
		}
		if host.descendsFrom(alone) || !host.helps(best) {
			continue
		}
		tries++
		if hosted := host.hosting(alone); hosted != nil && hosted.faults() < best.faults() {
			best = hosted
		}
	}
	return best
}

func (s *scene) descendsFrom(other *scene) bool {
	return s == other || s.host != nil && s.host.descendsFrom(other)
}

// helps is a quick test of whether a host has something that a plugin lacks.
func (s *scene) helps(guest *scene) bool {
	if !suits(guest.entry.Module, s.entry.Module) {
		return false
	}
	names := make([]string, 0, len(guest.Missing)+len(guest.Versions))
	for _, missing := range guest.Missing {
		if found, place := s.Search(s.Objects[0], missing.Name); found != "" && (place.Rule == loader.RPath || s.Musl()) {
			return true
		}
		names = append(names, missing.Name)
	}
	for _, version := range guest.Versions {
		if object := s.Loaded(version.In.Name); object != nil && object.Module != version.In.Module {
			return true
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return s.Loaded(name) != nil }) {
		return true
	}
	const samples = 8
	for i := 0; i < len(guest.Unresolved); i += 1 + len(guest.Unresolved)/samples {
		if slices.ContainsFunc(s.Objects, func(o *loader.Object) bool { return defines(o.Module, &guest.Unresolved[i].Symbol) }) {
			return true
		}
	}
	return false
}
