package cmakeparse

import (
	"cmp"
	"path/filepath"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// describeProducts adds what the codemodel knows to each product.
func describeProducts(t *build.Plan, model *fileapi.Codemodel) map[string]trace.Built {
	products := map[string]*build.Product{}
	for _, p := range t.Products {
		p.Target.File, products[p.Target.Name] = p.Output, p
	}
	custom := map[string]bool{}
	for _, target := range model.Targets {
		custom[target.Name] = target.Type == "UTILITY"
	}
	built := map[string]trace.Built{}
	for _, target := range model.Targets {
		kind, p := graph.Type(target.Type), products[target.Name]
		if target.Imported || p == nil && !kind.IsLinked() && kind != graph.StaticLibrary {
			continue
		}
		if p == nil {
			p = newProduct(target.Name)
			t.Products = append(t.Products, p)
		}
		if kind.IsLinked() && p.Link == nil || kind == graph.StaticLibrary && p.Output == "" {
			p.Unreadable = cmp.Or(p.Unreadable, "the build system has no link command for it")
		}
		p.Target.Type, p.Target.Dir = kind, fspath.Absolute(t.SourceDir, target.Paths.Source)
		p.Target.Defined = target.Stack(t.SourceDir, target.Backtrace)
		p.AfterCustomStep = target.Dependencies.Any(custom)
		if len(target.Artifacts) > 0 && p.Output != "" {
			if artifact := fspath.Absolute(t.BuildDir, target.Artifacts[0].Path); artifact != p.Output {
				p.NameLink = artifact
			}
		}
		for _, destination := range target.Install.Destinations {
			p.InstallDirs = append(p.InstallDirs, destination.Path)
		}
		describeUnits(t, p, target)
		built[target.Name] = trace.Built{Type: kind, File: p.Output, LinkLanguage: target.Link.Language}
	}
	return built
}

func describeUnits(t *build.Plan, p *build.Product, target *fileapi.Target) {
	settings := map[*fileapi.CompileGroup]*build.Unit{}
	bySource := map[string]*build.Unit{}
	for _, source := range target.Sources {
		group := target.Group(source.CompileGroupIndex)
		if group == nil {
			continue
		}
		if settings[group] == nil {
			settings[group] = unitSettings(group)
		}
		bySource[filepath.Clean(fspath.Absolute(t.SourceDir, source.Path))] = settings[group]
	}
	for _, unit := range p.Units {
		if s := bySource[filepath.Clean(unit.Source)]; s != nil {
			unit.Language, unit.Flags, unit.Defines, unit.IncludeDirs = s.Language, s.Flags, s.Defines, s.IncludeDirs
		}
	}
}

func unitSettings(group *fileapi.CompileGroup) *build.Unit {
	unit := &build.Unit{Language: group.Language}
	for _, fragment := range group.CompileCommandFragments {
		unit.Flags = append(unit.Flags, words.Split(fragment.Fragment)...)
	}
	for _, define := range group.Defines {
		unit.Defines = append(unit.Defines, define.Define)
	}
	for _, include := range group.Includes {
		unit.IncludeDirs = append(unit.IncludeDirs, include.Path)
	}
	return unit
}
