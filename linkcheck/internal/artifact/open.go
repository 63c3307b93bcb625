package artifact

import (
	"context"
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

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/objfile"
)

// Open tells what path is and makes it ready to audit. With a root, path is a host path inside the root,
// a path within it, or an archive or image anywhere. The caller must close the result.
func Open(ctx context.Context, store *objfile.Store, path string, options Options) (*Artifact, error) {
	a := &Artifact{Name: path}
	if err := a.open(ctx, store, options); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.FS = a.view
	return a, nil
}

func (a *Artifact) open(ctx context.Context, store *objfile.Store, options Options) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	source, path, err := a.find(store, options.Root)
	if err != nil {
		return err
	}
	found := source.resolve(path)
	if found.err != nil {
		return renamed(found.err, a.Name)
	}
	u := &unpacker{ctx: ctx, store: store, name: a.Name, progress: options.Progress, limits: statedLimits}
	if found.mode.IsDir() {
		if folder := newView(store, source.host(found.path)); isImage(folder) {
			return a.unpack(u, func() error { return a.openImage(u, folder) })
		}
		a.Kind, a.Top = Folder, found.path
		if a.Top == "/" {
			a.Kind = Root
		}
	} else {
		file, err := source.openRegular(path)
		if err != nil {
			return renamed(err, a.Name)
		}
		defer file.Close()
		head := make([]byte, tarBlock)
		n, err := file.ReadAt(head, 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return renamed(err, a.Name)
		}
		switch format := sniff(head[:n]); format {
		case elfFormat:
		case unknownFormat:
			return &objfile.FormatError{Path: a.Name, Cause: "is not an ELF file, a wheel, a zip, a tarball or an image"}
		default:
			return a.unpack(u, func() error { return a.openArchive(u, file, format) })
		}
		// The last link stays: a library's $ORIGIN is the folder of the name by which it is loaded.
		dir, name := filepath.Split(path)
		a.Kind, a.Top = File, child(source.resolve(dir).path, name)
	}
	if source != a.view {
		return fmt.Errorf("%s is outside the root %s", a.Name, options.Root)
	}
	return nil
}

// find sets the file system around the input, and returns the one that holds it.
func (a *Artifact) find(store *objfile.Store, root string) (*view, string, error) {
	machine := newView(store, "")
	path, err := absolute(a.Name)
	if a.view = machine; root == "" || err != nil {
		return machine, path, err
	}
	rootPath, err := absolute(root)
	if err != nil {
		return nil, "", err
	}
	top := machine.resolve(rootPath + "/")
	if top.err != nil {
		return nil, "", renamed(top.err, root)
	}
	a.view = newView(store, top.path)
	if a.Name == "" {
		return a.view, "/", nil
	}
	// The host's rules hold only until the path enters the root, and does not climb straight out again.
	for end := 1; end <= len(path); end++ {
		if end < len(path) && path[end] != '/' || strings.HasPrefix(path[end:]+"/", "/../") {
			continue
		}
		if at := machine.resolve(path[:end]); at.err == nil {
			if rest, ok := fspath.Below(top.path, at.path); ok {
				return a.view, "/" + rest + path[end:], nil
			}
		}
	}
	if inside := "/" + a.Name; a.view.exists(inside) || !machine.exists(path) {
		return a.view, inside, nil
	}
	return machine, path, nil
}

// absolute keeps "..", which may follow a symbolic link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	dir, err := os.Getwd()
	return child(dir, path), err
}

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
	err = work()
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
	if a.Kind = Archive; format == zipFormat {
		a.Kind, err = u.readZip(file, info.Size())
	} else {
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
		defer os.RemoveAll(saved)
		return a.openImage(u, newView(u.store, saved))
	case format != zipFormat && isRoot(contents):
		a.Kind, a.Top, a.view = Root, "/", contents
	default:
		a.Top, a.view = mountedTop, &view{store: u.store, root: a.view.root, mounted: a.scratch}
	}
	return nil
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
