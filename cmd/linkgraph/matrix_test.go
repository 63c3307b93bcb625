package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// build [CMAKE_ARG...] configures src in build, and builds what it can.
func buildProject(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.RemoveAll(ts.MkAbs("build")))
	ts.Check(ts.Exec("cmake", append([]string{"-S", "src", "-B", "build", "-G", "Ninja"}, args...)...))
	_ = ts.Exec("ninja", "-C", "build", "-k", "0")
}

// agrees MATRIX_ARG... holds each row against a fresh build of a copy of src, and leaves the text of the matrix in stdout.
func agrees(ts *testscript.TestScript, _ bool, args []string) {
	args = append([]string{"matrix", "-B", "build"}, args...)
	_ = ts.Exec("linkgraph", append(args, "--format", "json")...)
	var predicted linkcheck.Matrix
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &predicted))
	code := "0"
	for _, row := range predicted.Configurations {
		if holdAgainstBuild(ts, row) {
			code = "1"
		}
	}
	expectExit(ts, code, ts.Exec("linkgraph", args...))
}

var failedCompile = regexp.MustCompile(`(?m)^FAILED: (\[code=\d+\] )?CMakeFiles/`)

func holdAgainstBuild(ts *testscript.TestScript, row *linkcheck.Configuration) (broken bool) {
	defer func() { ts.Check(os.RemoveAll(ts.MkAbs("truth"))) }()
	ts.Check(os.CopyFS(ts.MkAbs("truth/src"), os.DirFS(ts.MkAbs("src"))))
	args := []string{"-S", "truth/src", "-B", "truth/build", "-G", "Ninja"}
	for name, value := range row.Settings {
		args = append(args, "-D"+name+"="+value)
	}
	status, said := linkcheck.DoesNotConfigure, ""
	if ts.Exec("cmake", args...) == nil {
		broken = ts.Exec("ninja", "-C", "truth/build", "-k", "0") != nil
		status, said = linkcheck.Judged, ts.ReadFile("stdout")
	}
	if failedCompile.MatchString(said) {
		status = linkcheck.DoesNotCompile
	}
	if row.Status != status || row.Fails("error") != broken {
		ts.Fatalf("%s is %s with %d findings, but really %s:\n%s", row.Name, row.Status, len(row.Findings), status, said)
	}
	failed := map[string]bool{}
	for _, match := range failedLink.FindAllStringSubmatch(said, -1) {
		failed[match[1]+match[2]] = true
	}
	for _, v := range row.Targets {
		file := v.Name
		if v.Type != graph.Executable {
			file = "lib" + file + ".so"
		}
		_, missing := os.Stat(ts.MkAbs("truth/build/" + file))
		if failed[v.Name] && v.Link != linkcheck.Fails || (missing == nil) != (v.Link == linkcheck.Passes) {
			ts.Fatalf("with %s the link of %s is %q:\n%s", row.Name, v.Name, v.Link, said)
		}
	}
	return broken
}

// distccd starts a server on the loopback address for the rest of the script. It logs to distccd.log.
func distccd(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	address := listener.Addr().String()
	ts.Check(listener.Close())
	_, port, _ := net.SplitHostPort(address)
	log, err := os.Create(ts.MkAbs("distccd.log"))
	ts.Check(err)
	defer log.Close()
	server := exec.Command("distccd", "--daemon", "--no-detach", "--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", port,
		"--jobs", "2", "--log-stderr", "--log-level", "info")
	server.Stderr = log
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			ts.Check(connection.Close())
			ts.Setenv("DISTCC_HOSTS", address+"/2")
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("distccd did not start:\n%s", ts.ReadFile("distccd.log"))
}

// TestMatrixAgreesWithBuilds has options guard the definitions, calls, sources and edges of random projects. No
// pair that was pruned may fail unless one of its options does alone.
func TestMatrixAgreesWithBuilds(t *testing.T) {
	needBuildTools(t)
	dir := t.TempDir()
	for seed := *firstProjectSeed; seed < *firstProjectSeed+*projectSeeds; seed++ {
		script := "build\nagrees --vary A --vary B --vary BUILD_SHARED_LIBS\nprunes\n" + randomOptions(rand.New(rand.NewPCG(seed, 13)))
		if err := os.WriteFile(filepath.Join(dir, "seed-"+strconv.FormatUint(seed, 10)+".txtar"), []byte(script), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"build": buildProject, "agrees": agrees, "prunes": prunes},
	})
}

// prunes requires --depth 2 to find each symbol that any pair of the three options leaves undefined.
func prunes(ts *testscript.TestScript, _ bool, _ []string) {
	symbols := func(args ...string) (all []string) {
		_ = ts.Exec("linkgraph", append([]string{"matrix", "-B", "build", "--format", "json"}, args...)...)
		var result linkcheck.Matrix
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
		for _, row := range result.Configurations {
			if row.Name == "A=ON B=ON BUILD_SHARED_LIBS=ON" {
				continue
			}
			for _, found := range row.Findings {
				all = append(all, found.Symbols...)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	if pruned, full := symbols("--depth", "2"), symbols("--vary", "A", "--vary", "B", "--vary", "BUILD_SHARED_LIBS"); !slices.Equal(pruned, full) {
		ts.Fatalf("the pruned matrix finds %q, and the full one %q", pruned, full)
	}
}

// randomOptions returns the files of a project in which library n may call library n+1 and n+2.
func randomOptions(random *rand.Rand) string {
	const libraries = 4
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var files, lists strings.Builder
	lists.WriteString("cmake_minimum_required(VERSION 3.17)\nproject(p C)\noption(A \"\" OFF)\noption(B \"\" OFF)\n" +
		"add_compile_definitions(A=$<BOOL:${A}> B=$<BOOL:${B}>)\nadd_executable(app l0.c)\n")
	for n := range libraries {
		name, function := "l"+strconv.Itoa(n), "f"+strconv.Itoa(n)
		fmt.Fprintf(&files, "-- src/%s.c --\nint data%d;\n", name, n)
		guard := pick("1", "1", "!A", "!B", "!(A && B)")
		if n == 0 {
			name, function, guard = "app", "main", "1"
		} else {
			fmt.Fprintf(&lists, "add_library(%s %[1]s.c)\n", name)
		}
		fmt.Fprintf(&files, "int f1(void), f2(void), f3(void);\n#if %s\nint %s(void) {\n", guard, function)
		for callee := n + 1; callee < min(n+3, libraries); callee++ {
			fmt.Fprintf(&files, "#if %s\n  f%d();\n#endif\n", pick("1", "A", "B", "A && B"), callee)
			fmt.Fprintf(&lists, "if(%s)\n  target_link_libraries(%s PRIVATE l%d)\nendif()\n", pick("TRUE", "TRUE", "A", "NOT B", "NOT (A AND B)"), name, callee)
		}
		files.WriteString("  return 0;\n}\n#endif\n")
	}
	return "-- src/CMakeLists.txt --\n" + lists.String() + files.String()
}
