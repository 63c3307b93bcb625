package cache

import (
	"os"
	"testing"
)

func TestAPieceComesBackWholeOrNotAtAll(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	blobs := NewBlobs(0)
	pack := blobs.NewPack()
	pieces := map[string]Piece{}
	for _, text := range []string{"first", "", "second", "third"} {
		pieces[text] = pack.Add([]byte(text))
	}
	pack.Close()
	for text, piece := range pieces {
		if got, ok := blobs.Piece(piece); !ok || string(got) != text {
			t.Errorf("got %q (%t), want %q", got, ok, text)
		}
	}
	if err := os.WriteFile(blobs.Path(pack.key), []byte("firstsecundthi"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"first": true, "second": false, "third": false} {
		if _, ok := blobs.Piece(pieces[text]); ok != want {
			t.Errorf("after damage, %s is read: %t", text, ok)
		}
	}
}
