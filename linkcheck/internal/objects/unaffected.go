package objects

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
)

// A new edge gives hundreds of sources new include folders and definitions, and an option changes a header
// that they all include. Few of them can tell, and that can be shown without preprocessing them.

// source is a command with the files as it sees them.
type source struct {
	*compiler.Command
	files *view
}

func (s source) relaxed(leeway compiler.Leeway) source { return source{s.Relaxed(leeway), s.files} }

// unaffected reports whether two compiles of a unit are sure to read the same text. That holds if they differ only in
// comments, in macros that its files never see, and in include folders that hold none of the files that they ask for.
func (b *batch) unaffected(ctx context.Context, unit *build.Unit, before, after source, alsoChanged ...string) bool {
	difference, ok := compiler.Compare(before.Command, after.Command)
	if !ok {
		return false
	}
	read, scope := b.read(unit), macroScope{changed: slices.Concat(difference.Macros, alsoChanged)}
	for _, path := range read {
		old, now := before.files.text(path), after.files.text(path)
		if old == nil || now == nil {
			return false
		}
		if old == now || old.content == now.content {
			scope.files = append(scope.files, old)
			continue
		}
		change := b.changes.Get([2]*text{old, now}, func() change { return compare(old, now) })
		if change.mentions == nil || after.IsAssembly() || after.Strict() || change.moved != nil && mayExpandLine(after, read, change.moved) {
			return false
		}
		scope.changed, scope.mentions = append(scope.changed, change.macros...), append(scope.mentions, change.mentions)
	}
	predefined := sync.OnceValue(func() map[string]bool {
		// CMake's own scanner leaves out the system's headers, and what they define.
		if _, complete := b.plan.History.Headers(unit); !complete || after.IsAssembly() {
			return nil
		}
		return b.runner.Predefined(ctx, after.Command)
	})
	return !scope.seesChange(after.Command, predefined) && sameIncludes(before, after, read, difference.Dirs)
}

// findsNewHeader reports whether a file has appeared since a compile that hides one which it read, or for
// which a __has_include looks.
func findsNewHeader(from source, read []string, compiled time.Time) bool {
	dirs := from.SearchDirs()
	for _, path := range read {
		t := from.files.text(path)
		if t == nil || len(t.includes().Names) == 0 {
			continue
		}
		for _, dir := range append(dirs, filepath.Dir(path)) {
			for _, name := range from.files.foundIn(dir, path) {
				found := filepath.Join(dir, name)
				info, _ := from.files.store.Stat(found)
				if !cache.ChangedSince(info, compiled) || slices.Contains(read, found) {
					continue
				}
				hides := slices.ContainsFunc(read, func(old string) bool { return strings.HasSuffix(old, "/"+name) })
				if hides || slices.Contains(t.includes().Tested, name) {
					return true
				}
			}
		}
	}
	return false
}

// sameIncludes reports whether each #include and __has_include in the files finds what it found before.
func sameIncludes(before, after source, read, changedDirs []string) bool {
	// Only a file that one view adds or lacks can make an unchanged folder answer differently.
	altered := before.files.altered() || after.files.altered()
	if len(changedDirs) == 0 && !altered {
		return true
	}
	dirs := after.SearchDirs()
	computed := slices.ContainsFunc(after.ForcedIncludes(), func(path string) bool { return !filepath.IsAbs(path) })
	for _, path := range read {
		includes := after.files.text(path).includes()
		computed = computed || includes.Computed
		if includes.Probed && len(changedDirs) > 0 {
			return false
		}
		if len(includes.Names) == 0 {
			continue
		}
		finds := func(dir string) bool {
			return len(before.files.foundIn(dir, path))+len(after.files.foundIn(dir, path)) > 0
		}
		differs := func(dir string) bool {
			return !slices.Equal(before.files.foundIn(dir, path), after.files.foundIn(dir, path))
		}
		if slices.ContainsFunc(changedDirs, finds) || altered && (differs(filepath.Dir(path)) || slices.ContainsFunc(dirs, differs)) {
			return false
		}
	}
	// The name that a macro or the command gave is an ending of the path of a file that was read.
	return !computed || !slices.ContainsFunc(read, func(path string) bool {
		for _, name, more := strings.Cut(path, "/"); more; _, name, more = strings.Cut(name, "/") {
			if slices.ContainsFunc(changedDirs, func(dir string) bool { return after.files.has(dir, name) }) {
				return true
			}
		}
		return false
	})
}
