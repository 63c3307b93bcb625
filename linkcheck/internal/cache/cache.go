// Package cache keeps disposable answers in the user's cache directory. Any entry may be lost or
// damaged at any time, and then reads as absent.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Program identifies this build of linkgraph. Another may answer differently, so entries are its own.
var Program = sync.OnceValue(func() string {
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
	sum := sha256.Sum256(append([]byte(Program()), body...))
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
