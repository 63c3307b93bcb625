package driver_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// A wrapper that, as mpicc does, takes an option from a variable and another from a file. As sccache does,
// it also reads one of Clang's variables.
const wrapperSource = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int n, char **given) {
  char *args[99] = {REAL}, word[99];
  int at = 1;
  FILE *file = fopen("wrapper.txt", "r");
  if (file && fscanf(file, "%98s", word) == 1) args[at++] = word;
  if (getenv("EXTRA") && !getenv("CCC_OVERRIDE_OPTIONS")) args[at++] = getenv("EXTRA");
  for (int i = 1; i < n; i++) args[at++] = given[i];
  return execv(REAL, args);
}`

// Each script starts in a folder whose first/ and bin/ lead PATH.
const prelude = `gcc=$(command -v gcc) clang=$(command -v clang) ccache=$(command -v ccache) bfd=$(command -v ld.bfd) gold=$(command -v ld.gold)
script() { printf '#!/bin/sh\n%s\n' "$2" > "$1"; chmod +x "$1"; }
masquerade() { ln -s $ccache first/cc; ln -s $gcc alt/cc; ln -s ../alt/cc bin/cc; }
specs() { printf '*link:\n+ %s\n\n' "$2" > "$1"; }
`

// probe is one run's view of a command.
type probe struct {
	answer   string
	volatile bool
	// stamps and key are what a cache of results would store.
	stamps map[string]string
	key    string
}

func runProbe(t *testing.T, dir toolchaintest.Dir, command string, env []string) probe {
	t.Helper()
	result := probe{stamps: map[string]string{}, key: fmt.Sprintf("%q", driver.Environment(env))}
	prober := driver.NewProber(func(path string) (fs.FileInfo, error) {
		info, err := os.Stat(path)
		result.stamps[path] = cache.Stamp(info)
		return info, err
	}, env...)
	link := driver.Command{Dir: dir.Path, Args: strings.Fields(command + " a.o")}
	expansion, err := prober.Expand(t.Context(), link, "")
	result.answer, result.volatile = fmt.Sprint(err), prober.Volatile()
	if err == nil {
		result.answer = fmt.Sprint(withoutTemporaries(expansion.Args), *expansion.Linker)
	}
	return result
}

func TestWarmAgreesWithCold(t *testing.T) {
	toolchaintest.Need(t, "gcc", "g++", "clang", "ccache", "ld.bfd", "ld.gold")
	const (
		kept     = iota // the answer is kept until the change
		volatile        // nothing may be kept
	)
	for _, test := range []struct {
		name, command, setup string
		change               string // a script, or NAME=value
		kind                 int
	}{
		{"alternatives of the driver", "cc", "ln -s $gcc alt/cc; ln -s ../alt/cc bin/cc", "ln -sf $clang alt/cc", kept},
		{"alternatives of the linker", "gcc", "ln -s $bfd alt/ld; ln -s ../alt/ld bin/ld", "ln -sf $gold alt/ld", kept},
		{"link to a folder", "./now/cc", "ln -s $gcc alt/cc; ln -s $clang lib/cc; ln -s alt now", "ln -sfn lib now", kept},
		{"driver earlier on PATH", "gcc", "", "ln -s $clang first/gcc", kept},
		{"dangling link on PATH is mended", "gcc", "ln -s ../alt/gcc first/gcc", "ln -s $clang alt/gcc", kept},
		{"linker earlier on PATH", "gcc", "", "ln -s $gold first/ld", kept},
		{"linker in a -B folder", "gcc -Blib", "", "ln -s $gold lib/ld", kept},
		{"linker in a -B folder of Clang", "clang -Blib", "", "ln -s $gold lib/ld", kept},
		{"-B folder appears", "gcc -Bnew/", "", "mkdir new; ln -s $gold new/ld", kept},
		{"linker becomes executable", "gcc -Blib", "install -m644 $gold lib/ld", "chmod +x lib/ld", kept},
		{"linker is overwritten", "gcc -Blib", "cp $bfd lib/ld", "cat $gold > lib/ld", kept},
		{"COMPILER_PATH", "gcc", "ln -s $gold lib/ld", "COMPILER_PATH=lib", kept},
		{"LIBRARY_PATH", "gcc", "", "LIBRARY_PATH=lib", kept},
		{"CCC_OVERRIDE_OPTIONS", "clang", "", "CCC_OVERRIDE_OPTIONS=+-static", kept},
		{"start file appears", "gcc -Blib", "", "touch lib/crti.o", kept},
		{"LTO plugin appears", "gcc -Blib", "", "touch lib/liblto_plugin.so", kept},
		{"compiler behind ccache", "cc", "masquerade", "ln -sf $clang alt/cc", kept},
		{"compiler behind ccache becomes a script", "cc", "masquerade", `rm alt/cc; script alt/cc "exec $gcc -static \"\$@\""`, kept},
		{"ccache.conf appears", "cc", "masquerade", `echo "compiler = $clang" > ccache/ccache.conf`, kept},
		{"ccache.conf changes", "cc", "masquerade; echo max_size = 1G > ccache/ccache.conf", `echo "compiler = $clang" >> ccache/ccache.conf`, kept},
		{"CCACHE_COMPILER", "cc", "masquerade", "CCACHE_COMPILER=clang", kept},
		{"CCACHE_PATH", "cc", "masquerade; ln -s $clang lib/cc", "CCACHE_PATH=$PWD/lib", kept},
		{"script behind ccache", "cc", `ln -s $ccache first/cc; script bin/cc "exec $gcc \$EXTRA \"\$@\""`, "EXTRA=-static", volatile},
		{"specs appears", "gcc -Blib", "", "gcc -dumpspecs | sed s/--eh-frame-hdr/-lnew/ > lib/specs", kept},
		{"spec file changes", "gcc -specs=lib/my.specs", "specs lib/my.specs -lold", "specs lib/my.specs -lnew", kept},
		{"spec file vanishes", "gcc -specs=lib/my.specs", "specs lib/my.specs -lold", "rm lib/my.specs", kept},
		{"included spec file changes", "gcc -specs=lib/my.specs", `echo "%include <$PWD/alt/a b>" > lib/my.specs; specs "alt/a b" -lold`, `specs "alt/a b" -lnew`, kept},
		{"spec file reads a variable", "gcc -specs=lib/my.specs", "specs lib/my.specs '%:getenv(EXTRA x)'", "EXTRA=-l", volatile},
		{"Clang's configuration changes", "clang --config lib/my.cfg", "echo -lold > lib/my.cfg", "echo -lnew > lib/my.cfg", kept},
		{"Clang's configuration vanishes", "clang --config lib/my.cfg", "echo -lold > lib/my.cfg", "rm lib/my.cfg", kept},
		{"Clang's configuration appears", "bin/x86_64-linux-gnu-clang --config-user-dir=lib", "ln -s $clang bin/x86_64-linux-gnu-clang",
			"echo -lnew | tee lib/clang.cfg > lib/x86_64-linux-gnu-clang.cfg", kept},
		{"Clang's configuration includes a file", "clang --config lib/my.cfg", "echo @more > lib/my.cfg; echo -lold > lib/more", "echo -lnew > lib/more", volatile},
		{"newer GCC for Clang", "clang --gcc-toolchain=.", `d=lib/gcc/$(gcc -dumpmachine); mkdir -p $d/8; touch $d/8/crtbegin.o`,
			`d=lib/gcc/$(gcc -dumpmachine); cp -r $d/8 $d/9`, kept},
		{"driver is a script", "cc", `script bin/cc "exec $gcc \$EXTRA \"\$@\""`, "EXTRA=-static", volatile},
		{"linker is a script", "gcc", `script bin/ld 'exec alt/ld "$@"'; ln -s $bfd alt/ld`, "ln -sf $gold alt/ld", volatile},
		{"compiled wrapper reads a variable", "cc", `gcc -DREAL=\"$gcc\" wrapper.c -o bin/cc`, "EXTRA=-static", volatile},
		{"compiled wrapper reads a file", "cc", `gcc -DREAL=\"$gcc\" wrapper.c -o bin/cc; touch wrapper.txt`, "echo -static > wrapper.txt", volatile},
		{"linker is a compiled wrapper", "gcc", `gcc -DREAL='"alt/ld"' wrapper.c -o bin/ld; ln -s $bfd alt/ld`, "ln -sf $gold alt/ld", volatile},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := toolchaintest.NewDir(t)
			dir.Write("wrapper.c", wrapperSource)
			dir.Run("sh", "-ec", prelude+"mkdir first bin alt lib ccache ccache/tmp\n"+test.setup)
			env := []string{"PATH=" + dir.Join("first") + ":" + dir.Join("bin") + ":" + os.Getenv("PATH"), "CCACHE_DIR=" + dir.Join("ccache")}
			time.Sleep(2 * cache.Tick) // what has only just changed is not cached
			before := runProbe(t, dir, test.command, env)
			if before.volatile != (test.kind == volatile) {
				t.Fatalf("volatile is %t for %s", before.volatile, before.answer)
			}

			if name, _, _ := strings.Cut(test.change, "="); name == strings.ToUpper(name) {
				env = append(env, strings.ReplaceAll(test.change, "$PWD", dir.Path))
			} else {
				dir.Run("sh", "-ec", prelude+test.change)
			}
			warm := runProbe(t, dir, test.command, env)
			t.Setenv("XDG_CACHE_HOME", t.TempDir())
			cold := runProbe(t, dir, test.command, env)
			switch {
			case cold.answer == before.answer:
				t.Fatalf("the change has no effect on %s", cold.answer)
			case warm.answer != cold.answer:
				t.Errorf("warm: %s\ncold: %s", warm.answer, cold.answer)
			case !before.volatile && before.key == cold.key && cache.Unchanged(before.stamps, os.Stat):
				t.Error("a cached report would not see the change")
			}
		})
	}
}

// GCC names a new temporary file to the LTO plugin each time that it runs.
func TestAnswersAreKeptBetweenRuns(t *testing.T) {
	toolchaintest.Need(t, "gcc")
	dir := toolchaintest.NewDir(t)
	var answers [2]string
	for i := range answers {
		expansion, err := expand(t, dir, "gcc a.o", "")
		if err != nil {
			t.Fatal(err)
		}
		answers[i] = strings.Join(expansion.Args, " ")
	}
	if answers[0] != answers[1] || !strings.Contains(answers[0], "-fresolution=") {
		t.Errorf("GCC was asked again:\n%s\n%s", answers[0], answers[1])
	}
}
