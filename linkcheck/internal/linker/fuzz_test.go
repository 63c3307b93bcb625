package linker_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

func FuzzParseLine(f *testing.F) {
	f.Add("-shared -soname=a -o a.so -z defs -zrelro -Lx -la -l:b.a --push-state --as-needed --pop-state -( a.o -) --what -ever")
	f.Add("-pie --defsym a=b --wrap=c -u d -rpath a:b --exclude-libs a,b --unresolved-symbols=ignore-all -T s -m elf_i386 -Bstatic -- -")
	f.Fuzz(func(t *testing.T, text string) {
		args := strings.Split(text, " ")
		for _, option := range linker.ParseLine(args, "/d").Doubtful {
			if word := option.Words[0]; len(word) < 2 || word[0] != '-' {
				t.Fatalf("%q is not an option", word)
			}
		}
		// The spare word is the value of an option that ends the line.
		if got := linker.ParseLine(append(args, "spare", "-o", "last"), "/d").Output; got != "/d/last" {
			t.Fatalf("the output is %q", got)
		}
	})
}

func TestScriptsThatNameEachOtherWithoutEnd(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	dir.Write("self", "INPUT(self self)")
	// These stay within the depth limit, and name the last one 10^12 times.
	for i := range 12 {
		dir.Write(fmt.Sprint("fan", i), "INPUT("+strings.Repeat(fmt.Sprint(" fan", i+1), 10)+")")
	}
	dir.Write("fan12", ";")
	var store objfile.Store
	defer store.Close()
	for _, name := range []string{"self", "fan0"} {
		_, err := linker.Replay(linker.ParseLine([]string{name}, dir.Path), linker.Setting{
			Linker: &linker.Identity{Kind: linker.LLD}, Files: files{Store: &store}, Getenv: os.Getenv,
		})
		if err == nil || !strings.Contains(err.Error(), "name each other") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
