package artifact

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

const (
	// mountPoint is where a view shows scratch space, whatever root is around it.
	mountPoint = "/.linkgraph"
	// topInScratch lies deep, so that a run path that climbs out of an archive finds nothing.
	topInScratch = "/0/1/2/3/4/5/6/top"
	mountedTop   = mountPoint + topInScratch
	// maxLinks is the kernel's limit for one look-up.
	maxLinks = 40
)

// view is a loader.FS that follows links itself, as the kernel would after chroot.
type view struct {
	store *objfile.Store
	// root and mounted are host folders free of links. root is empty for this machine's own.
	root, mounted string
	// upper is a host folder whose files hide those of the root. It may be empty.
	upper string

	entries  memo.Table[string, entry]
	resolved memo.Table[string, resolution]
	lists    memo.Table[string, []string]
}

type entry struct {
	mode   fs.FileMode
	target string
	err    error
}

// resolution holds a path free of links. After an error it is the element that stopped the look-up,
// with what was left to follow.
type resolution struct {
	path string
	left string
	mode fs.FileMode
	err  error
}

func newView(store *objfile.Store, root string) *view {
	return &view{store: store, root: strings.TrimSuffix(root, "/")}
}

// Machine returns this machine's own file system.
func Machine(store *objfile.Store) loader.FS { return newView(store, "") }

// host takes a path whose folders are free of links.
func (v *view) host(path string) string {
	if rest, ok := fspath.Below(mountPoint, path); ok && v.mounted != "" {
		return filepath.Join(v.mounted, rest)
	}
	if v.upper != "" {
		if _, err := os.Lstat(v.upper + path); err == nil {
			return v.upper + path
		}
	}
	return v.root + path
}

// isUpper takes a path free of links. A folder counts only if the root lacks it.
func (v *view) isUpper(path string) bool {
	if v.host(path) != v.upper+path {
		return false
	}
	_, absent := os.Lstat(v.root + path)
	return absent != nil || !v.lstat(path).mode.IsDir()
}

func (v *view) lstat(path string) entry {
	return v.entries.Get(path, func() entry {
		info, err := os.Lstat(v.host(path))
		if err != nil {
			return entry{err: err}
		}
		found := entry{mode: info.Mode().Type()}
		if found.mode == fs.ModeSymlink {
			found.target, found.err = os.Readlink(v.host(path))
		}
		return found
	})
}

func (v *view) resolve(path string) resolution {
	if path == "" {
		return resolution{path: "/", mode: fs.ModeDir}
	}
	if len(path) >= syscall.PathMax {
		return resolution{path: "/", left: path, err: syscall.ENAMETOOLONG}
	}
	return v.resolved.Get(path, func() resolution {
		slash := strings.LastIndexByte(path, '/')
		dir, name := v.resolve(path[:max(slash, 0)]), path[slash+1:]
		if dir.err != nil {
			dir.left += "/" + name
			return dir
		}
		return v.follow(dir, name)
	})
}

func (v *view) follow(at resolution, name string) resolution {
	for pending, links := []string{name}, 0; len(pending) > 0; {
		name, pending = pending[0], pending[1:]
		switch {
		case !at.mode.IsDir():
			return resolution{path: at.path, left: name + "/" + strings.Join(pending, "/"), err: syscall.ENOTDIR}
		case name == "" || name == ".":
			continue
		case name == "..":
			at.path = filepath.Dir(at.path)
			continue
		}
		path := child(at.path, name)
		found := v.lstat(path)
		switch {
		case found.err != nil:
			return resolution{path: path, left: strings.Join(pending, "/"), err: found.err}
		case found.mode != fs.ModeSymlink:
			at.path, at.mode = path, found.mode
			continue
		case links == maxLinks:
			return resolution{path: path, err: syscall.ELOOP}
		case filepath.IsAbs(found.target):
			at.path = "/"
		}
		links++
		pending = append(strings.Split(found.target, "/"), pending...)
	}
	return at
}

// locate resolves as much of a path as exists.
func (v *view) locate(path string) string {
	for range maxLinks {
		found := v.resolve(path)
		if found.err == nil {
			return found.path
		}
		if errors.Is(found.err, syscall.ELOOP) {
			// This machine might follow the link elsewhere, so name something beside it that is absent.
			return found.path + " (a loop)"
		}
		// A ".." may cancel the missing element, and lay more links bare.
		next := filepath.Join(found.path, found.left)
		if next == path {
			return next
		}
		path = next
	}
	return path + " (a loop)"
}

// renamed puts the path that the caller knows in place of the host's.
func renamed(err error, path string) error {
	if cause, ok := errors.AsType[*objfile.DamagedError](err); ok {
		return &objfile.DamagedError{Path: path, Cause: cause.Cause}
	}
	if cause, ok := errors.AsType[*objfile.FormatError](err); ok {
		return &objfile.FormatError{Path: path, Cause: cause.Cause}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "open", Path: path, Err: err}
}

func (v *view) RealPath(path string) (string, error) {
	found := v.resolve(path)
	if found.err != nil {
		return "", renamed(found.err, path)
	}
	return found.path, nil
}

func (v *view) Open(path string) (objfile.File, error) {
	resolved, err := v.RealPath(path)
	if err != nil {
		return nil, err
	}
	file, err := v.store.Open(v.host(resolved))
	if err != nil {
		return nil, renamed(err, path)
	}
	return file, nil
}

// openRegular refuses pipes and devices, which could block for ever.
func (v *view) openRegular(path string) (*os.File, error) {
	found := v.resolve(path)
	if found.err != nil {
		return nil, renamed(found.err, path)
	}
	if !found.mode.IsRegular() {
		return nil, &objfile.FormatError{Path: path, Cause: "is not a regular file"}
	}
	file, err := objfile.OpenFile(v.host(found.path))
	if err != nil {
		return nil, renamed(err, path)
	}
	return file, nil
}

func (v *view) ReadFile(path string) ([]byte, error) {
	file, err := v.openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(file); err != nil {
		return nil, renamed(err, path)
	}
	return data.Bytes(), nil
}

// List returns a sorted slice that callers share.
func (v *view) List(dir string) []string {
	found := v.resolve(dir)
	if found.err != nil || !found.mode.IsDir() {
		return nil
	}
	return v.lists.Get(found.path, func() []string {
		entries, _ := os.ReadDir(v.host(found.path))
		if v.upper != "" {
			lower, _ := os.ReadDir(v.root + found.path)
			entries = append(entries, lower...)
		}
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		slices.Sort(names)
		return slices.Compact(names)
	})
}

func (v *view) exists(path string) bool { return v.resolve(path).err == nil }
