package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"linkgraph/graph"
)

// Resemblance is a target whose name or alias is some edits away from a given one.
type Resemblance struct {
	Name     string
	Target   *graph.Target
	Distance int
}

var separators = strings.NewReplacer("::", "-", "_", "-", ".", "-")

// Resembling returns each target under its nearest name, nearest first. Letter case and the kind of
// separator cost nothing, and a name that merely has more before or after costs little.
func Resembling(g *graph.Graph, name string) []Resemblance {
	const longest, containing = 200, 3
	plain := func(text string) string { return separators.Replace(strings.ToLower(text[:min(len(text), longest)])) }
	wanted := plain(name)
	var found []Resemblance
	for _, target := range g.Targets() {
		if target.Type.IsRaw() {
			continue
		}
		best := Resemblance{Distance: longest + 1}
		for _, candidate := range append(slices.Clone(target.Aliases), target.Name) {
			distance := levenshtein.ComputeDistance(wanted, plain(candidate))
			if strings.Contains(plain(candidate), wanted) {
				distance = min(distance, containing)
			}
			if distance < best.Distance {
				best = Resemblance{Name: candidate, Target: target, Distance: distance}
			}
		}
		found = append(found, best)
	}
	slices.SortStableFunc(found, func(a, b Resemblance) int { return cmp.Or(a.Distance-b.Distance, len(a.Name)-len(b.Name)) })
	return found
}
