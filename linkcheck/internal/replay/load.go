package replay

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// loadAll starts every output from the build tree, in this process's environment. A cross build's
// outputs are for another machine, and get no verdict.
func (r *Result) loadAll(ctx context.Context) error {
	if r.ForOtherMachine() {
		return nil
	}
	model := loader.New(finishedBuild{r.Files}, loader.Options{
		LibraryPath: loader.OwnLibraryPath(),
		Preload:     loader.OwnPreload(),
		ASanOptions: os.Getenv("ASAN_OPTIONS"),
		WorkDir:     r.Plan.BuildDir,
		KnownToBind: r.shared.kept.knownToBind,
	})
	return inParallel(ctx, r.Links, func(link *Link) error {
		if link.Line == nil || !link.Module.Program && link.Module.Partial {
			return nil
		}
		process, err := model.Load(link.Output)
		// A missing loader with its usual name marks a program for another C library or CPU.
		if err == nil && (process.MissingInterpreter == "" || !loader.IsUsualInterpreter(process.MissingInterpreter, link.Module.Arch)) {
			link.Process = process
			r.shared.kept.keepLoad(process)
		}
		return err
	})
}

// finishedBuild is this machine's file system with every planned output in place.
type finishedBuild struct{ *Files }

func (b finishedBuild) Open(path string) (objfile.File, error) {
	located, ok := b.Locate(path)
	if !ok {
		return nil, fs.ErrNotExist
	}
	return b.Files.Open(located)
}

func (b finishedBuild) RealPath(path string) (string, error) {
	if located, _ := b.Locate(path); b.outputs[located] != nil {
		return located, nil
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return b.store.Canonical(path), nil // perhaps a directory that the build will make
	}
	return resolved, err
}

func (b finishedBuild) ReadFile(path string) ([]byte, error) {
	if _, err := b.store.Stat(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
