// Package lists drops repeats from slices.
package lists

import "slices"

// Distinct maps items, and drops zero values and repeats.
func Distinct[T any, K comparable](items []T, key func(T) K) []K {
	var zero K
	keys, seen := []K{}, map[K]bool{zero: true}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

// Unique drops zero values and repeats.
func Unique[K comparable](items []K) []K { return Distinct(items, func(item K) K { return item }) }

// Sorted is Unique, in order.
func Sorted(names []string) []string {
	names = Unique(names)
	slices.Sort(names)
	return names
}
