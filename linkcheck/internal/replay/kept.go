package replay

import (
	"bytes"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// kept carries the links and loads that met no problem from one run to the next. Each link has an entry in the
// cache, with its questions and its predicted output, which counts only if the tree's ledger vouches for it.
// A nil kept keeps nothing.
type kept struct {
	*Files
	blobs   *cache.Blobs
	key     cache.Key
	started time.Time
	before  ledger

	identities memo.Table[string, string]
	loaded     memo.Table[*objfile.Module, []byte]

	// mu guards the fields below.
	mu  sync.Mutex
	now ledger
	// stamps holds the files that now rests on.
	stamps map[string]string
}

// ledger is what one run proved.
type ledger struct {
	// Program is the build of linkgraph, since another may answer differently.
	Program string
	// Passed holds the sum of each link or load with no problem, which covers all that it rests on.
	Passed map[cache.Key]bool
	// Digests spares reading the objects that have not changed. It is by path and stamp.
	Digests map[string]cache.Key
}

func loadKept(r *Result) *kept {
	o := r.options
	if o.Compiler == nil || o.Unpatched != nil || o.Base != nil || o.Driver.Volatile() {
		return nil
	}
	k := &kept{
		Files: r.Files, blobs: o.Compiler.Cache(), started: r.started, stamps: map[string]string{},
		key: cache.NewKey("links 1", r.Plan.BuildDir, r.Plan.Config, string(o.Linker)),
		now: ledger{Program: cache.Program(), Passed: map[cache.Key]bool{}, Digests: map[string]cache.Key{}},
	}
	if dir := filepath.Dir(k.blobs.Path(k.key)); !filepath.IsAbs(dir) || os.MkdirAll(dir, 0o700) != nil {
		return nil
	}
	saved, ok := cache.GetValue[ledger](k.blobs, k.key)
	if !ok || saved.Program != k.now.Program {
		// Keeping slows a replay by a fifth, which a tree that is replayed once, as in CI, never earns back.
		cache.PutValue(k.blobs, k.key, k.now)
		return nil
	}
	k.before = saved
	return k
}

// save keeps nothing of a run in which a file was rewritten, since either version may have been read.
func (k *kept) save() {
	if k == nil || maps.Equal(k.now.Passed, k.before.Passed) && maps.Equal(k.now.Digests, k.before.Digests) {
		return
	}
	if cache.Unchanged(k.stamps, os.Stat) {
		cache.PutValue(k.blobs, k.key, k.now)
	}
}

func (k *kept) pass(sum cache.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.now.Passed[sum] = true
}

// entryPath holds plain bytes, since compressing them would add a tenth to a replay. The ledger guards against damage.
func (k *kept) entryPath(link *Link) string {
	return k.blobs.Path(cache.NewKey(string(k.key[:]), link.Output))
}

// linkSum covers a link's entry and today's answers to the questions in it.
func (k *kept) linkSum(link *Link, questions []byte, output cache.Key) (cache.Key, bool) {
	answers, ok := k.answers(link, string(questions))
	asked := sha256.Sum256(questions)
	return sha256.Sum256(slices.Concat(asked[:], answers[:], output[:])), ok
}

// restore gives a link its output if the last run found no problem with the same command and answers.
func (k *kept) restore(link *Link) bool {
	if k == nil || len(k.before.Passed) == 0 {
		return false
	}
	entry, _ := os.ReadFile(k.entryPath(link))
	questions, module, found := bytes.Cut(entry, []byte{0, 0})
	if !found {
		return false
	}
	output := sha256.Sum256(module)
	sum, ok := k.linkSum(link, questions, output)
	if !ok || !k.before.Passed[sum] {
		return false
	}
	link.Module, link.output = objfile.DecodeModule(module), output
	k.pass(sum)
	return true
}

// keep follows a replay. Even one with problems may give the same output as before, and so spare later links.
func (k *kept) keep(link *Link, questions []byte, clean bool) {
	if k == nil || link.Module.Partial {
		return
	}
	module := link.Module.Encode()
	link.output = sha256.Sum256(module)
	if !clean {
		return
	}
	questions = bytes.TrimSuffix(questions, []byte{0})
	sum, ok := k.linkSum(link, questions, link.output)
	if ok && os.WriteFile(k.entryPath(link), slices.Concat(questions, []byte{0, 0}, module), 0o600) == nil {
		k.pass(sum)
	}
}

// loadSum covers what decides whether a process's imports resolve. The search for its libraries is made anew in each run.
func (k *kept) loadSum(process *loader.Process) (cache.Key, bool) {
	hash := sha256.New()
	_, _ = io.WriteString(hash, "load "+strconv.FormatBool(process.Musl()))
	for _, object := range process.Objects {
		identity := k.loaded.Get(object.Module, func() []byte {
			path, _ := k.Locate(object.Path)
			if k.identity(path) == "" {
				return nil
			}
			sum := cache.NewKey(k.identity(path))
			return sum[:]
		})
		if identity == nil {
			return cache.Key{}, false
		}
		_, _ = hash.Write(identity)
	}
	return cache.Key(hash.Sum(nil)), true
}

func (k *kept) knownToBind(process *loader.Process) bool {
	if k == nil || len(k.before.Passed) == 0 {
		return false
	}
	sum, ok := k.loadSum(process)
	return ok && k.before.Passed[sum]
}

func (k *kept) keepLoad(process *loader.Process) {
	if k == nil || !process.Dynamic() || process.Partial || len(process.Unresolved) > 0 {
		return
	}
	if sum, ok := k.loadSum(process); ok {
		k.pass(sum)
	}
}
