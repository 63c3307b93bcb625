package objects

import (
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/sourcescan"
)

// text is one version of a source or header. What is read from it is worked out on first use.
type text struct {
	content     string
	sum         func() cache.Key
	code        func() string // without comments
	layout      func() cache.Key
	includes    func() compiler.Includes
	identifiers func() map[string]bool
	macroUsers  func() map[string][]string
	groups      func() *sourcescan.Groups
}

func newText(content string) *text {
	t := &text{content: content}
	t.sum = sync.OnceValue(func() cache.Key { return cache.NewKey(content) })
	t.code = sync.OnceValue(func() string { return compiler.StripComments(content) })
	t.layout = sync.OnceValue(func() cache.Key { return cache.NewKey(compiler.Layout(content)) })
	t.includes = sync.OnceValue(func() compiler.Includes { return compiler.FindIncludes(t.code()) })
	t.identifiers = sync.OnceValue(func() map[string]bool { return compiler.IdentifierSet(t.code()) })
	t.macroUsers = sync.OnceValue(func() map[string][]string { return macroUsers(t.code()) })
	t.groups = sync.OnceValue(func() *sourcescan.Groups { return sourcescan.ReadGroups(content) })
	return t
}

// maxText is above any source that people write, and bounds what a stray .incbin makes linkgraph read.
const maxText = 256 << 20

// disk reads each file and folder once for all the plans that share a Compiler.
type disk struct {
	texts    memo.Table[string, *text]
	listings memo.Table[string, map[string]bool]
}

// view is the files as one compile sees them: those on disk, some of them with other text or left out.
type view struct {
	*disk
	store *objfile.Store
	// replaced and absent are by canonical path.
	replaced map[string]*text
	absent   map[string]bool
	// added holds, by canonical folder, the entries that the replaced files need.
	added map[string]map[string]bool
	found memo.Table[[2]string, []string]
	// byPath and sums spare working out again the headers that all sources share. sums is by search path.
	byPath memo.Table[string, *text]
	sums   memo.Table[string, *memo.Table[string, *cache.Key]]
}

func newView(files *disk, store *objfile.Store, replaced map[string]string) *view {
	v := &view{disk: files, store: store, replaced: map[string]*text{}, added: map[string]map[string]bool{}}
	for path, content := range replaced {
		v.replaced[path] = newText(content)
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			memo.Get(&v.added, filepath.Dir(path), func() map[string]bool { return map[string]bool{} })[filepath.Base(path)] = true
		}
	}
	return v
}

func (v *view) altered() bool { return len(v.replaced)+len(v.absent) > 0 }

// text returns nil for a file that cannot be read.
func (v *view) text(path string) *text {
	return v.byPath.Get(path, func() *text { return v.read(path) })
}

func (v *view) read(path string) *text {
	if v.altered() {
		if canonical := v.store.Canonical(path); v.replaced[canonical] != nil || v.absent[canonical] {
			return v.replaced[canonical]
		}
	}
	info, err := v.store.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxText {
		return nil
	}
	return v.texts.Get(path+"\x00"+cache.Stamp(info), func() *text {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil
		}
		return newText(string(content))
	})
}

// has reports whether an #include of a name could find it in a folder. Most are ruled out by one listing.
func (v *view) has(dir, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	info, _ := v.store.Stat(dir)
	listed := v.listings.Get(dir+"\x00"+cache.Stamp(info), func() map[string]bool {
		names := map[string]bool{".": true, "..": true}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			names[entry.Name()] = true
		}
		return names
	})
	if !listed[top] && (len(v.added) == 0 || !v.added[v.store.Canonical(dir+"/.")][top]) {
		return false
	}
	path := filepath.Join(dir, name)
	info, err := v.store.Stat(path)
	canonical := v.store.Canonical(path)
	return err == nil && !info.IsDir() && !v.absent[canonical] || v.replaced[canonical] != nil
}

// foundIn returns those of a file's includes that a folder has.
func (v *view) foundIn(dir, file string) []string {
	return v.found.Get([2]string{dir, file}, func() []string {
		return slices.DeleteFunc(slices.Clone(v.text(file).includes().Names), func(name string) bool { return !v.has(dir, name) })
	})
}

// layout sums up the layouts of files. It passes over those that cannot be read.
func (v *view) layout(paths []string) cache.Key {
	sum := sha256.New()
	for _, path := range paths {
		if t := v.text(path); t != nil {
			layout := t.layout()
			sum.Write(layout[:])
		}
	}
	return cache.Key(sum.Sum(nil))
}

// sum covers the text of the files that a compile read, and which of the files that they ask for are there,
// so that a new header that hides another changes it too. It reports false if a file cannot be read.
func (v *view) sum(read, dirs []string) (cache.Key, bool) {
	sums := v.sums.Get(strings.Join(dirs, "\x00"), func() *memo.Table[string, *cache.Key] { return &memo.Table[string, *cache.Key]{} })
	all := sha256.New()
	for _, file := range read {
		sum := sums.Get(file, func() *cache.Key { return v.sumOne(file, dirs) })
		if sum == nil {
			return cache.Key{}, false
		}
		all.Write(sum[:])
	}
	return cache.Key(all.Sum(nil)), true
}

func (v *view) sumOne(file string, dirs []string) *cache.Key {
	t := v.text(file)
	if t == nil {
		return nil
	}
	content := t.sum()
	parts := []string{string(content[:])}
	if len(t.includes().Names) > 0 {
		for _, dir := range append(slices.Clip(dirs), filepath.Dir(file)) {
			parts = append(append(parts, v.foundIn(dir, file)...), "\n")
		}
	}
	return new(cache.NewKey(parts...))
}

var headerName = memo.Regexp(`\.(h|hh|hpp|hxx|cuh|inc)$`)

// configuredHeaders sums up the headers that have other text here than on disk. It is empty if there are none.
func (v *view) configuredHeaders() string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(v.replaced)) {
		if headerName().MatchString(path) {
			parts = append(parts, path, v.replaced[path].content)
		}
	}
	if parts == nil {
		return ""
	}
	sum := cache.NewKey(parts...)
	return string(sum[:])
}
