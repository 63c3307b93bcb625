package link

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
)

// nearMiss is a definition with the same qualified name as a missing symbol, but another mangling.
type nearMiss struct {
	name string
	lookup.Provider
}

// eachDefinition visits those of the project's objects and of the libraries that the link names.
func eachDefinition(p *pass, f *failure, visit func(name string, provider lookup.Provider)) {
	for name, providers := range p.Providers.Compiled() {
		visit(name, providers[0])
	}
	for _, in := range f.Home.Inputs() {
		provider := lookup.Provider{Target: p.Libraries.TargetOf(in), Path: in.Path}
		if provider.Target != nil && !p.Builds(provider.Target) {
			library.EachOffered(in.File, func(name string) { visit(name, provider) })
		}
	}
}

func nearMisses(p *pass, f *failure) []nearMiss {
	if !f.LacksSymbol() || cxxname.IsClassData(f.Symbol) {
		return nil
	}
	return memo.Get(&p.misses, [2]string{f.Home.Target.Name, f.Symbol}, func() []nearMiss {
		wanted, base := cxxname.Parts(f.Symbol), cxxname.Base(f.Symbol)
		var found []nearMiss
		eachDefinition(p, f, func(name string, provider lookup.Provider) {
			if name != f.Symbol && (name == base || cxxname.IsMangled(name) && strings.Contains(name, base) && slices.Equal(cxxname.Parts(name), wanted)) {
				found = append(found, nearMiss{name, provider})
			}
		})
		slices.SortFunc(found, func(a, b nearMiss) int { return strings.Compare(a.name, b.name) })
		return found
	})
}

// nearMissCause is the part that the rules about mangling share.
func nearMissCause(p *pass, f *failure, accept func(name string) bool, reason, advice string) *cause {
	misses := nearMisses(p, f)
	at := slices.IndexFunc(misses, func(m nearMiss) bool { return accept(m.name) })
	if at < 0 {
		return nil
	}
	miss := &misses[at]
	return &cause{key: keyOf(miss.Key(), lookup.NameOf(f.Origin.Target)), describe: func(g group) diagnostic {
		d := diagnostic{
			reason: reason, at: p.edgeTo(f.Home.Target, miss.Target), fixes: []fix{newFix(advice)},
			notes: []string{p.uses(g), fmt.Sprintf("%s defines %s instead.", p.Providers.Describe(&miss.Provider), cxxname.Readable(miss.name))},
		}
		if miss.Path != "" {
			d.libraries = []string{miss.Path}
		}
		return d
	}}
}
