package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"linkgraph/linkcheck/internal/fspath"
)

// DefaultBlobBytes is the size to which Blobs are trimmed unless the user sets another.
const DefaultBlobBytes = 2 << 30

// maxBlob bounds what a damaged entry can make Get allocate.
const maxBlob = 1 << 30

// Blobs keeps compressed data under keys that sum up all it depends on, so an entry holds for any build of
// linkgraph and on any machine. Entries are replaced whole, which makes it safe under two runs and a
// full disk. Without a cache folder it keeps nothing. It is safe for concurrent use.
type Blobs struct {
	dir   string
	limit int64
	added atomic.Bool

	scratch func() (*os.File, error)
	made    atomic.Pointer[os.File]
}

// NewBlobs touches no file yet. The caller must Close it.
func NewBlobs(limit int64) *Blobs {
	b := &Blobs{limit: cmp.Or(limit, DefaultBlobBytes)}
	if dir, err := os.UserCacheDir(); err == nil {
		b.dir = filepath.Join(dir, "linkgraph", "objects")
	}
	b.scratch = sync.OnceValues(b.makeScratch)
	return b
}

// Key names an entry.
type Key [sha256.Size]byte

// NewKey sums up words. The first should say what kind of entry it is, and in which format.
func NewKey(words ...string) Key { return sha256.Sum256([]byte(strings.Join(words, "\x00"))) }

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		// The default window takes 8 MB for each core, enough to cost a short run a garbage collection.
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true), zstd.WithWindowSize(512<<10))
		return encoder
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlob))
		return decoder
	})
)

// Get returns an entry if it is there and whole, and marks it as used.
func (b *Blobs) Get(key Key) ([]byte, bool) {
	packed, err := os.ReadFile(b.Path(key))
	if b.dir == "" || err != nil || len(packed) == 0 {
		return nil, false
	}
	data, err := decoder().DecodeAll(packed, nil)
	return data, err == nil && b.Touch(key)
}

// Touch marks an entry as used, and reports whether it is there.
func (b *Blobs) Touch(key Key) bool {
	return b.dir != "" && !errors.Is(os.Chtimes(b.Path(key), time.Time{}, time.Now()), fs.ErrNotExist)
}

// Mark makes an empty entry, or else gives it a new change time. To a run that is reading, it looks the same.
func (b *Blobs) Mark(key Key) {
	if os.Chmod(b.Path(key), 0o600) != nil {
		b.Put(key, nil)
	}
}

// Path returns the file that holds an entry.
func (b *Blobs) Path(key Key) string { return filepath.Join(b.dir, hex.EncodeToString(key[:20])) }

// Put stores an entry if it can.
func (b *Blobs) Put(key Key, data []byte) {
	if file := b.create(); file != nil {
		_, err := file.Write(encoder().EncodeAll(data, nil))
		b.publish(file, key, err)
	}
}

// create returns a file for publish, or nil.
func (b *Blobs) create() *os.File {
	if b.dir == "" || os.MkdirAll(b.dir, 0o700) != nil {
		return nil
	}
	b.added.Store(true)
	file, _ := os.CreateTemp(b.dir, "new-")
	return file
}

// publish makes a file the entry for a key, unless writing it failed.
func (b *Blobs) publish(file *os.File, key Key, written error) {
	if errors.Join(written, file.Close()) != nil || os.Rename(file.Name(), b.Path(key)) != nil {
		os.Remove(file.Name())
	}
}

// GetValue is Get for a value that PutValue stored.
func GetValue[T any](b *Blobs, key Key) (value T, ok bool) {
	data, ok := b.Get(key)
	return value, ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&value) == nil
}

// PutValue is Put for a value with exported fields.
func PutValue[T any](b *Blobs, key Key, value T) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(value) == nil {
		b.Put(key, data.Bytes())
	}
}

const scratchPrefix = "linkgraph-compile-"

// Scratch returns a folder that lasts until Close. It is in the cache, or else in the temporary folder.
func (b *Blobs) Scratch() (string, error) {
	held, err := b.scratch()
	if err != nil {
		return "", err
	}
	return held.Name(), nil
}

// makeScratch locks the folder for as long as this process lives, and removes those of runs that were killed.
func (b *Blobs) makeScratch() (*os.File, error) {
	parent := b.dir
	if b.dir == "" || os.MkdirAll(b.dir, 0o700) != nil || unix.Access(b.dir, unix.W_OK) != nil {
		parent = os.TempDir()
	}
	left, _ := fs.Glob(os.DirFS(parent), scratchPrefix+"*")
	for _, name := range left {
		if held, err := lock(filepath.Join(parent, name)); err == nil {
			// One that was made a moment ago may not be locked yet.
			if info, err := held.Stat(); err == nil && time.Since(info.ModTime()) > time.Second {
				os.RemoveAll(held.Name())
			}
			held.Close()
		}
	}
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	held, err := os.Open(fspath.Resolved(dir))
	if err == nil {
		_ = unix.Flock(int(held.Fd()), unix.LOCK_EX) // a file system without locks is no reason to stop
		b.made.Store(held)
	}
	return held, err
}

func lock(dir string) (*os.File, error) {
	held, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(held.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		held.Close()
		return nil, err
	}
	return held, nil
}

// Close removes the scratch folder, and the entries that were used longest ago until the rest are within the limit.
func (b *Blobs) Close() {
	if held := b.made.Swap(nil); held != nil {
		os.RemoveAll(held.Name())
		held.Close()
	}
	if b.added.Swap(false) {
		const mostBlobs = 100_000
		prune(b.dir, mostBlobs, b.limit)
	}
}
