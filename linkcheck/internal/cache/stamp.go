package cache

import (
	"io/fs"
	"strconv"
	"syscall"
	"time"
)

// Tick is the step in which file times advance. A file written within the last one could change again
// and keep its stamp.
const Tick = 20 * time.Millisecond

// Stamp sums up the state of a file, or of its absence when info is nil. The change time is in it
// because, unlike the modification time, no tool can set it back.
func Stamp(info fs.FileInfo) string {
	if info == nil {
		return ""
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	stamp := strconv.AppendUint(make([]byte, 0, 64), stat.Ino, 32)
	for _, number := range [...]int64{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} {
		stamp = strconv.AppendInt(append(stamp, ' '), number, 32)
	}
	return string(stamp)
}

// ChangedSince reports whether a file, which is absent if info is nil, changed after a moment.
func ChangedSince(info fs.FileInfo, moment time.Time) bool {
	return info != nil && ChangeTime(info) > moment.UnixNano()
}

// ChangeTime returns when a file was last written, moved or given other attributes, in nanoseconds.
func ChangeTime(info fs.FileInfo) int64 {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano()
}

// Unchanged reports whether each file still has its stamp.
func Unchanged(stamps map[string]string, stat func(path string) (fs.FileInfo, error)) bool {
	for path, stamp := range stamps {
		if info, _ := stat(path); Stamp(info) != stamp {
			return false
		}
	}
	return true
}
