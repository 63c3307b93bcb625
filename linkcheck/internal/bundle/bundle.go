// Package bundle changes the files of a folder, all of them or none.
package bundle

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"linkgraph/linkcheck/internal/objfile"
)

// Change gives a path new content. It is never written to, so no other name of the old file sees the change.
type Change struct {
	Path string
	// From is the file to copy, if that is not Path itself. Link instead makes a symbolic link.
	From, Link string
	// RunPath replaces OldRunPath, as DT_RPATH if RPath is set.
	OldRunPath, RunPath []string
	RPath               bool
	// Renamed lists the paths in DT_NEEDED that become bare names.
	Renamed []string
	// Interpreter is empty unless it changes.
	Interpreter string
}

// Patches reports whether the change needs patchelf.
func (c Change) Patches() bool { return len(c.patches()) > 0 }

// Apply makes every new file beside its place, and renames them only once all are sound.
func Apply(ctx context.Context, changes []Change, progress func(string)) (err error) {
	if err := findPatchelf(changes); err != nil {
		return err
	}
	var made []string
	staged := make([]string, len(changes))
	defer func() {
		for _, name := range staged {
			os.Remove(name)
		}
		for i := len(made) - 1; i >= 0 && err != nil; i-- {
			os.Remove(made[i])
		}
	}()
	for i, c := range changes {
		if err := makeFolder(filepath.Dir(c.Path), &made); err != nil {
			return err
		}
		staged[i] = besides(c.Path)
	}
	progress(fmt.Sprintf("writing %d files", len(changes)))
	err = objfile.InParallel(ctx, len(changes), func(i int) error {
		if err := changes[i].stage(ctx, staged[i]); err != nil {
			return fmt.Errorf("cannot write %s, so nothing was changed: %w", changes[i].Path, err)
		}
		return nil
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}
	return commit(changes, staged)
}

func besides(path string) string { return filepath.Join(filepath.Dir(path), ".linkgraph-"+rand.Text()) }

func makeFolder(dir string, made *[]string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(dir), made); err != nil {
		return err
	}
	*made = append(*made, dir)
	return os.Mkdir(dir, 0o755)
}

func (c Change) stage(ctx context.Context, name string) error {
	if c.Link != "" {
		return os.Symlink(c.Link, name)
	}
	source := c.From
	if source == "" {
		source = c.Path
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return err
	}
	if err := c.patch(ctx, name); err != nil || c.From != "" {
		return err
	}
	return keepAccess(source, name, info)
}

// keepAccess gives a file's replacement its mode and capabilities, and its owner where that is allowed.
func keepAccess(old, name string, info fs.FileInfo) error {
	const capabilities = "security.capability"
	owner, _ := info.Sys().(*syscall.Stat_t)
	if err := os.Chown(name, int(owner.Uid), int(owner.Gid)); err != nil && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		return err
	}
	value := make([]byte, 256)
	if size, err := syscall.Getxattr(old, capabilities, value); err == nil {
		if err := syscall.Setxattr(name, capabilities, value[:size], 0); err != nil {
			return fmt.Errorf("it would lose its capabilities: %w", err)
		}
	}
	return os.Chmod(name, info.Mode())
}

// commit keeps each old file under another name until the last rename is done.
func commit(changes []Change, staged []string) error {
	var undo []func() error
	var kept []string
	for i, c := range changes {
		old := besides(c.Path)
		err := os.Rename(c.Path, old)
		if err == nil {
			kept, undo = append(kept, old), append(undo, func() error { return os.Rename(old, c.Path) })
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = os.Rename(staged[i], c.Path)
		}
		if err != nil {
			for _, step := range slices.Backward(undo) {
				err = errors.Join(err, step())
			}
			return fmt.Errorf("cannot replace %s, so the changes were taken back: %w", c.Path, err)
		}
		undo = append(undo, func() error { return os.Remove(c.Path) })
	}
	for _, old := range kept {
		os.Remove(old)
	}
	return nil
}
