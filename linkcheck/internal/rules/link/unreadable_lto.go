package link

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

var unreadableLTO = rule{&diag.Rule{
	Name:    "unreadable-lto-object",
	Command: diag.Check,
	Summary: "The definition is in GCC's LTO bytecode, which this link cannot read.",
	Explanation: `With -flto, GCC writes objects that hold bytecode and no machine code. A linker reads them through
GCC's plugin, which lld does not load, so to lld they define nothing. An archiver needs such a plugin too,
or it leaves the bytecode of GCC or Clang out of the archive's index.`,
}, diagnoseUnreadableLTO}

func diagnoseUnreadableLTO(p *pass, f *failure) *cause {
	if !f.LacksSymbol() {
		return nil
	}
	for _, product := range p.Prerequisites(f.Link.Target) {
		link := p.LinkOf(product.Target)
		if link == nil || link.Linker == nil || link.Linker.Kind != linker.LLD {
			continue
		}
		for _, in := range link.Inputs() {
			object, _ := in.File.(*objfile.Object)
			if archive, ok := in.File.(*objfile.Archive); ok {
				object = archive.Definer(f.Symbol)
			}
			if object == nil || object.IR != objfile.GCCSlim || object.Definition(f.Symbol) == nil {
				continue
			}
			return &cause{describe: func(g group) diagnostic {
				return diagnostic{
					reason: "lld cannot read GCC's LTO objects", at: p.Commands.SourceOf(link.Target, "-fuse-ld").Blame,
					notes: []string{p.uses(g), p.UserName(p.UserAt(linker.Place{Input: in, Object: object})) + " is compiled to bytecode only, so lld sees no symbols in it."},
					fixes: []fix{newFix("compile with -ffat-lto-objects or without LTO, or use a linker that loads GCC's plugin")},
				}
			}}
		}
	}
	return nil
}

// diagnoseUnindexed finds the definition in a member that its archive's index does not list.
func diagnoseUnindexed(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || f.Home.Linker == nil || f.Home.Linker.Kind == linker.LLD {
		return nil
	}
	for _, in := range f.Home.Inputs() {
		archive, ok := in.File.(*objfile.Archive)
		if !ok || p.Libraries.TargetOf(in) == nil || len(archive.Definers(f.Symbol)) > 0 {
			continue
		}
		member := memo.Get(&p.byMembers, archive, archive.ByMembers).Definer(f.Symbol)
		if member == nil || member.IR.HasMachineCode() {
			continue
		}
		return &cause{key: "index", describe: func(g group) diagnostic {
			tools, target := "gcc-ar and gcc-ranlib", p.Libraries.TargetOf(in)
			if member.IR.IsLLVM() {
				tools = "llvm-ar and llvm-ranlib"
			}
			d := diagnostic{
				reason: "the index of " + p.FileName(in.Path) + " lacks its LTO objects", at: p.edgeTo(f.Home.Target, target),
				notes: []string{p.uses(g), p.UserName(p.UserAt(linker.Place{Input: in, Object: member})) + " is compiled to bytecode only, which the archiver could not read."},
				fixes: []fix{newFix("make the archive with " + tools)},
			}
			if source := p.Commands.SourceOf(target, "-flto"); p.Builds(target) {
				if source.Stack != nil {
					d.at = source.Blame
				}
				d.fixes = []fix{newFix("set CMAKE_AR and CMAKE_RANLIB to " + tools + ", or use CMAKE_INTERPROCEDURAL_OPTIMIZATION in place of -flto, which picks them")}
			}
			return d
		}}
	}
	return nil
}
