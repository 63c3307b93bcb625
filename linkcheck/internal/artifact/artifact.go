// Package artifact opens what is shipped (a file, folder, root, archive, package or container image)
// as the file system that the loader would see. Formats are told by content, never by suffix.
//
// Archives are unpacked to scratch space under $TMPDIR. Every name is kept, but of a file over 64 KiB that
// is neither a binary nor configuration only the first 4 KiB are. An entry named with ".." is refused; absolute
// names, and links that an entry is written through, are taken from the archive's top.
//
// An archive, or an image with all its layers, is refused beyond the limits in docs/limits.md.
//
// Archives inside an archive are not opened, except an image's layers and a package's payload.
package artifact

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Kind says what an input turned out to be.
type Kind string

// An Archive is a zip or a tarball. A tarball of a whole file system is a Root. A Package is a .deb or an .rpm, which
// is laid over the system.
const (
	File     Kind = "file"
	Folder   Kind = "folder"
	Root     Kind = "root"
	Wheel    Kind = "wheel"
	Archive  Kind = "archive"
	Image    Kind = "image"
	Conda    Kind = "conda package"
	Package  Kind = "package"
	AppImage Kind = "AppImage"
)

// Options may be left empty.
type Options struct {
	// Root is a folder that stands in for this machine's file system. An image or a tarball of a root
	// brings its own, and ignores it.
	Root string
	// Beside takes every input for a path of this machine, never for one within the root.
	Beside bool
	// Progress is told what is being unpacked, on the goroutine that called Open.
	Progress func(message string)
}

// Artifact is an opened input. All methods but Close are safe for concurrent use.
type Artifact struct {
	Kind Kind
	// Name is the path as the user gave it.
	Name string
	FS   loader.FS
	// Top is the path within FS of the file or folder to audit. Only a File's may be a symbolic link.
	Top string
	// Start is how an image or an AppImage starts its programs.
	Start
	// Tags are a wheel's platform tags.
	Tags []string
	// Requires names what a conda package or a Package depends on, besides the C and C++ runtime.
	Requires []string
	// Depends holds a conda package's dependencies in full, such as "libgcc >=13".
	Depends []string
	// BringsRuntime is set if conda will install a libstdc++ and a libgcc beside it, in place of the machine's.
	BringsRuntime bool
	// Label tells an image from the Others in its layout, which are opened on request. Close those first.
	Label  string
	Others []func(context.Context) (*Artifact, error)

	view    *view
	scratch string
	// access is by host path, for what was unpacked.
	access map[string]Access
	wheel  *wheelLayout
	subdir string
}

// Packed reports whether the files were unpacked, and so are not the user's own.
func (a *Artifact) Packed() bool { return a.scratch != "" }

// Content is what a file within an artifact is.
type Content int

// Nested is an archive, a package or an AppImage.
const (
	Data Content = iota
	ELF
	Nested
	PE
	MachO
)

// ContentOf follows links, and reads the start of a file. An archive must also be named as one, unlike a manual
// page or a document.
func (a *Artifact) ContentOf(path string) Content {
	file, err := a.view.openRegular(path)
	if err != nil {
		return Data
	}
	defer file.Close()
	switch format, _ := sniffFile(file); {
	case format == elfFormat:
		return ELF
	case format == peFormat:
		return PE
	case format == machOFormat:
		return MachO
	case format == appImageFormat, format != unknownFormat && archiveName().MatchString(path):
		return Nested
	}
	return Data
}

// Bytes follows links, and returns a file's contents as objfile.Store.Bytes does.
func (a *Artifact) Bytes(path string) ([]byte, error) {
	found := a.view.resolve(path)
	if found.err != nil {
		return nil, renamed(found.err, path)
	}
	if !found.mode.IsRegular() {
		return nil, &objfile.FormatError{Path: path, Cause: "is not a regular file"}
	}
	data, err := a.view.store.Bytes(a.view.host(found.path))
	if err != nil {
		return nil, renamed(err, path)
	}
	return data, nil
}

var archiveName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\.(whl|conda|u?deb|rpm|zip|t[gbx]z|tar(\.\w+)?)$`)
})

// Contains reports whether a path leads into what is audited. What it names need not exist.
func (a *Artifact) Contains(path string) bool {
	if a.Kind == Package {
		return a.view.isUpper(a.view.locate(path))
	}
	return fspath.Within(a.view.locate(a.Top), a.view.locate(path))
}

// Display names a path for people: from the top of a wheel or archive, and otherwise as FS does.
// It also takes the host paths that the store records in unpacked files.
func (a *Artifact) Display(path string) string {
	if a.scratch == "" {
		if rest, ok := fspath.Below(mountPoint, path); ok && a.view.mounted != "" {
			return child("/", rest)
		}
		return path
	}
	if rest, ok := fspath.Below(a.scratch, path); ok {
		path = filepath.Join(mountPoint, rest)
	}
	if rest, ok := fspath.Below(mountedTop, path); ok && a.Top == "/" {
		return child("/", rest)
	}
	if fspath.Within(mountPoint, path) {
		path, _ = filepath.Rel(mountedTop, path)
		return a.wheel.shown(path)
	}
	return path
}

// Member names a file of a Packed artifact as the archive does.
func (a *Artifact) Member(path string) string {
	if name, ok := a.wheel.member(strings.TrimPrefix(path, mountedTop+"/")); ok {
		return name
	}
	return strings.TrimPrefix(a.Display(path), "/")
}

// Inside is the reverse of Display, for a relative path in a Packed artifact.
func (a *Artifact) Inside(name string) string { return filepath.Join(a.Top, a.wheel.installed(name)) }

// HostPath says where a path is on this machine. Links are resolved first wherever this machine would
// follow them differently, so using the result never leaves a root.
func (a *Artifact) HostPath(path string) string {
	if a.view.root == "" && a.view.mounted == "" && a.view.upper == "" {
		return path
	}
	return a.view.host(a.view.locate(path))
}

// Close removes the scratch space.
func (a *Artifact) Close() error {
	if a.scratch == "" {
		return nil
	}
	return os.RemoveAll(a.scratch)
}

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }
