package cmakeparse_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{
		"one/CMakeLists.txt", "one/lib/CMakeLists.txt", "one/lib/src/a.c", "one/vendor/.git/HEAD",
		"two/CMakeLists.txt", "beside/CMakeLists.txt", "none/CMakeLists.txt", ".git/HEAD",
	} {
		writeFile(t, filepath.Join(root, file), "")
	}
	for tree, source := range map[string]string{
		"one/out/build/debug": "one", "one/out/build/debug/_deps/x": "x", "two/a": "two", "two/b": "two", "beside-build": "beside",
	} {
		writeFile(t, filepath.Join(root, tree, "CMakeCache.txt"), "CMAKE_HOME_DIRECTORY:INTERNAL="+filepath.Join(root, source)+"\n")
	}
	must(t, os.Symlink("out/build/debug", root+"/one/current"))
	for from, want := range map[string]string{
		"one": "one/out/build/debug", "one/lib/src": "one/out/build/debug",
		"two/a": "two/a", "two/a/bin": "two/a", "beside": "beside-build",
	} {
		got, err := cmakeparse.Find(filepath.Join(root, from))
		must(t, err)
		equal(t, "from "+from, got, filepath.Join(root, want))
	}
	for _, from := range []string{"none", "one/vendor"} {
		_, err := cmakeparse.Find(filepath.Join(root, from))
		equal(t, "no tree from "+from, errors.Is(err, cmakeparse.ErrNoTree), true)
	}
	if _, err := cmakeparse.Find(root + "/two"); err == nil || !strings.Contains(err.Error(), root+"/two/a, "+root+"/two/b") {
		t.Errorf("got %v, want both trees named", err)
	}
}
