package ninja

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/testdata/tooltest"
)

func parse(text string) (*Manifest, error) {
	return Parse("build.ninja", func(name string) (string, error) {
		rules := "rule cc\n  command = $PRE && cc $FLAGS $in -o ${out}\n  loop = $loop\n"
		if text, ok := map[string]string{"build.ninja": text, "rules.ninja": rules}[name]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	})
}

func TestParse(t *testing.T) {
	m, err := parse("# note $\ndir = d\r\ninclude rules.ninja\nbuild $dir/./a$ b | extra: cc x$:y.o $\n    z.o | dep || order\n  FLAGS = $$ORIGIN $dir\n  PRE = echo\ndefault all\n")
	if err != nil {
		t.Fatal(err)
	}
	s := m.Statements[0]
	got := []string{s.Rule, strings.Join(slices.Concat(s.Outputs, s.Inputs, s.Implicit), "|"), s.CommandWithout("PRE"), s.Variable("loop")}
	if want := []string{"cc", "d/a b|x:y.o|z.o|dep", ": && cc $ORIGIN d 'x:y.o' z.o -o 'd/a b'", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\nbuild a\n": "build.ninja:2: a build statement names no rule", "a = $\n b\njunk\n": "build.ninja:3: not a Ninja statement",
		"include build.ninja\n": "include each other", "include gone\n": "does not exist",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// The commands have every length over several blocks of the hash, so each of its branches runs.
func TestAgreesWithNinja(t *testing.T) {
	tooltest.Need(t, "ninja")
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	text := "rule r\n  command = : $in $out $PAD\nrule rsp\n  command = : a longer command\n  rspfile = f\n  rspfile_content = $in\n" +
		"rule dep\n  command = echo '$out: a.h sub/bc.h' > d\n  depfile = d\n  deps = gcc\nbuild ./with$ é: rsp build.ninja\nbuild x.o: dep\n"
	for length := 1; length < 150; length++ {
		pad := make([]byte, length)
		for i := range pad {
			pad[i] = byte('a' + random.IntN(26))
		}
		text += "build out/./" + string([]byte{byte('a' + length/26), byte('a' + length%26)}) + ": r build.ninja\n  PAD = " + string(pad) + "\n"
	}
	if err := os.WriteFile(filepath.Join(dir, "build.ninja"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "ninja", "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	m, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	logText, _ := os.ReadFile(filepath.Join(dir, ".ninja_log"))
	log := ParseLog(string(logText))
	for _, s := range m.Statements {
		if known, same := log.Ran(s); !known || !same {
			t.Errorf("%s: known %v, same %v", s.Variable("command"), known, same)
		}
		s.bindings["command"] = "another command altogether"
		if known, same := log.Ran(s); !known || same {
			t.Errorf("%s after a change: known %v, same %v", s.Outputs[0], known, same)
		}
	}
	if known, _ := ParseLog("# ninja log v99\n1\t2\t3\tx.o\tff\n").Ran(m.Statements[1]); known {
		t.Error("a log of an unknown version was believed")
	}

	data, _ := os.ReadFile(filepath.Join(dir, ".ninja_deps"))
	if got := ParseDeps(data)["x.o"]; !slices.Equal(got, []string{"a.h", "sub/bc.h"}) {
		t.Errorf("deps: got %q", got)
	}
	for end := range data {
		if got := ParseDeps(data[:end]); len(got) > 0 {
			t.Errorf("deps cut at %d: got %q", end, got)
		}
	}
}
