package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestPruneKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"c", "a", "d", "b"} {
		path, written := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		if err := errors.Join(os.WriteFile(path, make([]byte, 10), 0o600), os.Chtimes(path, written, written)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(filepath.Join(dir, "z"), 0o700); err != nil { // neither counted nor removed
		t.Fatal(err)
	}
	for _, step := range []struct {
		entries int
		bytes   int64
		want    string
	}{{4, 40, "abcdz"}, {3, 40, "acdz"}, {3, 29, "acz"}, {0, 0, "z"}} {
		prune(dir, step.entries, step.bytes)
		if left, _ := fs.Glob(os.DirFS(dir), "*"); strings.Join(left, "") != step.want {
			t.Errorf("%+v: left %v", step, left)
		}
	}
}
