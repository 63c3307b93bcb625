package link

import (
	"cmp"
	"fmt"
	"path/filepath"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

// fromLoad applies a rule that audit shares to a build tree.
func fromLoad(shared *load.Rule) rule {
	return rule{shared.Check, func(p *pass, f *failure) *cause {
		if f.Load == nil {
			return nil
		}
		key := shared.Cause(&treeHost{pass: p}, *f.Load)
		if key == "" {
			return nil
		}
		// A baseline knows each target's own libraries and symbols, so unlike ones stay in separate findings.
		key = keyOf(key, f.Name)
		if f.Load.Kind == loader.NoVersion {
			key = keyOf(key, f.Version)
		}
		// Each library that misses a file needs its own run path.
		if f.Load.Kind == loader.NotFound && f.User.Target != f.Link.Target {
			key = keyOf(key, f.User.Path)
		}
		return &cause{key: key, describe: func(g group) diagnostic { return describeLoad(p, shared, g) }}
	}}
}

func describeLoad(p *pass, shared *load.Rule, g group) diagnostic {
	f, host := g[0], &treeHost{pass: p, group: g}
	host.d.at = p.edgeTo(f.Link.Target, cmp.Or(providerOf(p, f), f.User.Target))
	var told load.Diagnostic
	for _, f := range g {
		shared.Describe(&told, host, *f.Load)
	}
	d := host.d
	d.effect, d.reason, d.libraries, d.searched = shared.Effect, told.Reason, told.Libraries.Names, told.Searched
	d.notes = append(told.Notes(), d.notes...)
	for _, advice := range told.Advice.Names {
		d.fixes = append(d.fixes, newFix(advice))
	}
	return d
}

// providerOf returns the target or item by which the failing target gets the library at fault, or nil.
func providerOf(p *pass, f *failure) *graph.Target {
	if f.Name == "" || f.Load.Kind == loader.LateSanitizer {
		return nil
	}
	if file := p.Libraries.WithSONAME(f.Name, f.User); file != nil {
		if provider := p.Libraries.ProviderTarget(file, f.User); p.Routes.Path(f.Link.Target, provider) != nil {
			return provider
		}
	}
	return nil
}

// treeHost is a build tree as the load rules see it. It gathers the line at fault and the patches in d.
type treeHost struct {
	pass  *pass
	group group
	d     diagnostic
	fixed bool
}

func (h *treeHost) Display(path string) string { return path }

func (h *treeHost) Argument(path string) string { return path }

func (h *treeHost) Name(object *loader.Object) string {
	return h.pass.UserName(h.pass.LoadedUser(object))
}

// Copies gives the library that the link used.
func (h *treeHost) Copies(name string, by *loader.Object) []load.Copy {
	if file := h.pass.Libraries.WithSONAME(name, h.pass.LoadedUser(by)); file != nil {
		return []load.Copy{{Path: file.Path, Module: file}}
	}
	return nil
}

// Fix makes one patch for the whole group.
func (h *treeHost) Fix(*load.Diagnostic, loader.Failure) {
	if h.fixed {
		return
	}
	h.fixed = true
	p, d, f := h.pass, &h.d, h.group[0]
	switch f.Load.Kind {
	case loader.NoInterpreter:
		d.at = p.Commands.SourceOf(f.Link.Target, f.Name).Blame
	case loader.NotFound:
		fixNotLoaded(p, d, h.group)
	case loader.HostLibrary:
		d.notes = []string{p.UserName(f.User) + " needs it, and this machine does not have it."}
	case loader.Undefined:
		loaded, better := load.BetterCopy(h, *f.Load)
		d.at = p.edgeTo(f.Link.Target, p.TargetAt(better.Path))
		d.fixes = []fix{newFix(fmt.Sprintf("put %s before %s in the search path, or remove the old copy", filepath.Dir(better.Path), loaded.Found.Dir))}
	case loader.Unrelocated:
		if p.Builds(f.User.Target) {
			d.at = p.Commands.SourceOf(f.User.Target, "pack-").Blame
		}
	case loader.StubLoaded:
		d.fixes = []fix{newFix("keep " + f.Load.In.Found.Dir + " off the run path and LD_LIBRARY_PATH")}
	case loader.LateSanitizer:
		const option = "-fsanitize=address"
		direct := newFix("link " + prose.List(names(h.group.targets()), 3) + " with " + option)
		for _, program := range h.group.targets() {
			direct.changes = append(direct.changes, patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: option})
		}
		d.notes, d.fixes = []string{lookup.Chain(p.Routes.Path(f.Link.Target, f.User.Target))}, []fix{direct}
	}
}
