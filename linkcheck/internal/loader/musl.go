package loader

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// musl holds the search rules of ld-musl.so, which is also its libc.
type musl struct {
	*system
	defaults func() *searchPath
}

func newMusl(s *system) *musl {
	m := &musl{system: s}
	m.defaults = sync.OnceValue(func() *searchPath { return s.searchPath(m.defaultDirs()) })
	return m
}

func (m *musl) defaultDirs() []string {
	arch, prefix := ports[m.arch].musl, "/"
	if name, ok := strings.CutPrefix(path.Base(m.interpreter), "ld-musl-"); ok {
		arch, _, _ = strings.Cut(name, ".")
	}
	if path.IsAbs(m.interpreter) {
		prefix = dirOf(dirOf(m.interpreter))
	}
	data, err := m.fs.ReadFile(join(prefix, "etc/ld-musl-"+arch+".path"))
	if errors.Is(err, fs.ErrNotExist) {
		return []string{"/lib", "/usr/local/lib", "/usr/lib"}
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == ':' || r == '\n' })
}

func (*musl) preloads() []string { return nil }

// ownName is empty because musl never reads a SONAME.
func (*musl) ownName(*Object) string { return "" }

// learnt gives an object one name only, so a second link to the same file is searched for every time.
func (*musl) learnt(object *Object, name string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	return path.Base(object.Path)
}

func (*musl) subdirs(string) []string { return nil }

var muslReserved = []string{"libc", "libpthread", "librt", "libm", "libdl", "libutil", "libxnet"}

func (m *musl) isSelf(name string) bool {
	stem, _, dotted := strings.Cut(name, ".")
	return name == m.interpreter || dotted && slices.Contains(muslReserved, stem)
}

func (m *musl) search(q *query, libraryPath *searchPath) {
	if q.along(libraryPath, LibraryPath, nil) {
		return
	}
	for owner := q.by; owner != nil; owner = owner.Parent {
		rule := RPath
		if owner.Module.RunPath != nil {
			rule = RunPath
		}
		if q.along(owner.file.ownPath(), rule, owner) {
			return
		}
	}
	q.along(m.defaults(), Default, nil)
}

// vet reflects that musl takes the first file it can open, whatever that is for.
func (*musl) vet(c *candidate) {
	if c.foreign {
		c.refuse(c.skipped)
		c.skipped = ""
	}
}

func (*musl) expand(entry string, _ func() string) []string {
	if entry == "" {
		return nil
	}
	return []string{entry}
}

func (*musl) runPath(entries []string, origin func() string) []string {
	var dirs []string
	for _, entry := range entries {
		entry = strings.ReplaceAll(entry, "${ORIGIN}", "$ORIGIN")
		tokens := strings.Count(entry, "$")
		switch {
		case tokens != strings.Count(entry, "$ORIGIN"):
			return nil // one unknown token voids the whole list
		case tokens > 0:
			dirs = append(dirs, strings.ReplaceAll(entry, "$ORIGIN", origin()))
		case entry != "":
			dirs = append(dirs, entry)
		}
	}
	return dirs
}
