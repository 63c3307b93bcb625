package artifact

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
)

// Entries are written "name=text", "name->link", "name=>hard link" or "folder/".

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func header(entry string) (*tar.Header, string) {
	if name, target, ok := strings.Cut(entry, "->"); ok {
		return &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}, ""
	}
	if name, target, ok := strings.Cut(entry, "=>"); ok {
		return &tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}, ""
	}
	if name, text, ok := strings.Cut(entry, "="); ok {
		return &tar.Header{Name: name, Typeflag: tar.TypeReg, Size: int64(len(text)), Mode: 0o644}, text
	}
	return &tar.Header{Name: entry, Typeflag: tar.TypeDir}, ""
}

func tarball(t *testing.T, entries ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		h, text := header(entry)
		check(t, w.WriteHeader(h))
		_, err := io.WriteString(w, text)
		check(t, err)
	}
	check(t, w.Close())
	return out.String()
}

func zipped(t *testing.T, entries ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, entry := range entries {
		h, text := header(entry)
		zh := &zip.FileHeader{Name: h.Name, Method: zip.Deflate}
		if h.Typeflag == tar.TypeSymlink {
			zh.SetMode(fs.ModeSymlink | 0o777)
		}
		body, err := w.CreateHeader(zh)
		check(t, err)
		_, err = io.WriteString(body, text+h.Linkname)
		check(t, err)
	}
	check(t, w.Close())
	return out.String()
}

func folder(t *testing.T, entries ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, entry := range entries {
		h, text := header(entry)
		path := filepath.Join(dir, h.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if h.Typeflag == tar.TypeSymlink {
			check(t, os.Symlink(h.Linkname, path))
		} else {
			check(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
	return dir
}

func saved(t *testing.T, data string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	check(t, os.WriteFile(path, []byte(data), 0o600))
	return path
}

// layout gathers the entries of an OCI layout.
type layout []string

func (l *layout) blob(kind, data string) string {
	sum := sha256.Sum256([]byte(data))
	*l = append(*l, fmt.Sprintf("blobs/sha256/%x=%s", sum, data))
	return fmt.Sprintf(`{"mediaType":"application/vnd.oci.image.%s","digest":"sha256:%x","size":%d}`, kind, sum, len(data))
}

func (l *layout) image(config string, layers ...string) string {
	listed := make([]string, len(layers))
	for i, data := range layers {
		listed[i] = l.blob("layer.v1.tar", data)
	}
	return l.blob("manifest.v1+json", `{"config":`+l.blob("config.v1+json", config)+`,"layers":[`+strings.Join(listed, ",")+`]}`)
}

func (l *layout) entries(images ...string) []string {
	inner := l.blob("index.v1+json", `{"manifests":[`+strings.Join(images, ",")+`]}`)
	return append(*l, "oci-layout={}", `index.json={"manifests":[`+inner+`]}`)
}

func mustOpen(t *testing.T, path, root string, kind Kind) *Artifact {
	t.Helper()
	store := &objfile.Store{}
	a, err := NewOpener(store, Options{Root: root}).Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { store.Close(); check(t, a.Close()) })
	if a.Kind != kind {
		t.Fatalf("%s is a %s, want a %s", path, a.Kind, kind)
	}
	return a
}

// wantEntries compares a walk with entries, in which a link is "name->" and where it leads.
func wantEntries(t *testing.T, a *Artifact, want ...string) {
	t.Helper()
	var got []string
	check(t, a.Walk(t.Context(), func(path string, isSymlink bool) error {
		if isSymlink {
			target, _ := a.FS.RealPath(path)
			got = append(got, a.Display(path)+"->"+a.Display(target))
			return nil
		}
		data, err := a.FS.ReadFile(path)
		got = append(got, a.Display(path)+"="+string(data))
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
