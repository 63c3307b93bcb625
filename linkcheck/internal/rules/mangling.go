package rules

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/memo"
)

// nearMiss is a definition with the same qualified name as a missing symbol, but another mangling.
type nearMiss struct {
	name string
	provider
}

// nearMisses searches the project's objects and the libraries that the link names.
func (q *inquiry) nearMisses(f *failure) []nearMiss {
	if !f.lacksSymbol() || cxxname.IsClassData(f.Symbol) {
		return nil
	}
	return memo.Get(&q.misses, [2]string{f.homeTarget().Name, f.Symbol}, func() []nearMiss {
		wanted, base := cxxname.Parts(f.Symbol), cxxname.Base(f.Symbol)
		var found []nearMiss
		consider := func(name string, p provider) {
			if name != f.Symbol && (name == base || cxxname.IsMangled(name) && strings.Contains(name, base) && slices.Equal(cxxname.Parts(name), wanted)) {
				found = append(found, nearMiss{name, p})
			}
		}
		for name, providers := range q.projectDefinitions() {
			consider(name, providers[0])
		}
		for _, in := range q.inputs(f.home) {
			p := provider{target: q.targetOf(in), path: in.Path}
			if p.target != nil && !q.builds(p.target) {
				eachOffered(in.File, func(name string) { consider(name, p) })
			}
		}
		slices.SortFunc(found, func(a, b nearMiss) int { return strings.Compare(a.name, b.name) })
		return found
	})
}

// nearMissCause is the part that the rules about mangling share.
func (q *inquiry) nearMissCause(f *failure, accept func(name string) bool, reason, advice string) *cause {
	misses := q.nearMisses(f)
	at := slices.IndexFunc(misses, func(m nearMiss) bool { return accept(m.name) })
	if at < 0 {
		return nil
	}
	miss := &misses[at]
	return &cause{key: keyOf(miss.key(), nameOf(f.origin.target)), describe: func(g group) account {
		told := account{
			reason: reason, at: q.edgeTo(f.homeTarget(), miss.target), remedies: []remedy{newRemedy(advice)},
			notes: []string{q.uses(g), fmt.Sprintf("%s defines %s instead.", q.definedBy(&miss.provider), cxxname.Readable(miss.name))},
		}
		if miss.path != "" {
			told.libraries = []string{miss.path}
		}
		return told
	}}
}
