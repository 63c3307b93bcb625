package objfile

import (
	"sync"
	"sync/atomic"
)

// Index says which libraries export a hash. Scopes share one, so that a library is listed once however
// many links and processes hold it. It is safe for concurrent use, and look-ups take no lock.
type Index struct {
	mu      sync.Mutex
	numbers map[*Module]int32
	table   atomic.Pointer[chainedHashes]
}

// enter lists a library unless that is done, and returns its number.
func (x *Index) enter(shared *Module) int32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if number, ok := x.numbers[shared]; ok {
		return number
	}
	if x.numbers == nil {
		x.numbers = map[*Module]int32{}
	}
	number, table := int32(len(x.numbers)), x.table.Load().withRoom(shared.exportCount())
	for hash := range shared.ExportHashes() {
		table.add(hash, number)
	}
	x.numbers[shared] = number
	x.table.Store(table)
	return number
}
