// Package loader predicts what the dynamic loaders of glibc and musl do with a file, without running it.
package loader

import (
	"path"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// FS is the file system that the loader sees. It must be safe for concurrent use, and must not change.
type FS interface {
	// Open takes an absolute path that may hold symbolic links and "..". It returns fs.ErrNotExist for
	// an absent file, and where it can the same pointer for the same file.
	Open(path string) (objfile.File, error)
	RealPath(path string) (string, error)
	ReadFile(path string) ([]byte, error)
	// List returns the names in a directory, or nothing if there is no such directory.
	List(dir string) []string
}

// Options is the environment in which a program starts.
type Options struct {
	// LibraryPath and Preload are the entries of LD_LIBRARY_PATH and LD_PRELOAD.
	LibraryPath, Preload []string
	// Indexed lists folders that ld.so.cache is taken to cover, as it will once ldconfig has run.
	Indexed []string
	// ASanOptions is the value of ASAN_OPTIONS.
	ASanOptions string
	// WorkDir is the base of relative and empty entries. If it is empty they find nothing.
	WorkDir string
	// Outside names the files that a self-contained load passes over. It may be nil.
	Outside func(path string) bool
	// Opaque names the libraries whose own needs are left to the machine that supplies them. It may be nil.
	Opaque func(*Object) bool
	// StandIn may offer a file for a library that is missing, so that the load goes on through that
	// file's own needs. The library is still listed as missing. It may be nil.
	StandIn func(name string, by *Object) (path string, shared *objfile.Module)
	// KnownToBind may vouch that every import resolves in a process whose objects are loaded, which spares
	// looking them up. It may be nil.
	KnownToBind func(*Process) bool
}

// Loader shares work between loads. It is safe for concurrent use.
type Loader struct {
	fs        FS
	options   Options
	systems   memo.Table[systemKey, *system]
	realPaths memo.Table[string, string]
}

// New returns a Loader that has read nothing yet.
func New(fs FS, options Options) *Loader { return &Loader{fs: fs, options: options} }

// Load starts a program, or takes a library as `ldd -r` would. An error means that there is no verdict.
func (l *Loader) Load(path string) (*Process, error) { return l.start(path, false) }

// LoadSecure starts a program that gains privileges, for which the loader distrusts the environment and $ORIGIN.
func (l *Loader) LoadSecure(path string) (*Process, error) { return l.start(path, true) }

func (l *Loader) start(path string, secure bool) (*Process, error) {
	file, err := l.fs.Open(path)
	if err != nil {
		return nil, err
	}
	shared := asShared(path, file)
	if shared == nil {
		return nil, &objfile.FormatError{Path: path, Cause: "is not a program or a shared library"}
	}
	root := &Object{Path: path, Module: shared}
	// A static PIE has a dynamic section only so that it can relocate itself.
	if shared.Static || shared.Program && shared.Interpreter == "" && len(shared.Needed) == 0 {
		return &Process{Objects: []*Object{root}, Partial: shared.Partial}, nil
	}
	return l.systemFor(shared).load(root, secure)
}

// asShared takes a file that is yet to be built for a library of which nothing is known.
func asShared(path string, file objfile.File) *objfile.Module {
	if _, pending := file.(objfile.Pending); pending {
		return &objfile.Module{Path: path, Partial: true}
	}
	shared, _ := file.(*objfile.Module)
	return shared
}

// absolute returns "" for a path that leads nowhere. It keeps "..", which may follow a symbolic link.
func (l *Loader) absolute(name string) string {
	switch {
	case path.IsAbs(name):
		return name
	case l.options.WorkDir == "" || name == "":
		return l.options.WorkDir
	}
	return join(l.options.WorkDir, name)
}

func (l *Loader) realPath(path string) string {
	if resolved, err := l.fs.RealPath(path); err == nil {
		return resolved
	}
	return path
}
