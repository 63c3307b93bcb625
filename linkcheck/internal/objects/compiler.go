package objects

import (
	"cmp"
	"runtime"
	"slices"
	"time"

	"linkgraph/linkcheck/internal/cache"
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
}

// NewCompiler touches no file yet. The caller must Close it.
func NewCompiler(limits Limits) *Compiler {
	limits.Jobs = cmp.Or(limits.Jobs, runtime.GOMAXPROCS(0))
	return &Compiler{limits: limits, blobs: cache.NewBlobs(limits.CacheBytes)}
}

// Close removes the scratch files and trims the cache.
func (c *Compiler) Close() { c.blobs.Close() }

// manifest spares preprocessing a source again. It lists the texts that one command made of it, newest first.
type manifest []manifestEntry

type manifestEntry struct {
	// Read lists the source and its headers, and Sum is view.sum of them.
	Read []string
	Sum  cache.Key
	// Text names the object.
	Text cache.Key
}

const mostManifestEntries = 16

func (c *Compiler) findText(key cache.Key, from source) (manifestEntry, bool) {
	known, _ := cache.GetValue[manifest](c.blobs, key)
	for _, entry := range known {
		if sum, ok := from.files.sum(entry.Read, from.SearchDirs()); ok && sum == entry.Sum {
			return entry, true
		}
	}
	return manifestEntry{}, false
}

func (c *Compiler) addText(key cache.Key, entry manifestEntry) {
	known, _ := cache.GetValue[manifest](c.blobs, key)
	known = slices.DeleteFunc(known, func(old manifestEntry) bool { return old.Sum == entry.Sum })
	cache.PutValue(c.blobs, key, append(manifest{entry}, known[:min(len(known), mostManifestEntries-1)]...))
}
