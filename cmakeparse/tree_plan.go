package cmakeparse

import (
	"cmp"
	"slices"

	"linkgraph/graph/build"
)

// Tree and its parts are released types, so they stand beside the plan's own and are not aliases of them.

func treeOf(plan *build.Plan, err error) (*Tree, error) {
	if err != nil {
		return nil, err
	}
	t := &Tree{
		SourceDir: plan.SourceDir, BuildDir: plan.BuildDir, Config: plan.Config, CMakeVersion: plan.CMakeVersion,
		CrossCompiling: plan.CrossCompiling, Graph: plan.Graph, Caveats: plan.Caveats, Stale: plan.Stale, read: *plan,
	}
	t.Calls = convert(plan.Calls, func(call build.Call) Call { return Call(call) })
	t.Products = convert(plan.Products, func(p *build.Product) *Product {
		return &Product{
			Target: p.Target, Output: p.Output, NameLink: p.NameLink, Link: (*Command)(p.Link), ResponseFiles: p.ResponseFiles,
			Unreadable: p.Unreadable, Members: p.Members, AfterCustomStep: p.AfterCustomStep, InstallDirs: p.InstallDirs, read: p,
			Units: convert(p.Units, func(u *build.Unit) *Unit {
				return &Unit{Source: u.Source, Object: u.Object, Language: u.Language, Flags: u.Flags, Defines: u.Defines, IncludeDirs: u.IncludeDirs, read: u}
			}),
		}
	})
	return t, nil
}

// Plan returns a new plan from the tree's fields as they are now, or nil for a nil tree.
func (t *Tree) Plan() *build.Plan {
	if t == nil {
		return nil
	}
	plan := t.read
	plan.SourceDir, plan.BuildDir, plan.Config, plan.CMakeVersion = t.SourceDir, t.BuildDir, t.Config, t.CMakeVersion
	plan.CrossCompiling, plan.Graph, plan.Caveats, plan.Stale = t.CrossCompiling, t.Graph, t.Caveats, t.Stale
	plan.Calls = convert(t.Calls, func(call Call) build.Call { return build.Call(call) })
	plan.Products = convert(t.Products, (*Product).plan)
	return &plan
}

func (p *Product) plan() *build.Product {
	q := *cmp.Or(p.read, &build.Product{})
	q.Target, q.Output, q.NameLink, q.Link, q.ResponseFiles = p.Target, p.Output, p.NameLink, (*build.Command)(p.Link), p.ResponseFiles
	q.Unreadable, q.Members, q.AfterCustomStep, q.InstallDirs = p.Unreadable, p.Members, p.AfterCustomStep, p.InstallDirs
	q.Units = convert(p.Units, (*Unit).plan)
	return &q
}

func (u *Unit) plan() *build.Unit {
	v := *cmp.Or(u.read, &build.Unit{})
	v.Source, v.Object, v.Language, v.Flags, v.Defines, v.IncludeDirs = u.Source, u.Object, u.Language, u.Flags, u.Defines, u.IncludeDirs
	return &v
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
