package artifact

import (
	"fmt"
	"path/filepath"
	"strings"
)

// An image is a stack of tarballs, lowest first. In a layer, ".wh.NAME" deletes NAME from the layers
// below, and ".wh..wh..opq" all that they put in its folder. Neither touches the layer's own entries,
// wherever in the tarball it stands.
const (
	whiteoutPrefix = ".wh."
	opaqueMark     = ".wh..wh..opq"
)

func (a *Artifact) openImage(u *unpacker, saved *view) error {
	image, err := describeImage(saved)
	if err != nil {
		return err
	}
	// An archive was measured whole. The layers in a folder are measured here, each once.
	measured, inFolder := map[string]bool{}, u.packed == 0
	for _, layer := range image.layers {
		size, err := layer.measure(saved)
		if err != nil {
			return err
		}
		if path := saved.locate(layer.path); inFolder && !measured[path] {
			measured[path] = true
			u.packed += size
		}
	}
	if err := u.begin(); err != nil {
		return err
	}
	for i, layer := range image.layers {
		u.layer = i + 1
		u.report(fmt.Sprintf("unpacking %s: layer %d of %d", a.Name, u.layer, len(image.layers)))
		if err := u.readLayer(saved, layer.path); err != nil {
			return fmt.Errorf("layer %d: %w", u.layer, err)
		}
	}
	top := a.scratch + topInScratch
	a.Kind, a.Top, a.view = Image, "/", newView(u.store, top)
	a.WorkDir = filepath.Join("/", image.config.WorkingDir)
	for _, variable := range image.config.Env {
		if value, ok := strings.CutPrefix(variable, "LD_LIBRARY_PATH="); ok {
			if a.LibraryPath = nil; value != "" {
				a.LibraryPath = strings.Split(value, ":")
			}
		}
	}
	return u.finish(top)
}

func (u *unpacker) readLayer(saved *view, path string) error {
	file, err := saved.openRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return u.readTar(file)
}

// whiteOut applies name if it is a whiteout, and reports whether it was.
func (u *unpacker) whiteOut(folder *node, name string) bool {
	hidden, ok := strings.CutPrefix(name, whiteoutPrefix)
	if name == opaqueMark {
		for inner := range folder.children {
			u.dropLower(folder, inner)
		}
	} else if ok {
		u.dropLower(folder, hidden)
	}
	return ok
}

func (u *unpacker) dropLower(folder *node, name string) {
	n := folder.children[name]
	if n == nil || n.layer < u.layer {
		delete(folder.children, name)
		return
	}
	for inner := range n.children {
		u.dropLower(n, inner)
	}
}
