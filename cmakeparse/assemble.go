package cmakeparse

import (
	"path/filepath"
	"slices"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph/build"
)

// assemble joins a build system's commands, a reply's targets and a record's edges. The last two may be nil.
func assemble(system *buildSystem, reply *fileapi.Reply, r *record) (*build.Plan, error) {
	tree, history := system.tree, newHistory(system)
	t := &build.Plan{
		SourceDir: tree.sourceDir, BuildDir: tree.buildDir, Config: tree.config, CMakeVersion: tree.cache.version(),
		Cache: tree.cache, Env: tree.preset.env, Products: system.products, History: history,
		CrossCompiling: build.IsTrue(tree.detected("CMakeSystem.cmake")["CMAKE_CROSSCOMPILING"]), ForWindows: tree.forWindows(),
	}
	compilers, _, err := tree.compilers(reply)
	model := &fileapi.Codemodel{}
	if reply != nil && err == nil {
		model, err = reply.Codemodel(t.Config, r == nil || tree.cache.atLeast("4.2") && r.foundCPS())
	}
	if err != nil {
		return nil, err
	}
	model.Targets = slices.DeleteFunc(model.Targets, func(target *fileapi.Target) bool { return system.lacks[target.Name] })
	built := describeProducts(t, model)
	history.linkPrecompiled()
	if r == nil {
		t.Graph, t.Externals = inferGraph(t, model), inferredExternals(system)
		return t, nil
	}
	calls := r.Trace
	t.Options, t.Unused = r.Options, r.Unused
	for _, in := range r.Inputs {
		if in.Own && (filepath.Base(in.Path) == "CMakeLists.txt" || filepath.Ext(in.Path) == ".cmake") {
			t.Listfiles = append(t.Listfiles, in.Path)
		}
	}
	t.Graph = calls.Graph(trace.Settings{Config: t.Config, Platform: tree.platform(), Windows: t.ForWindows, Compilers: compilers, Built: built, Imports: cpsImports(t, model)})
	for _, call := range calls.Calls {
		t.Calls = append(t.Calls, build.Call{Args: call.Args, Stack: call.Stack})
	}
	t.Externals = tracedExternals(t.Calls)
	if calls.Rough {
		t.Caveats = append(t.Caveats, "CMake 3.16 has no JSON trace: edges are inferred and have no call stack")
	}
	for _, p := range t.Products {
		if traced := t.Graph.Find(p.Target.Name); traced != nil && !traced.Imported && !traced.Type.IsRaw() {
			p.Target = traced
		} else {
			t.Graph.AddTarget(p.Target)
		}
	}
	return t, nil
}
