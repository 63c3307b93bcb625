package cmakeparse_test

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil || os.Setenv("XDG_CACHE_HOME", dir) != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}
