package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// firstHeap is enough for a check of some hundreds of targets.
const firstHeap = 64 << 20

// paceCollector has garbage collected at firstHeap plus half of what is live. By default that is at 4 MiB, and
// a dozen times more in a check that lasts a moment, while a huge tree takes twice the memory that it needs.
// The ballast must be kept alive. It counts as heap, but is never touched and so takes no memory.
func paceCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(-1)
	// Faulting the heap in by small pages takes a quarter of a short check. This block is freed for what follows.
	_ = unix.Madvise(make([]byte, firstHeap), unix.MADV_HUGEPAGE)
	ballast = make([]byte, 2*firstHeap)
	runtime.GC()
	debug.SetGCPercent(50)
	return ballast
}
