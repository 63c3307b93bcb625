package disk

import (
	"testing"
)

func TestBelow(t *testing.T) {
	for _, test := range []struct{ dir, path, want string }{
		{"/a", "/a", "."}, {"/a", "/a/b", "b"}, {"/", "/a", "a"}, {"/a", "/ab", ""}, {"/a/b", "/a", ""}, {"", "a", ""},
	} {
		if got, ok := Below(test.dir, test.path); ok != (test.want != "") || ok && got != test.want {
			t.Errorf("%+v: got %q, %v", test, got, ok)
		}
	}
}
