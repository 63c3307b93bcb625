package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

var libraryNotLoaded = &Rule{
	Name:    "library-not-loaded",
	Summary: "The program links, but the loader will not find one of its libraries from the build tree.",
	Explanation: `The loader searches for each DT_NEEDED entry afresh, and knows nothing of the paths on the link
line. CMake's run path normally covers the build tree, but it can be turned off, and a DT_RUNPATH
does not serve the dependencies of a dependency. LD_LIBRARY_PATH is taken from linkgraph's own
environment.`,
	diagnose: diagnoseNotLoaded,
}

func diagnoseNotLoaded(q *inquiry, f *failure) *cause {
	if f.stage != byLoader || f.Kind != linker.NotFound {
		return nil
	}
	key := f.Name
	if f.user.target != f.link.Target {
		key = keyOf(f.Name, f.user.path)
	}
	return &cause{key: key, describe: func(g group) account {
		told := account{
			reason: "the loader will not find " + f.Name, libraries: []string{f.Name}, searched: f.Tried, at: q.edgeTo(f.link.Target, f.user.target),
			notes: []string{fmt.Sprintf("%s needs it, and it is in none of the %s the loader searches (-v lists them).", q.userName(f.user), prose.Count(len(f.Tried), "place"))},
		}
		if f.Detail != "" {
			told.reason, told.notes = "the loader cannot use "+f.Name, []string{f.Detail}
			return told
		}
		dir := q.directoryOf(f)
		if file := q.withSONAME(f.Name, f.user); file != nil {
			provider := q.providerTarget(file, f.user)
			if route := q.path(f.link.Target, provider); route != nil {
				told.at, told.notes = q.edgeTo(f.link.Target, provider), append(told.notes, chain(route))
			}
			if dir == "" {
				told.notes = append(told.notes, fmt.Sprintf("The link uses %s, whose SONAME is %s, but no file has that name.", file.Path, f.Name))
			}
		}
		if dir == "" {
			told.remedies = []remedy{newRemedy("install " + f.Name + ", or list it as host-provided in the settings")}
		} else {
			q.adviseRunPath(&told, g, dir)
		}
		return told
	}}
}

// directoryOf returns where the library is, if it is anywhere the build knows of.
func (q *inquiry) directoryOf(f *failure) string {
	dirs := []string{filepath.Dir(f.user.path)}
	if file := q.withSONAME(f.Name, f.user); file != nil {
		dirs = append(dirs, filepath.Dir(file.Path))
	}
	for _, object := range f.process.Objects {
		dirs = slices.Concat(dirs, object.Module.RunPath, object.Module.RPath)
	}
	for _, dir := range append(dirs, q.searchDirs(f)...) {
		if _, ok := q.Locate(filepath.Join(dir, f.Name)); ok && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

func (q *inquiry) adviseRunPath(told *account, g group, dir string) {
	f := g[0]
	for _, setting := range []string{"SKIP_RPATH", "SKIP_BUILD_RPATH", "BUILD_WITH_INSTALL_RPATH"} {
		source := q.sourceOf(f.link.Target, setting)
		if setting = "CMAKE_" + setting; build.IsTrue(source.value) || build.IsTrue(q.Plan.Cache[setting]) {
			if build.IsTrue(source.value) {
				told.at, setting = source.blame, source.item
			}
			told.notes = append(told.notes, fmt.Sprintf("It is in %s, but %s keeps that out of the run path.", dir, setting))
			told.remedies = []remedy{newRemedy("turn " + setting + " off (CMAKE_SKIP_INSTALL_RPATH affects installed files only), or run with LD_LIBRARY_PATH=" + dir)}
			return
		}
	}
	addPath := func(targets []*graph.Target) (changes []patch.Change) {
		for _, target := range targets {
			if !slices.Contains(q.LinkOf(target).Module.RunPath, dir) {
				changes = append(changes, patch.SetProperty{Target: target, Name: "BUILD_RPATH", Value: q.pathSpelling(dir)})
			}
		}
		return changes
	}
	if q.LinkOf(f.user.target) != nil {
		needers := distinct(g, func(f *failure) *graph.Target { return f.user.target })
		told.notes = append(told.notes, "It is in "+dir+", which is not in the run path.")
		told.remedies = []remedy{newRemedy("add its directory to the run path of "+prose.List(names(needers), 3), addPath(needers)...)}
		return
	}
	told.notes = append(told.notes, fmt.Sprintf("It is in %s. A DT_RUNPATH serves only the file that has it, and %s has none that leads there.", dir, q.userName(f.user)))
	inherit := newRemedy("write the run path as DT_RPATH, which libraries inherit", addPath(g.targets())...)
	for _, target := range g.targets() {
		inherit.changes = append(inherit.changes, patch.AddLinkOption{Target: target, Visibility: graph.Private, Option: "LINKER:--disable-new-dtags"})
	}
	path := filepath.Join(dir, f.Name)
	provider := q.TargetAt(path)
	told.remedies = []remedy{inherit, q.keepLoaded(g.targets(), provider, q.fileSpelling(path, provider))}
}
