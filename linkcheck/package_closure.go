package linkcheck

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// consumerClosure lists what a consumer loads, and the libraries that it only links.
func consumerClosure(tree *install.Tree, c *consumer.Consumer) Loaded {
	root := Loaded{Name: c.Name, Path: c.Name, Reason: string(c.Kind)}
	shown := func(path string) string {
		if file := tree.At(path); file != nil {
			return file.Name
		}
		return filepath.Clean(strings.Clone(path))
	}
	if c.Process != nil && len(c.Process.Objects) > 0 {
		root.Needs = needsOf(c.Process, c.Process.Objects[0], shown)
	}
	if c.Link == nil {
		return root
	}
	for _, in := range c.Link.Inputs {
		_, isObject := in.File.(*objfile.Object)
		isUsed := in.Pulled > 0 && in.Script == "" || in.Module() != nil && !in.Dropped && !loader.IsCoreRuntime(in.NeededName())
		isListed := slices.ContainsFunc(root.Needs, func(need Loaded) bool { return fspath.Resolved(need.Path) == fspath.Resolved(shown(in.Path)) })
		if !isObject && !isListed && in.NeededBy == nil && (isUsed || tree.At(in.Path) != nil) {
			root.Needs = append(root.Needs, Loaded{Name: filepath.Base(shown(in.Path)), Path: shown(in.Path), Reason: "on the link line"})
		}
	}
	for _, problem := range c.Link.Problems {
		if problem.Kind == linker.NotFound {
			root.Needs = append(root.Needs, Loaded{Name: strings.Clone(problem.Name), Reason: "not found"})
		}
	}
	return root
}

func needsOf(process *loader.Process, object *loader.Object, shown func(string) string) (needs []Loaded) {
	for _, name := range object.Module.Needed {
		need := Loaded{Name: strings.Clone(name), Reason: "not found"}
		if loaded := process.Loaded(name); loaded != nil && loaded.Found.Rule != loader.StandIn {
			if need.Path, need.Reason = shown(loaded.Path), "already loaded"; loaded.Parent == object && loaded.Name == name {
				need.Reason, need.Needs = string(loaded.Found.Rule), needsOf(process, loaded, shown)
			}
		}
		needs = append(needs, need)
	}
	return needs
}
