package packaging

import (
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// loadRules are those of audit, under its names. The last takes every symbol.
var loadRules = []*load.Rule{
	load.MissingInterpreter, load.MissingLibrary, load.UnusableLibrary, load.HostDriver, load.WrongCopy, load.MissingVersion,
	load.StubLoaded, load.SanitizerOrder, load.PackedRelocations, load.Underlinked,
}

func explainLoad(p *pass, f *consumer.Failure) *cause {
	if f.Load == nil {
		return nil
	}
	for _, shared := range loadRules {
		if key := shared.Cause(host{p}, *f.Load); key != "" {
			rule := shared.Audit
			if shared == load.Underlinked && f.Load.Process.Objects[0].Module.Program {
				rule = load.MissingSymbol
			}
			return &cause{rule, key, func(g group) finding.Finding { return p.describeLoad(shared, g) }}
		}
	}
	return nil
}

func (p *pass) describeLoad(shared *load.Rule, g group) finding.Finding {
	told := load.Diagnostic{Files: diag.Set{Names: g.consumers()}}
	for _, f := range g {
		shared.Describe(&told, host{p}, *f.Load)
	}
	found := finding.Finding{
		Phase: finding.Load, Message: told.Reason, Notes: told.Notes(), Searched: told.Searched,
		Libraries: told.Libraries.Names, Symbols: told.Symbols.Names, Files: told.Users.Names,
	}
	for _, advice := range told.Advice.Names {
		advise(&found, advice)
	}
	if user := p.At(g[0].Load.By.Path); user != nil {
		p.pointAtFile(&found, user, "")
	}
	return found
}

// host is an installed package as the load rules see it.
type host struct{ *pass }

func (h host) Display(path string) string { return h.display(path) }

func (h host) Argument(path string) string { return path }

func (h host) Name(object *loader.Object) string {
	if strings.HasPrefix(object.Path, h.Scratch()) && h.At(object.Path) == nil {
		return "the user's program"
	}
	return h.display(filepath.Clean(object.Path))
}

func (h host) Copies(name string, by *loader.Object) (copies []load.Copy) {
	for _, file := range h.Named(name) {
		if module, ok := h.Binary(file).(*objfile.Module); ok && module.Arch == by.Module.Arch {
			copies = append(copies, load.Copy{Path: file.Path, Module: module})
		}
	}
	return copies
}

func (h host) Fix(d *load.Diagnostic, f loader.Failure) {
	if f.Kind == loader.NotFound && f.Missing.StandIn != nil {
		d.Note("It is in " + h.display(filepath.Dir(f.Missing.StandIn.Path)) + ", and nothing leads the loader there.")
	}
}
