package link

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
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

func diagnoseNotLoaded(p *pass, f *failure) *cause {
	if f.How != replay.ByLoader || f.Kind != linker.NotFound {
		return nil
	}
	key := f.Name
	if f.User.Target != f.Link.Target {
		key = keyOf(f.Name, f.User.Path)
	}
	return &cause{key: key, describe: func(g group) diagnostic {
		d := diagnostic{
			reason: "the loader will not find " + f.Name, libraries: []string{f.Name}, searched: f.Tried, at: p.edgeTo(f.Link.Target, f.User.Target),
			notes: []string{fmt.Sprintf("%s needs it, and it is in none of the %s the loader searches (-v lists them).", p.UserName(f.User), prose.Count(len(f.Tried), "place"))},
		}
		if f.Detail != "" {
			d.reason, d.notes = "the loader cannot use "+f.Name, []string{f.Detail}
			return d
		}
		dir := directoryOf(p, f)
		if file := p.Libraries.WithSONAME(f.Name, f.User); file != nil {
			provider := p.Libraries.ProviderTarget(file, f.User)
			if route := p.Routes.Path(f.Link.Target, provider); route != nil {
				d.at, d.notes = p.edgeTo(f.Link.Target, provider), append(d.notes, lookup.Chain(route))
			}
			if dir == "" {
				d.notes = append(d.notes, fmt.Sprintf("The link uses %s, whose SONAME is %s, but no file has that name.", file.Path, f.Name))
			}
		}
		if dir == "" {
			d.fixes = []fix{newFix("install " + f.Name + ", or list it as host-provided in the settings")}
		} else {
			adviseRunPath(p, &d, g, dir)
		}
		return d
	}}
}

// directoryOf returns where the library is, if it is anywhere the build knows of.
func directoryOf(p *pass, f *failure) string {
	dirs := []string{filepath.Dir(f.User.Path)}
	if file := p.Libraries.WithSONAME(f.Name, f.User); file != nil {
		dirs = append(dirs, filepath.Dir(file.Path))
	}
	for _, object := range f.Process.Objects {
		dirs = slices.Concat(dirs, object.Module.RunPath, object.Module.RPath)
	}
	for _, dir := range append(dirs, p.Providers.SearchDirs(f)...) {
		if _, ok := p.Locate(filepath.Join(dir, f.Name)); ok && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

func adviseRunPath(p *pass, d *diagnostic, g group, dir string) {
	f := g[0]
	for _, setting := range []string{"SKIP_RPATH", "SKIP_BUILD_RPATH", "BUILD_WITH_INSTALL_RPATH"} {
		source := p.Commands.SourceOf(f.Link.Target, setting)
		if setting = "CMAKE_" + setting; build.IsTrue(source.Value) || build.IsTrue(p.Plan.Cache[setting]) {
			if build.IsTrue(source.Value) {
				d.at, setting = source.Blame, source.Item
			}
			d.notes = append(d.notes, fmt.Sprintf("It is in %s, but %s keeps that out of the run path.", dir, setting))
			d.fixes = []fix{newFix("turn " + setting + " off (CMAKE_SKIP_INSTALL_RPATH affects installed files only), or run with LD_LIBRARY_PATH=" + dir)}
			return
		}
	}
	addPath := func(targets []*graph.Target) (changes []patch.Change) {
		for _, target := range targets {
			if !slices.Contains(p.LinkOf(target).Module.RunPath, dir) {
				changes = append(changes, patch.SetProperty{Target: target, Name: "BUILD_RPATH", Value: p.pathSpelling(dir)})
			}
		}
		return changes
	}
	if p.LinkOf(f.User.Target) != nil {
		needers := lists.Distinct(g, func(f *failure) *graph.Target { return f.User.Target })
		d.notes = append(d.notes, "It is in "+dir+", which is not in the run path.")
		d.fixes = []fix{newFix("add its directory to the run path of "+prose.List(names(needers), 3), addPath(needers)...)}
		return
	}
	d.notes = append(d.notes, fmt.Sprintf("It is in %s. A DT_RUNPATH serves only the file that has it, and %s has none that leads there.", dir, p.UserName(f.User)))
	inherit := newFix("write the run path as DT_RPATH, which libraries inherit", addPath(g.targets())...)
	for _, target := range g.targets() {
		inherit.changes = append(inherit.changes, patch.AddLinkOption{Target: target, Visibility: graph.Private, Option: "LINKER:--disable-new-dtags"})
	}
	path := filepath.Join(dir, f.Name)
	provider := p.TargetAt(path)
	d.fixes = []fix{inherit, p.keepLoaded(g.targets(), provider, p.fileSpelling(path, provider))}
}
