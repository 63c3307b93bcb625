package cache_test

import (
	"os"
	"path/filepath"
	"testing"

	"linkgraph/linkcheck/internal/cache"
)

func TestOnlyWholeEntriesAreRead(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", home)
	cache.Save("answer", "a", "b")
	if got, ok := cache.Load[string]("a", "b"); !ok || got != "answer" {
		t.Fatalf("got %q, %v", got, ok)
	}
	if _, ok := cache.Load[string]("ab"); ok {
		t.Error("the parts of a key ran together")
	}
	paths, _ := filepath.Glob(filepath.Join(home, "*", "*"))
	data, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	for size := range len(data) {
		if err := os.WriteFile(paths[0], data[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		if got, ok := cache.Load[string]("a", "b"); ok {
			t.Errorf("an entry cut to %d bytes read as %q", size, got)
		}
	}
}

func TestWhatCannotBeKeptIsAbsent(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cache.Save("caf\xe9", "key")
	if got, ok := cache.Load[string]("key"); ok {
		t.Errorf("bytes that are not UTF-8 came back as %q", got)
	}
	t.Setenv("XDG_CACHE_HOME", os.DevNull)
	cache.Save("answer", "key")
	if _, ok := cache.Load[string]("key"); ok {
		t.Error("an entry came from a directory that cannot exist")
	}
}

func TestStampSeesAReplacedFileWithTheSameSizeAndTime(t *testing.T) {
	dir := t.TempDir()
	stamps := map[string]bool{cache.Stamp(nil): true}
	parent, _ := os.Stat(dir)
	for _, name := range []string{"a", "b"} {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, []byte(name), 0o600) != nil || os.Chtimes(path, parent.ModTime(), parent.ModTime()) != nil {
			t.Fatal("cannot write", path)
		}
		info, _ := os.Stat(path)
		stamps[cache.Stamp(info)] = true
	}
	if len(stamps) != 3 {
		t.Errorf("got %v", stamps)
	}
}
