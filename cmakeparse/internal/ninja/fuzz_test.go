package ninja

import (
	"strings"
	"testing"
)

// parseAlone reads a manifest for which every included file is itself.
func parseAlone(text string) (*Manifest, error) {
	return Parse("build.ninja", func(string) (string, error) { return text, nil })
}

func FuzzNinja(f *testing.F) {
	f.Add("v = a$ b$\n  c\nrule r\n  command = cc $in -o ${out} $F $v\nbuild o$:x | p: r i | j || k\n  F = $v$$\ndefault o\n")
	f.Add("include a\n")
	f.Add("# ninja log v7\n1\t2\t3\to\tff\n")
	f.Add("# ninjadeps\n\x04\x00\x00\x00\x08\x00\x00\x00o\x00\x00\x00\xff\xff\xff\xff\x10\x00\x00\x80" + strings.Repeat("\x00", 16))
	f.Fuzz(func(t *testing.T, text string) {
		for output := range ParseDeps([]byte(text)) {
			if !strings.Contains(text, output) {
				t.Fatalf("%q is not in the file", output)
			}
		}
		ParseLog(text)
		m, err := parseAlone(text)
		if err != nil {
			return
		}
		for _, s := range m.Statements {
			if s.Rule == "" {
				t.Fatalf("%+v has no rule", s)
			}
			s.CommandWithout("F")
			ParseLog("# ninja log v7\n1\t2\t3\to:x\tff\n").Ran(s)
		}
	})
}

func TestManifestsWithoutEnd(t *testing.T) {
	for _, text := range []string{"include build.ninja\n", "subninja a\nsubninja a\n", "a = x\n" + strings.Repeat("a = $a$a\n", 10_000)} {
		if _, err := parseAlone(text); err == nil {
			t.Errorf("%.30q is accepted", text)
		}
	}
}

func TestRuleVariableThatNamesItself(t *testing.T) {
	for _, doublings := range []int{0, 22} {
		m, err := parseAlone("a = x\n" + strings.Repeat("a = $a$a\n", doublings) + "rule r\n command = $a$command$command\nbuild o: r\n")
		if err != nil {
			t.Fatal(err)
		}
		if got := len(m.Statements[0].Variable("command")); got > maxExpansion {
			t.Errorf("the command has %d bytes", got)
		}
	}
}
