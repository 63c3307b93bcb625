package fspath

import "testing"

func TestBelow(t *testing.T) {
	for _, test := range []struct {
		dir, path, rest string
		ok              bool
	}{
		{"/p", "/p/a/b", "a/b", true},
		{"/p", "/p", "", true},
		{"/", "/p", "p", true},
		{"/p", "/p-other/a", "", false},
		{"/p/a", "/p", "", false},
		{"", "/p", "", false},
	} {
		if rest, ok := Below(test.dir, test.path); rest != test.rest || ok != test.ok {
			t.Errorf("Below(%q, %q) = %q, %v", test.dir, test.path, rest, ok)
		}
	}
}
