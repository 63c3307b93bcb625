package linkcheck_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"linkgraph/linkcheck/internal/cache"
)

// chain is a project in which app calls c, c calls b, and so on down to a.
func chain(t *testing.T, kinds ...string) *project {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return newSerialProject(t, map[string]string{
		"a.c": function("a"), "b.c": function("b", "a"), "c.c": function("c", "b"), "app.c": function("main", "c"),
		"a2.c": function("a2"), "exports.map": "{ global: *; };\n",
		"CMakeLists.txt": preamble + fmt.Sprintf(`set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections)
add_library(a %s a.c a2.c)
add_library(b %s b.c)
add_library(c SHARED c.c)
add_executable(app app.c)
target_link_libraries(b PRIVATE a)
target_link_libraries(c PRIVATE b)
target_link_libraries(app PRIVATE c)
target_link_options(c PRIVATE LINKER:--gc-sections "LINKER:--version-script=${CMAKE_SOURCE_DIR}/exports.map")
`, kinds[0], kinds[1]),
	})
}

// settle waits until files are old enough for their stamps to be trusted.
func settle() { time.Sleep(2 * cache.Tick) }

func TestWarmAgreesWithColdOverRandomEdits(t *testing.T) {
	const hidden = "__attribute__((visibility(\"hidden\"))) "
	// The first text of each file is sound.
	texts := map[string][]string{
		"a.c": {
			function("a"), "int a(int n) { return n * 7; }\n", function("a") + function("extra"), function("renamed"),
			function("a", "absent"), function("a", "a2"), hidden + function("a"), "__thread int a;\n",
		},
		"a2.c": {function("a2"), function("a2", "absent"), function("a2") + function("a"), function("a2") + function("extra")},
		// The last two differ only in which section has the reference.
		"c.c": {
			function("c", "b"), function("c", "b", "extra"),
			hidden + function("idle", "absent") + function("c", "b"), hidden + function("idle", "b") + function("c", "absent"),
		},
		"app.c":       {function("main", "c"), function("main", "c", "a"), function("main", "c") + function("absent")},
		"exports.map": {"{ global: *; };\n", "{ local: *; };\n", "V1 { global: c; local: *; };\n"},
	}
	names := slices.Sorted(maps.Keys(texts))
	for seed, kinds := range [][]string{{"SHARED", "SHARED"}, {"STATIC", "STATIC"}, {"STATIC", "SHARED"}} {
		t.Run(strings.Join(kinds, "-"), func(t *testing.T) {
			p, random := chain(t, kinds...), rand.New(rand.NewPCG(uint64(seed), 0))
			warm, seen := os.Getenv("XDG_CACHE_HOME"), map[bool]bool{}
			p.buildAndRun()
			check := func() bool {
				settle()
				defer t.Setenv("XDG_CACHE_HOME", warm)
				return p.agrees()
			}
			for range 10 {
				name := names[random.IntN(len(names))]
				p.write(name, texts[name][1+random.IntN(len(texts[name])-1)])
				// Otherwise linkgraph compiles it.
				if random.IntN(3) > 0 {
					p.compile()
				}
				clean := check()
				seen[clean] = true
				if !clean {
					p.write(name, texts[name][0])
					p.compile()
					seen[check()] = true
				}
			}
			if len(seen) < 2 {
				t.Errorf("the edits gave one outcome only: %v", seen)
			}
		})
	}
}

func TestAnEditReplaysOnlyTheLinksThatItReaches(t *testing.T) {
	p := chain(t, "STATIC", "SHARED")
	// replayed counts the links whose entries a check writes.
	replayed := func() (links int) {
		settle()
		started := time.Now().Add(-cache.Tick)
		p.finds("", "a harmless edit")
		paths, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/linkgraph/objects/*")
		for _, path := range paths {
			info, _ := os.Stat(path)
			data, _ := os.ReadFile(path)
			if cache.ChangedSince(info, started) && bytes.Contains(data, []byte("crti.o\x00")) {
				links++
			}
		}
		return links
	}
	p.compile()
	for _, step := range []struct {
		name, file, text string
		built            bool
		want             int
	}{
		{"the first check, which keeps none", "a.c", function("a"), true, 0},
		{"the first edit", "a.c", "int a(int n) { return n * 5; }\n", true, 3},
		{"a new body", "a.c", "int a(int n) { return n * 7; }\n", true, 0},
		{"a new body that is not built", "a.c", "int a(int n) { return n * 9; }\n", false, 0},
		{"a member that is not taken", "a2.c", function("a2", "absent"), true, 1},
		{"a new function in the program", "app.c", function("main", "c") + function("more"), false, 1},
	} {
		p.write(step.file, step.text)
		if step.built {
			p.compile()
		}
		if got := replayed(); got != step.want {
			t.Errorf("%s: %d links were replayed, want %d", step.name, got, step.want)
		}
	}
}
