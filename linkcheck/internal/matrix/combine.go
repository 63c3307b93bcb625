package matrix

import (
	"slices"
	"strings"
)

// mostCandidates bounds the combinations that are looked at before pruning.
const mostCandidates = 100 * MostRows

// Combine gives take each row that joins from two to depth of the flips, once, with whether they can all interact.
func Combine(flips []Row, depth int, interact func(a, b int) bool, take func(row Row, connected bool)) error {
	seen := map[string]bool{}
	for _, flip := range flips {
		seen[flip.key()] = true
	}
	var extend func(row Row, chosen []int, size int)
	extend = func(row Row, chosen []int, size int) {
		if len(chosen) == size {
			if key := row.key(); !seen[key] {
				seen[key] = true
				take(row, connected(chosen, interact))
			}
			return
		}
		next := 0
		if len(chosen) > 0 {
			next = chosen[len(chosen)-1] + 1
		}
		for ; next <= len(flips)-size+len(chosen) && len(seen) <= mostCandidates; next++ {
			added := flips[next].Without(row)
			if len(added) > 0 && !slices.ContainsFunc(added, func(s Setting) bool { return row.Sets(s.Name) }) {
				extend(slices.Concat(row, added), append(chosen, next), size)
			}
		}
	}
	for size := 2; size <= min(depth, len(flips)); size++ {
		extend(nil, nil, size)
	}
	if len(seen) > mostCandidates {
		return ErrTooMany
	}
	return nil
}

func (r Row) key() string {
	return Row(slices.SortedFunc(slices.Values(r), func(a, b Setting) int { return strings.Compare(a.Name, b.Name) })).String()
}

func connected(members []int, interact func(a, b int) bool) bool {
	reached := []int{members[0]}
	for i := 0; i < len(reached); i++ {
		for _, other := range members {
			if !slices.Contains(reached, other) && interact(reached[i], other) {
				reached = append(reached, other)
			}
		}
	}
	return len(reached) == len(members)
}
