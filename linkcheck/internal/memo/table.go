package memo

import (
	"regexp"
	"sync"
)

// Table is safe for concurrent use. Its zero value is empty.
type Table[K comparable, V any] struct{ entries sync.Map }

// Get computes a key's value once, and makes other callers wait for it. compute may ask for other keys.
// If it panics, so does every call for that key.
func (t *Table[K, V]) Get(key K, compute func() V) V {
	entry, known := t.entries.Load(key)
	if !known {
		entry, _ = t.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}

// Keys returns the keys asked for so far, in no order.
func (t *Table[K, V]) Keys() (keys []K) {
	for key := range t.entries.Range {
		keys = append(keys, key.(K))
	}
	return keys
}

// Results is a Table for work that can fail.
type Results[K comparable, V any] struct{ Table[K, result[V]] }

type result[V any] struct {
	value V
	err   error
}

// Get keeps an error as it does a value.
func (r *Results[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	found := r.Table.Get(key, func() result[V] {
		value, err := compute()
		return result[V]{value, err}
	})
	return found.value, found.err
}

// Regexp compiles a pattern on first use, so that a command does not pay at start for those of the others.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
