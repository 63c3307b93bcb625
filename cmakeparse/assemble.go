package cmakeparse

import (
	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph/build"
)

// assemble joins the build system's commands, the reply's targets and the trace's edges.
func (t *reader) assemble(found evidence) error {
	compilers, paths, err := t.compilers(found.reply)
	if err != nil {
		return err
	}
	read := t.readMakefiles
	if t.cache.ninja() {
		read = t.readNinja
	}
	system, err := read(paths)
	if err != nil {
		return err
	}
	if found.trace == nil {
		t.noteStaleness(system, found.reply)
	}
	model := &fileapi.Codemodel{}
	if found.reply != nil {
		if model, err = found.reply.Codemodel(t.Config, found.trace == nil); err != nil {
			return err
		}
	}
	t.Products = system.products
	built := t.describeProducts(model)
	t.CrossCompiling = build.IsTrue(t.detected("CMakeSystem.cmake")["CMAKE_CROSSCOMPILING"])

	if found.trace == nil {
		t.Graph = t.inferGraph(model)
		return nil
	}
	t.Graph = found.trace.Graph(trace.Settings{Config: t.Config, Platform: t.platform(), Compilers: compilers, Built: built})
	for _, call := range found.trace.Calls {
		t.Calls = append(t.Calls, Call{Args: call.Args, Stack: call.Stack})
	}
	if found.trace.Rough {
		t.Caveats = append(t.Caveats, "CMake 3.16 has no JSON trace: edges are inferred and have no call stack")
	}
	for _, p := range t.Products {
		if traced := t.Graph.Find(p.Target.Name); traced != nil && !traced.Imported && !traced.Type.IsRaw() {
			p.Target = traced
		} else {
			t.Graph.AddTarget(p.Target)
		}
	}
	return nil
}
