// Package cache keeps disposable answers in the user's cache directory. Any entry may be lost or
// damaged at any time, and then reads as absent.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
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

// Another build of linkgraph may answer differently, so entries are its own.
var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, _ := os.Stat(path)
	return Stamp(info)
})

func locate(key []string) (string, bool) {
	dir, err := os.UserCacheDir()
	sum := sha256.Sum256([]byte(strings.Join(key, "\x00")))
	return filepath.Join(dir, "linkgraph", hex.EncodeToString(sum[:16])), err == nil
}

func checksum(body []byte) []byte {
	sum := sha256.Sum256(append([]byte(program()), body...))
	return sum[:]
}

// Load returns the entry for a key, if it is there and whole.
func Load[T any](key ...string) (value T, ok bool) {
	path, ok := locate(key)
	data, err := os.ReadFile(path)
	if !ok || err != nil || len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(data[sha256.Size:])) {
		return value, false
	}
	err = json.Unmarshal(data[sha256.Size:], &value)
	return value, err == nil
}

var pruned sync.Once

// Save stores an entry if it can.
func Save[T any](value T, key ...string) {
	path, ok := locate(key)
	body, err := json.Marshal(value)
	// JSON would not bring back bytes that are not UTF-8.
	if ok && err == nil && !bytes.Contains(body, []byte(`\ufffd`)) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		pruned.Do(func() { prune(filepath.Dir(path), maxEntries, maxBytes) })
		_ = os.WriteFile(path, append(checksum(body), body...), 0o600)
	}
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

// ChangedSince reports whether a file, which is absent if info is nil, changed after a moment.
func ChangedSince(info fs.FileInfo, moment time.Time) bool {
	if info == nil {
		return false
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano() > moment.UnixNano()
}
