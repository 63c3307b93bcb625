package rules

import (
	"slices"
)

// distinct maps items, and drops zero values and repeats.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	var zero K
	keys, seen := []K{}, map[K]bool{zero: true}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

func unique[K comparable](items []K) []K { return distinct(items, func(item K) K { return item }) }

func sorted(names []string) []string {
	names = unique(names)
	slices.Sort(names)
	return names
}
