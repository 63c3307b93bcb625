package main

import (
	"os"
	"runtime/debug"
)

// paceCollector has garbage collected at 48 MiB plus half of what is live. By default that is at 4 MiB, and
// a dozen times more in a check that lasts a moment, while a huge tree takes twice the memory that it needs.
// The ballast must be kept alive. It counts as heap, but is never touched and so takes no memory.
func paceCollector() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(50)
	return make([]byte, 96<<20)
}
