package cache

import (
	"bytes"
	"crypto/rand"
	"os"
	"testing"
	"time"
)

func TestBlobsDropWhatWasUsedLongestAgo(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	blobs, data := NewBlobs(25<<10), make([]byte, 10<<10)
	_, _ = rand.Read(data) // so that it does not compress
	for age, name := range []string{"c", "b", "a"} {
		blobs.Put(NewKey(name), data)
		if err := os.Chtimes(blobs.Path(NewKey(name)), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	blobs.Get(NewKey("a"))
	blobs.Close()
	for name, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if got, kept := blobs.Get(NewKey(name)); kept != want || kept && !bytes.Equal(got, data) {
			t.Errorf("%s is kept: %t", name, kept)
		}
	}
}

func TestDamagedBlobIsAbsent(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	blobs, key := NewBlobs(0), NewKey("a")
	blobs.Put(key, []byte(rand.Text()))
	whole, _ := os.ReadFile(blobs.Path(key))
	flipped := bytes.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, whole[:len(whole)-1], flipped, make([]byte, len(whole))} {
		if err := os.WriteFile(blobs.Path(key), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if data, ok := blobs.Get(key); ok {
			t.Errorf("%q reads as %q", damaged, data)
		}
	}
}

func TestScratchOfAKilledRunIsRemoved(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	running, killed, next := NewBlobs(0), NewBlobs(0), NewBlobs(0)
	inUse, _ := running.Scratch()
	left, _ := killed.Scratch()
	killed.made.Load().Close()
	for _, dir := range []string{inUse, left} {
		if err := os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	own, _ := next.Scratch()
	next.Close()
	for dir, want := range map[string]bool{inUse: true, left: false, own: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v", dir, err)
		}
	}
	running.Close()
}
