// Package artifact opens what is shipped (a file, folder, root, wheel, zip, tarball or container image)
// as the file system that the loader would see. Formats are told by content, never by suffix.
//
// Archives are unpacked to scratch space under $TMPDIR. Every name is kept, but of a file over 64 KiB that
// is neither ELF nor configuration only the first 4 KiB are. An entry named with ".." is refused; absolute
// names, and links that an entry is written through, are taken from the archive's top.
//
// An archive, or an image with all its layers, is refused beyond the limits in docs/limits.md.
//
// Archives inside an archive are not opened, except the layers of an image.
//
//nolint:misspell // Doc comments start with the names of the package and its type.
package artifact

import (
	"os"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Kind says what an input turned out to be.
type Kind string

// An Archive is a zip or a tarball. A tarball of a whole file system is a Root.
const (
	File    Kind = "file"
	Folder  Kind = "folder"
	Root    Kind = "root"
	Wheel   Kind = "wheel"
	Archive Kind = "archive"
	Image   Kind = "image"
)

// Options may be left empty.
type Options struct {
	// Root is a folder that stands in for this machine's file system. An image or a tarball of a root
	// brings its own, and ignores it.
	Root string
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
	// LibraryPath and WorkDir are an image's LD_LIBRARY_PATH and working directory, and otherwise empty.
	LibraryPath []string
	WorkDir     string

	view    *view
	scratch string
}

// IsELF follows links, and reads four bytes.
func (a *Artifact) IsELF(path string) bool {
	file, err := a.view.openRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	n, _ := file.Read(magic[:])
	return objfile.IsELF(magic[:n])
}

// Contains reports whether a path leads into what is audited. What it names need not exist.
func (a *Artifact) Contains(path string) bool {
	return fspath.Within(a.view.locate(a.Top), a.view.locate(path))
}

// Display names a path for people: from the top of a wheel or archive, and otherwise as FS does.
// It also takes the host paths that the store records in unpacked files.
func (a *Artifact) Display(path string) string {
	if a.scratch == "" {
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
	}
	return path
}

// HostPath says where a path is on this machine. Links are resolved first wherever this machine would
// follow them differently, so using the result never leaves a root.
func (a *Artifact) HostPath(path string) string {
	if a.view.root == "" && a.view.mounted == "" {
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
