package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"linkgraph/testdata/tooltest"
)

// TestAuditMacOS has no loader to confirm its verdicts. Its scripts do run the commands that are suggested.
func TestAuditMacOS(t *testing.T) {
	tooltest.Need(t, "clang", "ld64.lld-19", "llvm-objdump", "zip", "tar")
	dir, err := filepath.Abs("../../testdata/macos")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Join(dir, "bin")+string(os.PathListSeparator)+env.Getenv("PATH"))
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"audits": audits, "mends": mends, "exits": exits},
	})
}
