package linkcheck

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"linkgraph/cmakeparse/listfile"
)

// replacement is a file's new text and a copy of its old, both ready beside it, so that putting
// either in place is one rename and needs no disk space.
type replacement struct{ path, patched, backup string }

// Write applies the patch to every file or to none. It refuses if a file changed since it was read.
func (p *Patch) Write(ctx context.Context) error {
	var ready []*replacement
	defer func() {
		for _, r := range ready {
			_, _ = os.Remove(r.patched), os.Remove(r.backup)
		}
	}()
	for _, file := range p.Files {
		r := &replacement{}
		ready = append(ready, r)
		if err := r.prepare(file); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	for _, file := range p.Files {
		if now, err := listfile.ReadFile(file.Path); err != nil || now != file.Before {
			return fmt.Errorf("nothing was written: %s changed while the patch was being made", file.Path)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, r := range ready {
		err := os.Rename(r.patched, r.path)
		if err == nil {
			continue
		}
		for _, done := range ready[:i] {
			err = errors.Join(err, os.Rename(done.backup, done.path))
		}
		return fmt.Errorf("the patch was taken back: %w", err)
	}
	return nil
}

func (r *replacement) prepare(file FileChange) (err error) {
	if r.path, err = filepath.EvalSymlinks(file.Path); err != nil {
		return err
	}
	if r.patched, err = writeBeside(r.path, file.After); err != nil {
		return err
	}
	r.backup, err = writeBeside(r.path, file.Before)
	return err
}

// writeBeside makes a temporary file with the mode and, if it may, the owner of any file at path.
func writeBeside(path, text string) (string, error) {
	info, _ := os.Stat(path)
	if info != nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".linkgraph-*")
	if err != nil {
		return "", err
	}
	mode := fs.FileMode(0o644)
	if info != nil {
		mode = info.Mode()
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = file.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
