// Package memo keeps answers that would otherwise be worked out many times.
package memo

// Get returns the table's value for a key, computing it on first use. The table may start as nil, and
// compute may use it. It is not for concurrent use.
func Get[K comparable, V any](table *map[K]V, key K, compute func() V) V {
	value, ok := (*table)[key]
	if !ok {
		if value = compute(); *table == nil {
			*table = map[K]V{}
		}
		(*table)[key] = value
	}
	return value
}
