package query

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/library"
)

// nearest returns the few targets, libraries and symbols whose names are most like this one.
func (q question) nearest(name string) []string {
	const most, longest = 3, 200
	typed, _, _ := strings.Cut(strings.ToLower(name[:min(len(name), longest)]), "(")
	limit := len(typed)/3 + 1
	distances := map[string]int{}
	consider := func(candidate string) {
		if len(candidate) >= len(typed)-limit && len(candidate) <= len(typed)+limit {
			if distance := levenshtein.ComputeDistance(typed, strings.ToLower(candidate)); distance <= limit {
				distances[candidate] = distance
			}
		}
	}
	for _, target := range q.Plan.Graph.Targets() {
		for _, candidate := range append([]string{target.Name}, target.Aliases...) {
			consider(candidate)
		}
	}
	for _, in := range q.inputsWhere(isLibraryFile) {
		consider(filepath.Base(in.Path))
		consider(library.LinkName(in.Path))
		if in.Module() != nil {
			consider(in.NeededName())
		}
	}
	for symbol := range q.knownSymbols() {
		if !cxxname.IsMangled(symbol) || cxxname.IsMangled(name) {
			consider(symbol)
		} else if parts := cxxname.Parts(symbol); strings.EqualFold(parts[len(parts)-1], typed) {
			distances[strings.Join(parts, "::")] = 0
		} else {
			consider(strings.Join(parts, "::"))
		}
	}
	names := slices.SortedFunc(maps.Keys(distances), func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return names[:min(most, len(names))]
}
