package objects

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
)

// A new edge gives hundreds of sources new include folders and definitions, and an option changes a header
// that they all include. Few of them can tell, and that can be shown without preprocessing them.

// source is a command with the files as it sees them.
type source struct {
	*compiler.Command
	files *view
}

func (s source) relaxed(leeway compiler.Leeway) source { return source{s.Relaxed(leeway), s.files} }

// unaffected reports whether two compiles are sure to read the same text, given the files that the first read.
// That holds if they differ only in comments, in macros that none of those files names, and in include folders
// that hold none of the files that they ask for.
func (b *batch) unaffected(before, after source, read []string, alsoChanged ...string) bool {
	difference, ok := compiler.Compare(before.Command, after.Command)
	if !ok {
		return false
	}
	macros := slices.Concat(difference.Macros, alsoChanged)
	// Each set holds the identifiers of one file, or of the command's own definitions.
	var mentions []map[string]bool
	for _, path := range read {
		old, now := before.files.text(path), after.files.text(path)
		if old == nil || now == nil {
			return false
		}
		if old != now && old.content != now.content {
			change := b.changes.Get([2]*text{old, now}, func() change { return compare(old, now) })
			if change.mentions == nil || after.IsAssembly() || after.Strict() || change.moved != nil && mayExpandLine(after, read, change.moved) {
				return false
			}
			macros, mentions = append(macros, change.macros...), append(mentions, change.mentions)
		}
	}
	if len(macros) > 0 {
		for _, path := range read {
			if old, now := before.files.text(path), after.files.text(path); old == now || old.content == now.content {
				mentions = append(mentions, old.identifiers())
			}
		}
		for name, options := range after.Macros() {
			mentions = append(mentions, identifiersOf(strings.ReplaceAll(options, "-D"+name, " ")))
		}
		// A macro may also be passed through to the preprocessor, as in -Wp,-DA=B.
		mentions = append(mentions, identifiersOf(strings.Join(after.Codegen(), " ")))
	}
	return !slices.ContainsFunc(macros, func(name string) bool { return maySpell(mentions, name) }) && sameIncludes(before, after, read, difference.Dirs)
}

// maySpell reports whether a name is among the identifiers, or could be pasted from up to three of them.
func maySpell(mentions []map[string]bool, name string) bool {
	known := map[string]bool{}
	has := func(piece string) bool {
		return memo.Get(&known, piece, func() bool {
			return slices.ContainsFunc(mentions, func(names map[string]bool) bool { return names[piece] })
		})
	}
	var spells func(rest string, pieces int) bool
	spells = func(rest string, pieces int) bool {
		for end := 1; end < len(rest) && pieces > 1; end++ {
			if has(rest[:end]) && spells(rest[end:], pieces-1) {
				return true
			}
		}
		return has(rest)
	}
	return spells(name, 3)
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
