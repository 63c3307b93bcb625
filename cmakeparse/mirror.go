package cmakeparse

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"linkgraph/cmakeparse/internal/fspath"
)

// Larger binaries, and larger folders beside the project, are data that a configure run at most reads.
// They are linked, not copied.
const (
	largestCopied = 16 << 20
	mostBeside    = 5000
)

// mirror makes a scratch folder hold some of the user's files, each at its own absolute path, and nothing
// else. A copy has its original's time, so what is already right is left alone, whatever happened before.
type mirror struct {
	ctx  context.Context
	root string
	// dirs are the folders that are copied whatever their size, with links resolved.
	dirs []string
	// skip reports whether a path is left out.
	skip func(path string, entry fs.DirEntry) bool
	// spared holds the folders in which the copy keeps files of its own.
	spared map[string]bool
	// placed holds all that belongs in the copy, with the stamps of regular files.
	placed map[string]stamp
	// copied holds the folders whose entries are placed.
	copied map[string]bool
	// pending are the paths outside dirs that links lead to.
	pending  []string
	brought  int
	linksOut bool
	// large are those of them that are linked, which comes after all that is copied from inside them.
	large []string
	// files are the regular files, which are compared and copied last, on every core.
	files []string
	// linked is set if a link stands for a large file.
	linked atomic.Bool

	// postpone, which may be nil, picks the folders that sync leaves to syncPostponed.
	postpone  func(dir string) bool
	postponed []string
	// changed is set whenever the copy was not right already.
	changed atomic.Bool
	// listings holds what the walks have read, by folder.
	listings map[string]listing
}

// sync copies dirs and the paths beside them, and removes all else.
func (m *mirror) sync(dirs, beside []string) error {
	m.listings = map[string]listing{}
	m.placed, m.copied, m.pending = map[string]stamp{}, map[string]bool{}, slices.Clone(beside)
	for _, dir := range dirs {
		resolved, err := m.reach(dir)
		if err != nil {
			return err
		}
		m.dirs = append(m.dirs, resolved)
	}
	return m.fill(m.dirs, "")
}

// fill copies folders, and then removes what does not belong in the swept ones.
func (m *mirror) fill(dirs []string, swept ...string) error {
	for _, dir := range dirs {
		if err := m.copyDir(dir); err != nil {
			return err
		}
	}
	for ; m.brought < len(m.pending); m.brought++ {
		if err := m.bring(m.pending[m.brought]); !harmless(err) {
			return err
		}
	}
	for _, path := range m.large {
		if err := m.linkRest(path); err != nil {
			return err
		}
	}
	if err := m.copyFiles(); err != nil {
		return err
	}
	for _, dir := range swept {
		if err := m.walk(dir, m.sweep); err != nil {
			return err
		}
	}
	return nil
}

func (m *mirror) sweep(path string, entry fs.DirEntry) (enter bool, err error) {
	if entry.IsDir() && slices.Contains(m.postponed, path) {
		return false, nil
	}
	if _, belongs := m.placed[path]; belongs || m.spared[path] && entry.IsDir() {
		return belongs, nil
	}
	return false, m.remove(path)
}

func (m *mirror) remove(path string) error {
	m.changed.Store(true)
	return os.RemoveAll(m.root + path)
}

// harmless holds for what linkgraph cannot read, since CMake could not either.
func harmless(err error) bool {
	return err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// reach makes the folders and links on the way to a folder, and returns its path with links resolved.
func (m *mirror) reach(dir string) (string, error) {
	if dir == "/" {
		return dir, nil
	}
	parent, err := m.reach(filepath.Dir(dir))
	if err != nil {
		return "", err
	}
	dir = filepath.Join(parent, filepath.Base(dir))
	if resolved := fspath.Resolved(dir); resolved != dir {
		if err := m.link(dir, m.root+resolved); err != nil {
			return "", err
		}
		return m.reach(resolved)
	}
	return dir, m.makeDir(dir)
}

// makeDir replaces a link, so that nothing is ever written through one.
func (m *mirror) makeDir(dir string) error {
	m.placed[dir] = stamp{}
	if info, err := os.Lstat(m.root + dir); err == nil && info.IsDir() {
		return nil
	}
	_ = m.remove(dir)
	return os.Mkdir(m.root+dir, 0o700)
}

func (m *mirror) link(path, target string) error {
	if _, done := m.placed[path]; done {
		return nil
	}
	m.placed[path] = stamp{}
	if present, _ := os.Readlink(m.root + path); present == target {
		return nil
	}
	return errors.Join(m.remove(path), os.Symlink(target, m.root+path))
}

// write gives a file of the copy a text of its own.
func (m *mirror) write(path, text string) error {
	dir, err := m.reach(filepath.Dir(path))
	if err != nil {
		return err
	}
	path = filepath.Join(dir, filepath.Base(path))
	present, unread := newFiles().text(m.root + path)
	if unread != nil || present != text || fspath.Resolved(m.root+path) != m.root+path {
		err = errors.Join(m.remove(path), os.WriteFile(m.root+path, []byte(text), 0o600))
	}
	m.placed[path] = stampOf(os.Lstat(m.root + path))
	return err
}

// bring places a file or folder that lies beside the project.
func (m *mirror) bring(path string) error {
	dir, err := m.reach(filepath.Dir(path))
	if err != nil {
		return err
	}
	path = filepath.Join(dir, filepath.Base(path))
	info, err := os.Lstat(path)
	switch {
	case err != nil || m.copied[path] || holdsAny(path, m.dirs):
		return err
	case info.IsDir() && !isSmall(path), info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !isText(path):
		// A program may look for its own files beside itself.
		m.large = append(m.large, path)
		return nil
	}
	return m.copyEntry(path, fs.FileInfoToDirEntry(info))
}

func holdsAny(dir string, paths []string) bool {
	return dir == "/" || slices.ContainsFunc(paths, func(path string) bool { return fspath.InAny(path, dir) })
}

// linkRest links a path, or else what the copy lacks inside it.
func (m *mirror) linkRest(path string) error {
	if _, placed := m.placed[path]; !placed {
		return m.link(path, path)
	}
	if info, err := os.Lstat(m.root + path); err != nil || !info.IsDir() || m.copied[path] {
		return nil
	}
	for _, entry := range newFiles().entries(path, "") {
		if err := m.linkRest(entry); err != nil {
			return err
		}
	}
	return nil
}

func isSmall(dir string) bool {
	count := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		count++
		if count > mostBeside {
			return fs.SkipAll
		}
		return nil
	})
	return count <= mostBeside
}

func (m *mirror) copyDir(dir string) error {
	if m.copied[dir] || m.ctx.Err() != nil {
		return m.ctx.Err()
	}
	m.copied[dir] = true
	if err := m.makeDir(dir); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err := m.copyEntry(filepath.Join(dir, entry.Name()), entry); !harmless(err) {
			return err
		}
	}
	return err
}

func (m *mirror) copyEntry(path string, entry fs.DirEntry) error {
	if m.skip(path, entry) {
		return nil
	}
	if handled, err := m.copyGitEntry(path, entry); handled {
		return err
	}
	switch {
	case entry.IsDir() && m.postpone != nil && m.postpone(path):
		m.postponed = append(m.postponed, path)
		return m.makeDir(path)
	case entry.IsDir():
		return m.copyDir(path)
	case entry.Type() == fs.ModeSymlink:
		return m.copyLink(path)
	case entry.Type().IsRegular():
		if _, placed := m.placed[path]; !placed {
			m.files, m.placed[path] = append(m.files, path), stamp{}
		}
	}
	return nil
}

// copyLink keeps a link inside the copy, and asks for what it leads to.
func (m *mirror) copyLink(path string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	resolved := fspath.Resolved(path)
	if resolved != path && !fspath.InAny(resolved, m.dirs...) {
		m.pending, m.linksOut = append(m.pending, resolved), true
	}
	// The links on the way to the end of a chain may not be in the copy.
	direct := filepath.Clean(fspath.Absolute(filepath.Dir(path), target))
	if resolved != path && resolved != direct && !fspath.InAny(direct, m.dirs...) {
		target = resolved
	}
	if filepath.IsAbs(target) {
		target = m.root + target
	}
	return m.link(path, target)
}

func (m *mirror) copyFiles() error {
	stamps, errs := make([]stamp, len(m.files)), make([]error, len(m.files))
	onEveryCore(len(m.files), func(i int) {
		if m.ctx.Err() == nil {
			stamps[i], errs[i] = m.syncFile(m.files[i])
		}
	})
	for i, path := range m.files {
		if !harmless(errs[i]) {
			return errs[i]
		}
		m.placed[path] = stamps[i]
		if errs[i] != nil {
			delete(m.placed, path)
		}
	}
	m.files = nil
	return m.ctx.Err()
}

func (m *mirror) syncFile(path string) (stamp, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}, err
	}
	original := stampOf(info, nil)
	if present, err := os.Lstat(m.root + path); stampOf(present, err) == original && present.Mode()&0o100 == info.Mode()&0o100 {
		return original, nil
	}
	large := info.Size() > largestCopied && !isText(path) && !strings.Contains(path, "/.git/")
	if large {
		m.linked.Store(true)
		if present, _ := os.Readlink(m.root + path); present == path {
			return original, nil
		}
	}
	if err := m.remove(path); err != nil {
		return stamp{}, err
	}
	if large {
		return original, os.Symlink(path, m.root+path)
	}
	return original, m.copyFile(path, info)
}

func (m *mirror) copyFile(path string, info fs.FileInfo) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(m.root+path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Close()); err != nil {
		return err
	}
	return os.Chtimes(m.root+path, time.Time{}, info.ModTime())
}

// isText holds for what CMake could have written, as it does logs, embedded resources and amalgamated sources.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4096)
	n, _ := file.Read(start)
	return !slices.Contains(start[:n], 0)
}
