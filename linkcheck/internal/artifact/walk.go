package artifact

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Walk visits the regular files and symbolic links under Top in sorted order. It follows no link, and
// leaves out /proc, /sys and /dev.
func (a *Artifact) Walk(ctx context.Context, visit func(path string, isSymlink bool) error) error {
	if a.Kind == File {
		return visit(a.Top, a.view.lstat(a.Top).mode&fs.ModeSymlink != 0)
	}
	return a.walk(ctx, a.Top, visit)
}

func (a *Artifact) walk(ctx context.Context, dir string, visit func(path string, isSymlink bool) error) error {
	entries, err := os.ReadDir(a.view.host(dir)) // of a Package, its own
	if err != nil {
		return renamed(err, a.Display(dir))
	}
	// With its slash a folder sorts where the paths inside it do.
	key := func(entry fs.DirEntry) string {
		if entry.IsDir() {
			return entry.Name() + "/"
		}
		return entry.Name()
	}
	slices.SortFunc(entries, func(x, y fs.DirEntry) int { return strings.Compare(key(x), key(y)) })
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch path, kind := child(dir, entry.Name()), entry.Type(); {
		case path == "/proc" || path == "/sys" || path == "/dev":
		case kind.IsDir():
			err = a.walk(ctx, path, visit)
		case kind.IsRegular() || kind == fs.ModeSymlink:
			err = visit(path, kind == fs.ModeSymlink)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
