package platform

import (
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/sourcescan"
)

// localImports finds the symbols that are declared dllimport, though they are linked into the same file. MSVC's
// linker makes do with the definition, if anything else brings that in.
func (p *port) localImports(link *replay.Link, im *image) {
	var problems []Problem
	for _, m := range im.members {
		if found := p.imported(link, im, im.pulls[m]); p.System == MinGW || len(found) == len(im.pulls[m]) {
			problems = append(problems, found...)
		}
	}
	if p.System == MinGW {
		problems = append(problems, p.imported(link, im, im.inside)...)
	}
	for _, problem := range problems {
		p.report(problem)
	}
}

func (p *port) imported(link *replay.Link, im *image, pulls []pull) (found []Problem) {
	for _, by := range pulls {
		// The headers of a library that is shared here may be generated for that.
		if kind, _ := p.kindOf(by.from); by.is != yes || kind != by.from.Type || p.isOpaque(by.from) || madeByCompiler().MatchString(by.symbol.Name) {
			continue
		}
		parts := cxxname.Parts(by.symbol.Name)
		if p.sources.siblingSees(by.user, parts, func(d sourcescan.Declaration) bool { return d.Import == no }) {
			continue
		}
		declared, _ := p.sources.declared(by.user, parts)
		if declared.Import == yes && declared.Export == no && declared.Defined == no && p.makes(im, by.reference) == yes {
			found = append(found, Problem{
				Kind: LocalImport, Failure: p.failure(link, by.reference), Library: by.from, Declared: declared,
				Provider: &lookup.Provider{Target: by.taken.owner, Unit: by.taken.unit, Symbol: by.taken.symbol},
			})
		}
	}
	return found
}
