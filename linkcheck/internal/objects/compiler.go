package objects

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
)

// Mode says which sources may be compiled.
type Mode uint8

// The modes.
const (
	// Never runs no compiler on the project's sources. What was compiled before is still used.
	Never Mode = iota
	// Changed compiles what is out of date, or new since the tree was last built.
	Changed
	// All compiles whatever is not current or cached.
	All
)

// Limits say how much may be compiled for one plan.
type Limits struct {
	Mode Mode
	// Budget is how long compilers may run. Zero means for as long as they take.
	Budget time.Duration
	// Jobs is the number of compilers at once. Zero means one for each core.
	Jobs int
	// CacheBytes is the size to which the cache is trimmed. Zero means the default.
	CacheBytes int64
	// Progress is told, never concurrently, of each source that is given to the compiler. It may be nil.
	Progress func(done, total int, source string)
}

// Compiler is what the plans of one project share: the limits, the cache, and the files read so far. It is safe
// for concurrent use.
type Compiler struct {
	limits Limits
	blobs  *cache.Blobs
	disk   disk
	made   time.Time
	// slots has room for as many compilers as may run at once.
	slots chan struct{}
	// busy holds the entries that are being made.
	busy      sync.Map
	reporting sync.Mutex
}

// NewCompiler touches no file yet. The caller must Close it.
func NewCompiler(limits Limits) *Compiler {
	limits.Jobs = cmp.Or(limits.Jobs, runtime.GOMAXPROCS(0))
	return &Compiler{limits: limits, blobs: cache.NewBlobs(limits.CacheBytes), made: time.Now(), slots: make(chan struct{}, limits.Jobs)}
}

// Cache is the store that Close trims.
func (c *Compiler) Cache() *cache.Blobs { return c.blobs }

// Close removes the scratch files and trims the cache.
func (c *Compiler) Close() { c.blobs.Close() }

// inTurn runs a compiler once fewer than the limit are running.
func (c *Compiler) inTurn(ctx context.Context, run func(context.Context, compiler.Job) (compiler.Output, error), job compiler.Job) (compiler.Output, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
		return run(ctx, job)
	case <-ctx.Done():
		return compiler.Output{}, ctx.Err()
	}
}

// claim waits until nobody else is making an entry, so that units with one text, in any plan, are compiled once.
func (c *Compiler) claim(key cache.Key) (release func()) {
	done := make(chan struct{})
	for {
		other, busy := c.busy.LoadOrStore(key, done)
		if !busy {
			return func() {
				c.busy.Delete(key)
				close(done)
			}
		}
		<-other.(chan struct{})
	}
}

// textKeys name the object of a text under each leeway. Only the exact one holds the object, and the others name that.
type textKeys [compiler.Leeways]cache.Key

// manifest spares preprocessing a source again. It lists the texts that one command made of it, newest first.
type manifest []manifestEntry

type manifestEntry struct {
	// Read lists the source and its headers, and Sum is view.sum of them.
	Read []string
	Sum  cache.Key
	Text textKeys
}

const mostManifestEntries = 16

func (c *Compiler) findText(keys []cache.Key, from source) (manifestEntry, bool) {
	for _, key := range keys {
		known, _ := cache.GetValue[manifest](c.blobs, key)
		for _, entry := range known {
			if sum, ok := from.files.sum(entry.Read, from.SearchDirs()); ok && sum == entry.Sum {
				return entry, true
			}
		}
	}
	return manifestEntry{}, false
}

func (c *Compiler) addText(key cache.Key, entry manifestEntry) {
	known, _ := cache.GetValue[manifest](c.blobs, key)
	known = slices.DeleteFunc(known, func(old manifestEntry) bool { return old.Sum == entry.Sum })
	cache.PutValue(c.blobs, key, append(manifest{entry}, known[:min(len(known), mostManifestEntries-1)]...))
}
