package linkcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the patch as a unified diff, for `git apply` or `patch -p1` in the source root.
func (p *Patch) Diff() (string, error) {
	var diff strings.Builder
	for _, file := range p.Files {
		text, err := udiff.ToUnified(diffLabel("a/"+file.Name), diffLabel("b/"+file.Name), file.Before, udiff.Lines(file.Before, file.After), udiff.DefaultContextLines)
		if err != nil {
			return "", fmt.Errorf("%s: %w", file.Name, err)
		}
		diff.WriteString(text)
	}
	return diff.String(), nil
}

// diffLabel spells a file name as git does.
func diffLabel(name string) string {
	special := func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, special) {
		if strings.Contains(name, " ") {
			return name + "\t"
		}
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if special(rune(c)) {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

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
		if now, err := readText(file.Path); err != nil || now != file.Before {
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

// writeBeside makes a temporary file with the mode and, if it may, the owner of the one at path.
func writeBeside(path, text string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".linkgraph-*")
	if err != nil {
		return "", err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close())
}
