package loader

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"linkgraph/linkcheck/internal/ldconf"
)

// glibc holds the search rules of ld-linux.so.
type glibc struct {
	*system
	glibcBuild
	cache    ldconf.Cache
	preload  []string
	defaults func() *searchPath
	indexed  func() *searchPath
}

func newGlibc(s *system) *glibc {
	g := &glibc{system: s, glibcBuild: readGlibcBuild(s)}
	// The loader does without a cache that it cannot read.
	data, _ := s.fs.ReadFile(g.cacheFile)
	g.cache, _ = ldconf.ParseCache(data, byteOrder(s.arch))
	data, _ = s.fs.ReadFile("/etc/ld.so.preload")
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		g.preload = append(g.preload, strings.Fields(strings.ReplaceAll(line, ":", " "))...)
	}
	g.defaults = sync.OnceValue(func() *searchPath { return s.searchPath(g.defaultDirs) })
	g.indexed = sync.OnceValue(func() *searchPath { return s.searchPath(s.options.Indexed) })
	return g
}

func (g *glibc) preloads() []string { return g.preload }

func (*glibc) ownName(object *Object) string { return object.Module.SONAME }

func (*glibc) learnt(_ *Object, name string) string {
	if strings.Contains(name, "$") {
		return "" // its meaning depends on who asks
	}
	return name
}

func (g *glibc) isSelf(name string) bool {
	return name == g.interpreter || name != "" && name == g.self.shared.SONAME
}

func (g *glibc) search(q *query, libraryPath *searchPath) {
	hasRunPath := q.by.Module.RunPath != nil
	for owner := q.by; owner != nil && !hasRunPath; owner = owner.Parent {
		if owner.Module.RunPath == nil && q.along(owner.file.ownPath(), RPath, owner) {
			return
		}
	}
	if q.along(libraryPath, LibraryPath, nil) || hasRunPath && q.along(q.by.file.ownPath(), RunPath, q.by) {
		return
	}
	if q.along(g.indexed(), Cache, nil) || g.searchCache(q) {
		return
	}
	if !q.by.Module.NoDefaultLibs {
		q.along(g.defaults(), Default, nil)
	}
}

// searchCache tries the one best entry. If that is stale, the loader does not try the next.
func (g *glibc) searchCache(q *query) bool {
	if g.cache == nil {
		return false
	}
	best, bestRank := "", len(g.hwcaps)+1
	for _, entry := range g.cache[q.name] {
		rank := len(g.hwcaps)
		if entry.HWCaps != "" {
			rank = slices.Index(g.hwcaps, entry.HWCaps)
		}
		if rank >= 0 && rank < bestRank && entry.Fits(g.arch) && (!entry.Legacy || g.legacy != nil) {
			best, bestRank = entry.Path, rank
		}
	}
	switch {
	case best == "":
		return q.try(absent, Place{Dir: g.cacheFile, Rule: Cache})
	case q.by.Module.NoDefaultLibs && slices.ContainsFunc(g.defaultDirs, func(dir string) bool { return strings.HasPrefix(best, dir+"/") }):
		return q.try(absent, Place{Dir: path.Dir(best), Rule: Cache, Skipped: "is in a default directory, which -z nodefaultlib rules out"})
	}
	return q.file(best, Cache)
}

func (g *glibc) vet(c *candidate) {
	if c.shared != nil && g.markedAsProgram(c) {
		c.refuse("is a program, not a library")
	}
}

func (g *glibc) subdirs(dir string) []string {
	var found []string
	if base := join(dir, "glibc-hwcaps"); len(g.hwcaps) > 0 {
		present := g.fs.List(base)
		for _, level := range g.hwcaps {
			if slices.Contains(present, level) {
				found = append(found, join(base, level))
			}
		}
	}
	return g.appendLegacy(found, dir, g.legacy)
}

func (g *glibc) appendLegacy(found []string, dir string, names []string) []string {
	for i, name := range names {
		if sub := join(dir, name); len(g.fs.List(sub)) > 0 {
			found = append(g.appendLegacy(found, sub, names[i+1:]), sub)
		}
	}
	return found
}

func (g *glibc) runPath(entries []string, origin func() string) []string {
	// An empty entry is the working directory, but an empty list is nothing.
	if len(entries) == 1 && entries[0] == "" {
		return nil
	}
	dirs := make([]string, 0, len(entries))
	for _, entry := range entries {
		dirs = append(dirs, g.expand(entry, origin)...)
	}
	return dirs
}

func (g *glibc) expand(entry string, origin func() string) []string {
	if !strings.Contains(entry, "$") {
		return []string{entry}
	}
	if !strings.Contains(entry, "PLATFORM") {
		return []string{g.substitute(entry, origin, "")}
	}
	var values []string
	for _, platform := range ports[g.arch].platforms {
		values = append(values, g.substitute(entry, origin, platform))
	}
	return values
}

// substitute leaves a token that it does not know as it stands.
func (g *glibc) substitute(entry string, origin func() string, platform string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(entry, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		var token string
		switch token, entry = cutToken(after); token {
		case "ORIGIN":
			out.WriteString(origin())
		case "LIB":
			out.WriteString(g.lib)
		case "PLATFORM":
			out.WriteString(platform)
		default:
			out.WriteByte('$')
			entry = after
		}
	}
}

// cutToken splits off the NAME or {NAME} that follows a dollar sign.
func cutToken(text string) (token, rest string) {
	if inner, braced := strings.CutPrefix(text, "{"); braced {
		if token, rest, closed := strings.Cut(inner, "}"); closed {
			return token, rest
		}
	}
	rest = strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	})
	return text[:len(text)-len(rest)], rest
}
