package link

import (
	"fmt"
	"iter"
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

// eachLibrary visits the project's objects, under the key "", and then each prebuilt library that the link names.
func eachLibrary(p *pass, f *failure, visit func(key string, definitions iter.Seq[nearMiss])) {
	visit("", func(yield func(nearMiss) bool) {
		for name, providers := range p.Providers.Compiled() {
			if !yield(nearMiss{name, providers[0]}) {
				return
			}
		}
	})
	for _, in := range f.Home.Inputs() {
		if provider := (lookup.Provider{Target: p.Libraries.TargetOf(in), Path: in.Path}); provider.Target != nil && !p.Builds(provider.Target) {
			visit(in.Path, func(yield func(nearMiss) bool) {
				more := true
				library.EachOffered(in.File, func(name string) { more = more && yield(nearMiss{name, provider}) })
			})
		}
	}
}

// byMissingName indexes definitions by the unqualified names of the symbols that any link lacks.
func (p *pass) byMissingName(definitions iter.Seq[nearMiss]) map[string][]nearMiss {
	if p.wanted == nil {
		p.wanted = map[string]bool{}
		for _, symbol := range group(p.Failures).symbols() {
			p.wanted[cxxname.Base(symbol)] = true
		}
	}
	index := map[string][]nearMiss{}
	for definition := range definitions {
		for word := range cxxname.Identifiers(definition.name) {
			if known := index[word]; p.wanted[word] && (len(known) == 0 || known[len(known)-1].name != definition.name) {
				index[word] = append(known, definition)
			}
		}
	}
	return index
}

func nearMisses(p *pass, f *failure) []nearMiss {
	if !f.LacksSymbol() || cxxname.IsClassData(f.Symbol) {
		return nil
	}
	return memo.Get(&p.misses, [2]string{f.Home.Target.Name, f.Symbol}, func() (found []nearMiss) {
		wanted, base := cxxname.Parts(f.Symbol), cxxname.Base(f.Symbol)
		eachLibrary(p, f, func(key string, definitions iter.Seq[nearMiss]) {
			for _, miss := range memo.Get(&p.namesakes, key, func() map[string][]nearMiss { return p.byMissingName(definitions) })[base] {
				if miss.name != f.Symbol && (miss.name == base || slices.Equal(cxxname.Parts(miss.name), wanted)) {
					found = append(found, miss)
				}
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
		if miss.Unit != nil {
			d.places = p.definitionIn(miss.Unit, miss.name, "the definition")
		}
		if miss.Path != "" {
			d.libraries = []string{miss.Path}
		}
		return d
	}}
}
