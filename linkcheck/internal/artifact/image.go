package artifact

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

// An image is a stack of tarballs, lowest first. In a layer, ".wh.NAME" deletes NAME from the layers
// below, and ".wh..wh..opq" all that they put in its folder. Neither touches the layer's own entries,
// wherever in the tarball it stands.
const (
	whiteoutPrefix = ".wh."
	opaqueMark     = ".wh..wh..opq"
)

// Start is how a program is started.
type Start struct {
	// LibraryPath and Preload are the entries of LD_LIBRARY_PATH and LD_PRELOAD.
	LibraryPath, Preload []string
	// Command is an image's entry point with its arguments. Env holds its variables, and CPU is as Go names it.
	Command            []string
	Env                map[string]string
	WorkDir, User, CPU string
}

func startOf(image description) Start {
	config := image.config
	s := Start{
		Command: slices.Concat(config.Entrypoint, config.Cmd), Env: map[string]string{},
		WorkDir: filepath.Join("/", config.WorkingDir), User: config.User, CPU: image.cpu,
	}
	for _, variable := range config.Env {
		name, value, _ := strings.Cut(variable, "=")
		s.Env[name] = value
	}
	s.LibraryPath, s.Preload = loader.SplitLibraryPath(s.Env["LD_LIBRARY_PATH"]), loader.SplitPreload(s.Env["LD_PRELOAD"])
	return s
}

// openImages opens the first image, and lists the others. Each has the limits to itself.
func (a *Artifact) openImages(u *unpacker, saved *view) error {
	images, err := describeImages(saved)
	if err != nil {
		return err
	}
	fresh := unpacker{store: u.store, name: u.name, progress: u.progress, limits: u.limits, packed: u.packed}
	for _, image := range images[1:] {
		a.Label = images[0].label
		a.Others = append(a.Others, func(ctx context.Context) (*Artifact, error) {
			other, u := &Artifact{Name: a.Name, Label: image.label}, fresh
			u.ctx = ctx
			return other.opened(other.unpack(&u, func() error { return other.openImage(&u, saved, image) }))
		})
	}
	return a.openImage(u, saved, images[0])
}

func (a *Artifact) openImage(u *unpacker, saved *view, image description) error {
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
	a.Start = startOf(image)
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
