package artifact

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"
)

// unpack runs work with scratch space, and words its failure.
func (a *Artifact) unpack(u *unpacker, work func() error) (err error) {
	if a.scratch, err = os.MkdirTemp("", "linkgraph-"); err != nil {
		return fmt.Errorf("no scratch space to unpack %s: %w", a.Name, err)
	}
	// The store records paths free of links, and Display must know them again.
	path, err := absolute(a.scratch)
	if err != nil {
		return err
	}
	a.scratch = newView(u.store, "").locate(path)
	u.scratch = a.scratch
	err = guarded(work)
	a.access = u.access
	switch {
	case err == nil:
		return nil
	case u.ctx.Err() != nil:
		return u.ctx.Err()
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return fmt.Errorf("cannot unpack %s: its zstd window is %w of %d MiB", a.Name, errLimit, largestWindow()>>20)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("cannot unpack %s: there is no room in %s; make some, or set TMPDIR", a.Name, filepath.Dir(a.scratch))
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("%s is truncated: %w", a.Name, err)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(cause.Path, a.scratch) {
		err = cause.Err
	}
	return fmt.Errorf("cannot unpack %s: %w", a.Name, err)
}

func (a *Artifact) openArchive(u *unpacker, file *os.File, format format) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	u.packed = info.Size()
	u.report("unpacking " + a.Name)
	if err := u.begin(); err != nil {
		return err
	}
	switch a.Kind = Archive; format {
	case zipFormat:
		err = a.readZip(u, file)
	case appImageFormat:
		a.Kind, err = AppImage, u.readAppImage(file)
	case debFormat:
		a.Kind, u.under = Package, a.view
		err = a.readDeb(u, file)
	case rpmFormat:
		a.Kind, u.under = Package, a.view
		err = a.readRPM(u, file)
	default:
		err = u.readTar(file)
	}
	if err != nil {
		return err
	}
	top := a.scratch + topInScratch
	if err := u.finish(top); err != nil {
		return err
	}
	switch contents := newView(u.store, top); {
	case a.Kind == Archive && isImage(contents):
		saved := filepath.Join(a.scratch, "saved")
		if err := os.Rename(top, saved); err != nil {
			return err
		}
		err := a.openImages(u, newView(u.store, saved))
		if len(a.Others) == 0 {
			os.RemoveAll(saved)
		}
		return err
	case a.Kind == Package:
		a.Top, a.view = "/", &view{store: u.store, root: a.view.root, upper: top}
	case a.Kind == Archive && format != zipFormat && isRoot(contents):
		a.Kind, a.Top, a.view = Root, "/", contents
	default:
		a.Top, a.view = mountedTop, &view{store: u.store, root: a.view.root, mounted: a.scratch}
		if a.Kind == Archive {
			return a.describeConda(contents)
		} else if a.Kind == AppImage {
			a.LibraryPath = a.appRunPath()
		}
	}
	return nil
}

// guarded is for the library that reads cpio, which indexes by what a damaged file says.
func guarded(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("it is damaged (%v)", fault)
		}
	}()
	return work()
}

// isRoot tells a system from a staged install, which has usr and etc too but no loader and no name.
func isRoot(v *view) bool {
	isLoader := func(name string) bool {
		return (strings.HasPrefix(name, "ld-") || strings.HasPrefix(name, "ld.so") || strings.HasPrefix(name, "ld64.so")) &&
			strings.Contains(name, ".so")
	}
	hasLoader := slices.ContainsFunc(slices.Concat(v.List("/lib"), v.List("/lib64")), isLoader)
	return v.exists("/etc/os-release") || hasLoader && (v.exists("/etc") || v.exists("/usr"))
}
