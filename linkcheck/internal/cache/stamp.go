package cache

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Stamp sums up the state of a file, or of its absence when info is nil. The change time is in it
// because, unlike the modification time, no tool can set it back.
func Stamp(info fs.FileInfo) string {
	if info == nil {
		return ""
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
}

// ChangedSince reports whether a file, which is absent if info is nil, changed after a moment.
func ChangedSince(info fs.FileInfo, moment time.Time) bool {
	if info == nil {
		return false
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano() > moment.UnixNano()
}

// IsScript reports whether a program is a script. What a script answers must not be kept, since it may
// depend on any variable or file.
func IsScript(program string) bool {
	file, err := os.OpenFile(program, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, _ = file.Read(start[:])
	return string(start[:]) == "#!"
}
