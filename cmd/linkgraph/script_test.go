package main

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"linkgraph": main})
}

// TestScripts runs testdata/cli against the CMake and compilers on PATH.
func TestScripts(t *testing.T) {
	needBuildTools(t)
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(root, "testdata", "cli"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("ROOT", root)
			// The search for a build tree stops here, and so cannot find another script's.
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Condition: scriptCondition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    exits,
			"jsonkeys": jsonKeys,
			"unread":   unread,
			"build":    buildProject,
			"agrees":   agrees,
			"distccd":  distccd,
			"usego":    useGo,
			"demo": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join(root, "testdata", "demo"))))
			},
		},
	})
}

// hasDriver reports whether the real libcuda.so.1 is installed, in which case the demo links.
func hasDriver() bool {
	for _, pattern := range []string{"/usr/lib*/libcuda.so.1", "/usr/lib/*/libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"} {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return true
		}
	}
	return false
}

// exits CODE PROGRAM ARG... is exec with an exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	expectExit(ts, args[0], ts.Exec(args[1], args[2:]...))
}

func expectExit(ts *testscript.TestScript, want string, err error) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

// unread CODE ARG... runs linkgraph with its stdout on a pipe whose reader has already gone.
func unread(ts *testscript.TestScript, _ bool, args []string) {
	reader, writer, err := os.Pipe()
	ts.Check(err)
	defer writer.Close()
	ts.Check(reader.Close())
	command := exec.Command("linkgraph", args[1:]...)
	command.Dir, command.Stdout, command.Stderr = ts.MkAbs("."), writer, ts.Stderr()
	command.Env = []string{"PATH=" + ts.Getenv("PATH"), "XDG_CACHE_HOME=" + ts.Getenv("XDG_CACHE_HOME")}
	expectExit(ts, args[0], command.Run())
}

// jsonkeys KEY... requires the last stdout to be one JSON object with exactly these keys.
func jsonKeys(ts *testscript.TestScript, _ bool, keys []string) {
	var document map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	for _, key := range keys {
		if document[key] == nil {
			ts.Fatalf("no key %q", key)
		}
		delete(document, key)
	}
	for key := range document {
		ts.Fatalf("unexpected key %q", key)
	}
}

// usego gives a script the Go settings and caches of this run, so that a build there fetches nothing anew.
func useGo(ts *testscript.TestScript, _ bool, _ []string) {
	output, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN", "CGO_ENABLED").Output()
	ts.Check(err)
	var values map[string]string
	ts.Check(json.Unmarshal(output, &values))
	for name, value := range values {
		ts.Setenv(name, value)
	}
}

func scriptCondition(condition string) (bool, error) {
	if condition != "driver" {
		return false, errors.New("unknown condition " + condition)
	}
	return hasDriver(), nil
}
