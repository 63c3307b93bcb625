package link

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// fixNotLoaded says where a library is that the loader does not find, and how the build can lead to it.
func fixNotLoaded(p *pass, d *diagnostic, g group) {
	f := g[0]
	dir := directoryOf(p, f)
	if route := p.Routes.Path(f.Link.Target, providerOf(p, f)); route != nil {
		d.notes = append(d.notes, lookup.Chain(route))
	}
	if dir != "" {
		adviseRunPath(p, d, g, dir)
		return
	}
	if file := p.Libraries.WithSONAME(f.Name, f.User); file != nil {
		d.notes = append(d.notes, fmt.Sprintf("The link uses %s, whose SONAME is %s, but no file has that name.", file.Path, f.Name))
	}
	d.fixes = []fix{newFix("install " + f.Name + ", or list it as host-provided in the settings")}
}

// directoryOf returns where the library is, if it is anywhere the build knows of.
func directoryOf(p *pass, f *failure) string {
	dirs := []string{filepath.Dir(f.User.Path)}
	if file := p.Libraries.WithSONAME(f.Name, f.User); file != nil {
		dirs = append(dirs, filepath.Dir(file.Path))
	}
	for _, object := range f.Load.Process.Objects {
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
		setting = "CMAKE_" + setting
		if build.IsTrue(source.Value) || build.IsTrue(p.Plan.Cache[setting]) {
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
