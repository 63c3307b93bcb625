package artifact

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"linkgraph/testdata/tooltest"
)

func TestSquashfsGivesBackWhatWasPacked(t *testing.T) {
	tooltest.Need(t, "mksquashfs")
	dir, random := t.TempDir(), rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		data := make([]byte, size)
		_, _ = random.Read(data)
		return data
	}
	files := map[string][]byte{
		"empty": {}, "one block": noise(4096), "a/b/noise": noise(70_000), "a/text": bytes.Repeat([]byte("text "), 9000),
		"holes": append(make([]byte, 20_000), 1),
	}
	// Enough for several blocks of each table.
	for i := range 700 {
		files[fmt.Sprint("many/a rather long name ", i)] = noise(3000)
	}
	for name, data := range files {
		check(t, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o640))
	}
	check(t, os.Symlink("a/text", dir+"/link"))
	check(t, os.Link(dir+"/a/text", dir+"/twin"))
	files["twin"], files["link"] = files["a/text"], []byte("a/text")

	for _, options := range [][]string{{"-comp", "gzip"}, {"-comp", "xz", "-always-use-fragments"}, {"-comp", "zstd", "-no-fragments"}} {
		packed := filepath.Join(t.TempDir(), "image")
		check(t, exec.Command("mksquashfs", append([]string{dir, packed, "-b", "4096"}, options...)...).Run())
		data, err := os.ReadFile(packed)
		check(t, err)
		image, err := openSquashfs(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		check(t, err)
		seen := 0
		var visit func(name string, at inodeRef) error
		visit = func(name string, at inodeRef) error {
			node, err := image.inode(at)
			if node.listing != nil {
				return node.each(func(child string, at inodeRef) error { return visit(path.Join(name, child), at) })
			}
			got := []byte(node.target)
			if node.body != nil {
				got, err = io.ReadAll(node.body)
			}
			if seen++; !bytes.Equal(got, files[name]) || node.body != nil && node.mode != fs.FileMode(0o640) {
				t.Errorf("%v: %s differs, with %d bytes and the mode %o", options, name, len(got), node.mode)
			}
			return err
		}
		if check(t, visit("", image.Root)); seen != len(files) {
			t.Errorf("%v: %d of %d files", options, seen, len(files))
		}
	}
}
