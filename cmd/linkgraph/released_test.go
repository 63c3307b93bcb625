package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var release = flag.String("release", "", "have this released `binary` write the files that testdata/released lacks")

// TestReleased holds today's linkgraph against the files of each release.
func TestReleased(t *testing.T) {
	needBuildTools(t)
	dir, err := filepath.Abs("../../testdata/released")
	if err != nil {
		t.Fatal(err)
	}
	files := releasedFiles(dir)
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", t.TempDir())
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"prints": files.prints, "same": files.same, "baseline": files.baseline},
	})
}

// releasedFiles is the folder in which each script has a folder of stored files.
type releasedFiles string

var systemPath = regexp.MustCompile(`"/(usr|lib|etc)[^" ]*`)

// read returns a stored file. With -release, one that is absent is first made by record.
func (r releasedFiles) read(ts *testscript.TestScript, name string, record func() string) string {
	path := filepath.Join(string(r), ts.Name(), name)
	if _, err := os.Stat(path); err != nil && *release != "" {
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		text := systemPath.ReplaceAllString(strings.ReplaceAll(record(), ts.MkAbs("."), "/src"), `"/system`)
		ts.Check(os.WriteFile(path, []byte(text), 0o644))
	}
	return ts.ReadFile(path)
}

// baseline FILE ARG... copies in the baseline that the release wrote for a command.
func (r releasedFiles) baseline(ts *testscript.TestScript, _ bool, args []string) {
	text := r.read(ts, args[0], func() string {
		ts.Check(ts.Exec(*release, slices.Concat(args[1:], []string{"--baseline", args[0], "--write-baseline"})...))
		return ts.ReadFile(args[0])
	})
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

// prints FILE CODE COMMAND ARG... requires the exit code, and each field of the stored JSON with its type.
func (r releasedFiles) prints(ts *testscript.TestScript, _ bool, args []string) {
	run := func(binary string) string {
		expectExit(ts, args[1], ts.Exec(binary, slices.Concat(args[2:3], []string{"--format", "json"}, args[3:])...))
		return ts.ReadFile("stdout")
	}
	stored := fieldTypes(ts, r.read(ts, args[0], func() string { return run(*release) }))
	printed := fieldTypes(ts, run("linkgraph"))
	for _, field := range slices.Sorted(maps.Keys(stored)) {
		if !printed[field] {
			ts.Fatalf("%s is no longer printed", field)
		}
	}
}

// fieldTypes returns a set of entries such as ".findings[].rule string".
func fieldTypes(ts *testscript.TestScript, text string) map[string]bool {
	var document any
	ts.Check(json.Unmarshal([]byte(text), &document))
	fields := map[string]bool{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		fields[fmt.Sprintf("%s %T", path, value)] = true
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				visit(path+"."+key, member)
			}
		case []any:
			for _, element := range value {
				visit(path+"[]", element)
			}
		}
	}
	visit("", document)
	return fields
}

// same FILE requires the last output to show and hide the findings that the stored one does.
func (r releasedFiles) same(ts *testscript.TestScript, _ bool, args []string) {
	var stored, printed struct {
		Ignored, Baselined int
		Findings           []struct {
			Rule, Severity, Phase string
			Targets               []string
		}
	}
	ts.Check(json.Unmarshal([]byte(r.read(ts, args[0], nil)), &stored))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &printed))
	if !reflect.DeepEqual(printed, stored) {
		ts.Fatalf("got %+v, and the release gave %+v", printed, stored)
	}
}
