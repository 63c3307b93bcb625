package cmakeparse

import (
	"slices"
	"sync"

	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/graph/build"
)

// history holds the plan's commands against what the build tool recorded in the user's tree, whose own
// build system may be older than the plan.
type history struct {
	tree   *buildTree
	system *buildSystem

	ninjaLog       func() *ninja.Log
	ninjaDeps      func() map[string][]string
	generations    func() map[string]build.Generation
	autogen        func() map[string]build.Generation
	own            func() *history
	inDefaultBuild func() map[string]bool
	recipes        sync.Map
	regularFiles   sync.Map
	// changedFiles remembers files.differs, since a target's units share one flags.make.
	changedFiles sync.Map
}

func newHistory(system *buildSystem) *history {
	t := system.tree
	h := &history{tree: t, system: system}
	h.ninjaLog = sync.OnceValue(func() *ninja.Log {
		text, _ := t.files.text(t.path(".ninja_log"))
		return ninja.ParseLog(text)
	})
	h.ninjaDeps = sync.OnceValue(func() map[string][]string {
		data, _ := t.files.read(t.path(".ninja_deps"))
		return ninja.ParseDeps(data)
	})
	h.generations, h.autogen = sync.OnceValue(h.indexGenerations), sync.OnceValue(h.indexAutogen)
	h.own, h.inDefaultBuild = sync.OnceValue(h.readOwn), sync.OnceValue(system.defaultBuild)
	return h
}

func (h *history) differs(path string) bool {
	known, ok := h.changedFiles.Load(path)
	if !ok {
		known = h.system.files.differs(path)
		h.changedFiles.Store(path, known)
	}
	return known == true
}

// LinkedAsPlanned reports whether the product's output exists and its present link command made it.
func (h *history) LinkedAsPlanned(p *build.Product) bool {
	if _, err := h.tree.files.stat(p.Output); err != nil {
		return false
	}
	step := h.system.links[p.Target.Name]
	if step.statement != nil {
		_, same := h.ninjaLog().Ran(step.statement)
		return same
	}
	changed := func(file string) bool { return h.differs(file) || !h.tree.files.newer(p.Output, file) }
	return step.commandFiles != nil && !slices.ContainsFunc(step.commandFiles, changed)
}

// CompiledBy relies, for Makefiles, on flags.make, which also has each source's own flags as comments.
func (h *history) CompiledBy(u *build.Unit) build.Maker {
	var known, same bool
	if step := h.system.units[u.Object]; step.statement != nil {
		if known, same = h.ninjaLog().Ran(step.statement); same && step.preprocess != nil {
			known, same = h.ninjaLog().Ran(step.preprocess)
		}
	} else if step.commandFiles != nil {
		flags := step.commandFiles[0]
		same = !h.differs(flags) && !h.tree.files.newer(flags, u.Object)
		known = same || exists(u.Object)
	}
	switch {
	case !known:
		return build.Unrecorded
	case same:
		return build.SameCommand
	}
	return build.OtherCommand
}

func (h *history) Watched() []string { return h.tree.files.watchedPaths() }
