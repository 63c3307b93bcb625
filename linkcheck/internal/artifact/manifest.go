package artifact

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// In an OCI layout, index.json leads through any further indexes to a manifest, which names a
// configuration and layers in blobs/ by digest. `docker save` lists their paths in manifest.json, and
// since Docker 25 writes a layout beside it. All are read through a view, so no link leads out.

type description struct {
	config v1.Config
	layers []layer
	// label is the tag and the platform.
	label, cpu string
}

type layer struct {
	path string
	// size is 0 where the manifest states none.
	size int64
}

type savedImage struct {
	Config           string
	Layers, RepoTags []string
}

func isImage(v *view) bool { return isLayout(v) || len(savedImages(v)) > 0 }

func isLayout(v *view) bool { return v.exists("/oci-layout") && v.exists("/index.json") }

// savedImages returns nothing for the manifest.json of some other program.
func savedImages(v *view) []savedImage {
	images, _ := readDocument[[]savedImage](v, "/manifest.json")
	return slices.DeleteFunc(images, func(image savedImage) bool { return image.Config == "" || image.Layers == nil })
}

func readDocument[T any](v *view, path string) (document T, err error) {
	file, err := v.openRegular(path)
	if err != nil {
		return document, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxDocumentSize {
		return document, fmt.Errorf("%s is %w of %d MiB", path[1:], errLimit, maxDocumentSize>>20)
	}
	if err := json.NewDecoder(file).Decode(&document); err != nil {
		return document, fmt.Errorf("%s: %w", path[1:], err)
	}
	return document, nil
}

// describeImages lists the Linux images, with those for this CPU first.
func describeImages(v *view) ([]description, error) {
	c := &catalogue{view: v, seen: map[v1.Hash]bool{}}
	if isLayout(v) {
		if err := c.readIndex("/index.json", "", 1); err != nil {
			return nil, err
		}
	} else {
		for _, image := range savedImages(v) {
			layers := make([]layer, len(image.Layers))
			for i, path := range image.Layers {
				layers[i].path = "/" + path
			}
			if err := c.consider("/"+image.Config, cmp.Or(image.RepoTags...), layers, nil); err != nil {
				return nil, err
			}
		}
	}
	if len(c.native)+len(c.foreign) == 0 {
		return nil, errors.New("it holds no complete Linux image")
	}
	return append(c.native, c.foreign...), nil
}

type catalogue struct {
	view            *view
	seen            map[v1.Hash]bool
	native, foreign []description
}

func blobPath(digest v1.Hash) string { return "/blobs/" + digest.Algorithm + "/" + digest.Hex }

func (c *catalogue) readIndex(path, tag string, depth int) error {
	if depth > maxIndexDepth {
		return fmt.Errorf("its indexes are %w of %d inside each other", errLimit, maxIndexDepth)
	}
	index, err := readDocument[v1.IndexManifest](c.view, path)
	if err != nil {
		return err
	}
	for _, listed := range index.Manifests {
		// Docker keeps the whole index, but only the platforms that were pulled.
		blob, tag := blobPath(listed.Digest), cmp.Or(listed.Annotations["org.opencontainers.image.ref.name"], tag)
		if c.seen[listed.Digest] || !c.view.exists(blob) {
			continue
		}
		if c.seen[listed.Digest] = true; listed.MediaType.IsIndex() {
			err = c.readIndex(blob, tag, depth+1)
		} else {
			err = c.readManifest(blob, tag, listed.Platform)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *catalogue) readManifest(path, tag string, platform *v1.Platform) error {
	manifest, err := readDocument[v1.Manifest](c.view, path)
	if kind := manifest.Config.MediaType; err != nil || kind != "" && !kind.IsConfig() {
		return err
	}
	layers := make([]layer, len(manifest.Layers))
	for i, listed := range manifest.Layers {
		layers[i] = layer{path: blobPath(listed.Digest), size: listed.Size}
	}
	return c.consider(blobPath(manifest.Config.Digest), tag, layers, platform)
}

func (c *catalogue) consider(configPath, tag string, layers []layer, platform *v1.Platform) error {
	// Attestations are listed as images for the system "unknown".
	foreign := func(system string) bool { return system != "" && system != "linux" }
	if platform != nil && foreign(platform.OS) {
		return nil
	}
	config, err := readDocument[v1.ConfigFile](c.view, configPath)
	if err != nil || foreign(config.OS) {
		return err
	}
	if platform != nil && platform.Architecture != "" {
		config.Architecture, config.Variant = platform.Architecture, platform.Variant
	}
	count := len(c.native) + len(c.foreign)
	if count == maxImages {
		return fmt.Errorf("it is %w of %d images", errLimit, maxImages)
	}
	label := cmp.Or(tag, fmt.Sprint("image ", count+1)) + ", " + filepath.Join("linux", config.Architecture, config.Variant)
	image := description{config: config.Config, layers: layers, label: label, cpu: config.Architecture}
	if image.cpu == runtime.GOARCH {
		c.native = append(c.native, image)
	} else {
		c.foreign = append(c.foreign, image)
	}
	return nil
}

func (l layer) measure(v *view) (int64, error) {
	file, err := v.openRegular(l.path)
	if err != nil {
		return 0, fmt.Errorf("a layer is missing: %w", err)
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size < l.size {
		err = fmt.Errorf("layer %s: %w", l.path[1:], io.ErrUnexpectedEOF)
	}
	return size, err
}
