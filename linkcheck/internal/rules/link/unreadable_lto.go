package link

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
)

var unreadableLTO = rule{&diag.Rule{
	Name:    "unreadable-lto-object",
	Command: diag.Check,
	Summary: "The definition is in GCC's LTO bytecode, which this link cannot read.",
	Explanation: `With -flto, GCC writes objects that hold bytecode and no machine code. A linker reads them through
GCC's plugin, which lld does not load, so to lld they define nothing.`,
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
