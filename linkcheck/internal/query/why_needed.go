package query

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/objfile"
)

// neededChain returns the shortest run of DT_NEEDED entries from the output to a matching library.
func (q question) neededChain(matches func(string) bool) []string {
	if q.link == nil || q.link.Process == nil {
		return nil
	}
	type step struct {
		module *objfile.Module
		names  []string
	}
	seen := map[string]bool{}
	for queue := []step{{q.link.Module, []string{filepath.Base(q.link.Output)}}}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].module.Needed {
			loaded, names := q.link.Process.Loaded(name), append(slices.Clone(queue[0].names), name)
			if matches(name) || loaded != nil && matches(loaded.Module.Path) || loaded == nil && q.isSONAMEOf(name, matches) {
				return names
			}
			if loaded != nil && !seen[name] {
				seen[name], queue = true, append(queue, step{loaded.Module, names})
			}
		}
	}
	return nil
}

// isSONAMEOf recognises a stub, which has a SONAME that no file is named after.
func (q question) isSONAMEOf(name string, matches func(string) bool) bool {
	return slices.ContainsFunc(q.Plan.Graph.Targets(), func(t *graph.Target) bool { return matches(t.File) && q.sonameOf(t) == name })
}

func (q question) sonameOf(t *graph.Target) string {
	if t.File == "" || t.Type == graph.StaticLibrary {
		return ""
	}
	if shared, ok := library.FileAt(q.Files, t.File).(*objfile.Module); ok {
		return shared.SONAME
	}
	return ""
}

// carrierOf returns the last library in a DT_NEEDED chain that some edges lead to.
func (q question) carrierOf(needed []string) *graph.Target {
	for _, name := range slices.Backward(needed[1:]) {
		if loaded := q.link.Process.Loaded(name); loaded != nil {
			if target := q.TargetAt(loaded.Module.Path); len(q.route(target)) > 0 {
				return target
			}
		}
	}
	return nil
}
