package artifact

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// Opener opens inputs that share what is learnt of the file system around them. It is safe for
// concurrent use.
type Opener struct {
	store   *objfile.Store
	options Options
	views   memo.Table[string, *view] // by root
}

// NewOpener returns an Opener that reads files through store.
func NewOpener(store *objfile.Store, options Options) *Opener {
	return &Opener{store: store, options: options}
}

func (o *Opener) viewOf(root string) *view {
	return o.views.Get(root, func() *view {
		v := newView(o.store, root)
		if v.root != "" {
			v.mounted = "/" // for the inputs that are outside the root
		}
		return v
	})
}

// Open tells what path is and makes it ready to audit. With a root, path is a host path inside the root,
// a path within it, or anything outside it. The caller must close the result.
func (o *Opener) Open(ctx context.Context, path string) (*Artifact, error) {
	a := &Artifact{Name: path}
	return a.opened(a.open(ctx, o))
}

func (a *Artifact) opened(err error) (*Artifact, error) {
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.FS = a.view
	return a, nil
}

func (a *Artifact) open(ctx context.Context, o *Opener) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	source, path, err := a.find(o)
	if err != nil {
		return err
	}
	found := source.resolve(path)
	if found.err != nil {
		return renamed(found.err, a.Name)
	}
	u := &unpacker{ctx: ctx, store: o.store, name: a.Name, progress: o.options.Progress, limits: statedLimits}
	if found.mode.IsDir() {
		if folder := newView(o.store, source.host(found.path)); isImage(folder) {
			return a.unpack(u, func() error { return a.openImages(u, folder) })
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
		format, err := sniffFile(file)
		if err != nil {
			return renamed(err, a.Name)
		}
		switch format {
		case elfFormat, peFormat, machOFormat:
		case unknownFormat:
			return &objfile.FormatError{Path: a.Name, Cause: "is not an ELF file, a PE or Mach-O file, an archive, a package or an image"}
		default:
			return a.unpack(u, func() error { return a.openArchive(u, file, format) })
		}
		// The last link stays: a library's $ORIGIN is the folder of the name by which it is loaded.
		dir, name := filepath.Split(path)
		a.Kind, a.Top = File, child(source.resolve(dir).path, name)
	}
	if source != a.view && a.view.root != "" {
		a.Top = mountPoint + a.Top
	}
	return nil
}

// find sets the file system around the input, and returns the one that holds it.
func (a *Artifact) find(o *Opener) (*view, string, error) {
	machine, root := o.viewOf(""), o.options.Root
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
	a.view = o.viewOf(top.path)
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
	if inside := "/" + a.Name; !o.options.Beside && (a.view.exists(inside) || !machine.exists(path)) {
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
