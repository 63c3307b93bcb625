package audit

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

// openPlugins judges the libraries that no program loads. Those that others need wait for a later
// round, by which time most have been judged where they are used.
func (l *loads) openPlugins(ctx context.Context) error {
	for {
		waiting := slices.DeleteFunc(slices.Clone(l.binaries), func(b *binary) bool { return b.loaded || b.module.Static })
		if len(waiting) == 0 {
			return nil
		}
		first := len(l.contexts)
		if err := l.loadEach(ctx, outermost(waiting), l.openPlugin); err != nil {
			return err
		}
		l.rehost(l.contexts[first:])
	}
}

// outermost leaves out the libraries that another needs, unless that would leave none.
func outermost(libraries []*binary) []*binary {
	needed := map[string]bool{}
	for _, b := range libraries {
		for _, name := range b.module.Needed {
			needed[path.Base(name)] = true
		}
	}
	outer := slices.DeleteFunc(slices.Clone(libraries), func(b *binary) bool {
		return needed[path.Base(b.path)] || needed[b.module.SONAME]
	})
	if len(outer) == 0 {
		return libraries[:1]
	}
	return outer
}

// openPlugin gives a library the benefit of the doubt: it takes the path and the host that suit it best.
func (l *loads) openPlugin(b *binary) (*loadContext, error) {
	paths := append([]string{b.path}, b.aliases...)
	if b.named && len(b.aliases) > 0 {
		paths = b.aliases
	}
	var best *loadContext
	for _, name := range paths {
		process, err := l.model.Load(name)
		if err != nil {
			return nil, err
		}
		alone := &loadContext{Process: process, file: b, entry: process.Objects[0], kind: plugin, certain: b.named || l.options.SelfContained}
		alone.certain = alone.certain || l.options.Target != "" && l.confined && l.Kind != artifact.Wheel
		if s := l.bestHost(alone); best == nil || s.faults() < best.faults() {
			best = s
		}
		if best.faults() == 0 {
			break
		}
	}
	return l.allowForClash(best), nil
}

// allowForClash covers a plugin that loads alone, but whose every host has already loaded another
// library under a name that it needs.
func (l *loads) allowForClash(alone *loadContext) *loadContext {
	if alone.host != nil || alone.faults() > 0 || !alone.Dynamic() {
		return alone
	}
	worse := alone
	for _, host := range l.hosts {
		if host.kind != program || !suits(alone.entry.Module, host.entry.Module) {
			continue
		}
		clashes := slices.ContainsFunc(alone.Objects[1:], func(own *loader.Object) bool {
			other := host.Loaded(own.Name)
			return other != nil && other.Module != own.Module && l.realPath(other.Path) != l.realPath(own.Path)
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

// hosting returns the context of a plugin when this context opens it, or nil if it cannot.
func (s *loadContext) hosting(alone *loadContext) *loadContext {
	process, err := s.Dlopen(s.opener, alone.entry.Path)
	if err != nil || len(process.Objects) == process.Inherited || process.Objects[process.Inherited].Found.Rule == loader.StandIn {
		return nil
	}
	hosted := *alone
	hosted.Process, hosted.host, hosted.entry = process, s, process.Objects[process.Inherited]
	return &hosted
}

// rehost lets the libraries of one round host each other, as a framework hosts its modules.
func (l *loads) rehost(contexts []*loadContext) {
	for _, s := range contexts {
		if s.kind == plugin && s.host == nil && len(s.Missing) == 0 {
			*s = *l.bestHost(s)
			if s.opener != nil {
				s.opener = cmp.Or(l.findOpener(s), s.entry)
			}
		}
	}
}

// faults weighs a library above any number of symbols.
func (s *loadContext) faults() int {
	const library = 1 << 20
	return library*(len(s.Missing)+len(s.Versions)) + len(s.Unresolved)
}

// bestHost returns the context of a plugin in the host that leaves it the fewest faults, or alone as it is.
func (l *loads) bestHost(alone *loadContext) *loadContext {
	if l.namedHost != nil {
		return cmp.Or(l.namedHost.hosting(alone), alone)
	}
	if hosted := l.inMuslHost(alone); hosted != nil {
		return hosted
	}
	const mostTries = 16
	best, tries := alone, 0
	for _, host := range l.hosts {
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

// inMuslHost tries a plugin for glibc on a system that has only musl, which answers to libc.so.6 but lacks some of
// it. It returns nil if a build for musl lies beside it, as packages that carry both have.
func (l *loads) inMuslHost(alone *loadContext) *loadContext {
	if !l.closed || !alone.NoLoader || !loader.NeedsGlibc(alone.entry.Module) {
		return nil
	}
	twin := strings.NewReplacer("glibc", "musl", "gnu", "musl").Replace(path.Base(alone.file.path))
	if slices.ContainsFunc(l.binaries, func(b *binary) bool { return loader.NeedsMusl(b.module) && path.Base(b.path) == twin }) {
		return nil
	}
	var best *loadContext
	for _, host := range l.hosts {
		if host.kind == program && host.Musl() && !host.NoLoader && host.entry.Module.Arch == alone.entry.Module.Arch {
			if hosted := host.hosting(alone); hosted != nil && (best == nil || hosted.faults() < best.faults()) {
				best = hosted
			}
		}
	}
	return best
}

func (s *loadContext) descendsFrom(other *loadContext) bool {
	return s == other || s.host != nil && s.host.descendsFrom(other)
}

// helps is a quick test of whether a host has something that a plugin lacks.
func (s *loadContext) helps(guest *loadContext) bool {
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
		if slices.ContainsFunc(s.Objects, func(o *loader.Object) bool { return load.Defines(o.Module, &guest.Unresolved[i].Symbol) }) {
			return true
		}
	}
	return false
}
