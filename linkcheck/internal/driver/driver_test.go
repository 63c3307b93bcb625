package driver_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/toolchaintest"
)

func TestMain(m *testing.M) { os.Exit(toolchaintest.Main(m)) }

func expand(t *testing.T, dir toolchaintest.Dir, command string, kind linker.Kind) (*driver.Expansion, error) {
	t.Helper()
	return driver.NewProber(os.Stat).Expand(t.Context(), driver.Command{Dir: dir.Path, Args: strings.Fields(command)}, kind)
}

func install(t *testing.T, dir toolchaintest.Dir, name, script string) {
	t.Helper()
	dir.Write(name, "#!/bin/sh\n"+script+"\n")
	dir.Run("chmod", "+x", name)
}

// The LTO plugin is told of a temporary file.
func withoutTemporaries(args []string) []string {
	return slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-plugin-opt") })
}

// The order of inputs is compared with what a stand-in for the linker is really given.
func TestExpansionIsWhatTheLinkerGets(t *testing.T) {
	for _, compiler := range []string{"gcc", "g++", "clang", "clang++"} {
		t.Run(compiler, func(t *testing.T) {
			dir := toolchaintest.NewDir(t)
			dir.Write("a.o", "")
			install(t, dir, "bin/ld", `if [ "$1" = --version ]; then echo LLD 17.0.1; else printf '%s\n' "$@" > given; fi`)
			command := compiler + " -B" + dir.Join("bin") + " -O2 -DX -pthread -L lib a.o -Wl,--as-needed,-lx -lm -Xlinker -ly -l z -o out"
			dir.Run(strings.Fields(command)...)
			expansion, err := expand(t, dir, command, "")
			if err != nil {
				t.Fatal(err)
			}
			if got, want := withoutTemporaries(expansion.Args), withoutTemporaries(strings.Fields(string(dir.Read("given")))); !slices.Equal(got, want) {
				t.Errorf("\n got %q\nwant %q", got, want)
			}
			if id := expansion.Linker; id.Kind != linker.LLD || id.Version != (linker.Version{17, 0}) {
				t.Errorf("got %+v", id)
			}
		})
	}
}

func TestIdentifiesLinkers(t *testing.T) {
	for _, kind := range linker.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			toolchaintest.Need(t, "gcc", "ld."+string(kind))
			for command, forced := range map[string]linker.Kind{"gcc a.o -fuse-ld=" + string(kind): "", "gcc a.o -fuse-ld=gold": kind} {
				got, err := expand(t, toolchaintest.NewDir(t), command, forced)
				if err != nil {
					t.Fatal(err)
				}
				if id := got.Linker; id.Kind != kind || id.Version[0] == 0 || id.Cross || kind == linker.BFD && id.SearchDirs == nil {
					t.Errorf("%s: got %+v", command, id)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	toolchaintest.Need(t, "gcc", "clang")
	dir := toolchaintest.NewDir(t)
	for _, command := range []string{"gcc --no-such-option a.o", "clang -fuse-ld=absent a.o"} {
		_, err := expand(t, dir, command, "")
		if _, refused := errors.AsType[*driver.RefusedError](err); !refused {
			t.Errorf("%s: got %v", command, err)
		}
	}
	if _, err := expand(t, dir, "no-such-compiler a.o", ""); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestAskingAboutOptions(t *testing.T) {
	toolchaintest.Need(t, "gcc", "ld.lld")
	dir := toolchaintest.NewDir(t)
	expansion, err := expand(t, dir, "gcc -fuse-ld=lld a.o -Wl,--reproduce="+dir.Join("a.tar")+",--reproduce=b.tar,-dead_strip,-z,absent,--rsp-quoting,-value", "")
	if err != nil {
		t.Fatal(err)
	}
	got := driver.NewProber(os.Stat).Rejected(t.Context(), expansion, linker.ParseLine(expansion.Args, dir.Path))
	if want := []string{"-dead_strip"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if written, _ := os.ReadDir(dir.Path); len(written) > 0 {
		t.Errorf("the questions wrote %v", written)
	}
}
