package settings

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/finding"
)

var ruleNames = []string{"non-pic-code", "host-driver", "undefined-symbol"}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, text string) *Settings {
	t.Helper()
	s, err := Load(write(t, t.TempDir(), FileName, text), "", ruleNames)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func asOnWindows(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

// Every later release must still read this text.
const version1 = `version = 1
build-dir = "out/debug"
config = "Debug"
host-libraries = ["libfoo.so.*"]

[rules]
non-pic-code = "note"
host-driver = "off"

[[ignore]]
rule = "undefined-symbol"
target = "test-*"
library = "libz.so*"
symbol = "gz*"
file = "third_party"
reason = "upstream's"
`

func TestVersion1(t *testing.T) {
	for _, text := range []string{version1, asOnWindows(version1), strings.TrimPrefix(version1, "version = 1")} {
		dir := write(t, t.TempDir(), FileName, text)
		s, err := Load(filepath.Join(dir, "sub", "folder"), "", ruleNames)
		if err != nil {
			t.Fatal(err)
		}
		kept := s.Apply([]finding.Finding{{Rule: "host-driver"}, {Rule: "non-pic-code", Severity: finding.Error}, {
			Rule: "undefined-symbol", Targets: []string{"test-a"}, Libraries: []string{"libz.so.1"}, Symbols: []string{"gzopen"},
			Location: &finding.Location{File: "third_party/z/CMakeLists.txt"},
		}}, "", nil)
		if s.BuildDir != filepath.Join(dir, "out/debug") || s.Config != "Debug" || len(s.HostLibraries) != 1 || len(kept) != 1 || kept[0].Severity != finding.Note {
			t.Errorf("read %+v and kept %+v", s, kept)
		}
	}
}

func TestMistakesHaveALine(t *testing.T) {
	for text, want := range map[string]string{
		"\nbuild_dir = 'b'": `:2: unknown key "build_dir"`,
		"[[ignore]]\nrule = 'non-pic-code'\ntargets = 'a'": `:3: unknown key "ignore.targets"`,
		"[rules]\nnon-pic-code = 'off'\nnon-pie = 'off'":   `:3: unknown rule "non-pie"`,
		"\nrules.non-pie = 'off'":                          `:2: unknown rule "non-pie"`,
		"\nrules = { non-pie = 'off' }":                    `:2: unknown rule "non-pie"`,
		"[rules]\n\nnon-pic-code = 'fatal'":                `:3: unknown level "fatal"`,
		"[rules]\nnon-pic-code = false":                    `:2: this key takes no boolean`,
		"[[ignore]]\nrule = '*'\n[[ignore]]\nrule = 'x'":   `:4: unknown rule "x"`,
		"[[ignore]]\nrule = '*'\n[[ignore]]\nreason = 'x'": `:3: this ignore would hide everything`,
		"[[ignore]]\ntarget = ''":                          `:2: "" is not a valid pattern`,
		"[[ignore]]\ntarget = ['a']":                       `:2: `,
		"[[ignore]]\n\ntarget = {}":                        `:1: each pattern`,
		"\nhost-libraries = ['[']":                         `:2: "[" is not a valid pattern`,
		"\nversion = 2\nnovelty = true":                    `:2: this linkgraph reads settings of version 1, not 2`,
		"config = 'a'\nconfig = 'b'":                       `:2: `,
		"\n\nconfig = ":                                    `:3: `,
	} {
		for _, text := range []string{text, asOnWindows(text)} {
			if _, err := Load(write(t, t.TempDir(), FileName, text), "", ruleNames); err == nil || !strings.Contains(err.Error(), FileName+want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestIgnoresMustCoverTheWholeFinding(t *testing.T) {
	built := finding.Finding{
		Rule: "undefined-symbol", Targets: []string{"app", "ns::tool"}, Symbols: []string{"_Z8log_openi", "log_close"},
		Libraries: []string{"/opt/lib/liblog.so"}, Location: &finding.Location{File: "a/b/CMakeLists.txt"},
	}
	shipped := finding.Finding{Rule: "undefined-symbol", Files: []string{"bin/app"}}
	for _, test := range []struct {
		ignores        string
		built, shipped bool
	}{
		{`{rule = "undefined-*"}`, true, true},
		{`{rule = "non-pic-code"}`, false, false},
		{`{target = "app"}`, false, false},
		{`{target = "app"}, {target = "ns::*"}`, true, false},
		{`{symbol = "log_*"}`, true, false},
		{`{symbol = "log_open(int)"}`, false, false},
		{`{symbol = "log_open(int)"}, {symbol = "log_close"}`, true, false},
		{`{target = "app"}, {symbol = "log_close"}`, false, false},
		{`{library = "liblog.so"}`, true, false},
		{`{library = "liblog.so", rule = "non-pic-code"}`, false, false},
		{`{file = "a/"}`, true, false},
		{`{file = "**/b/*.txt"}`, true, false},
		{`{file = "a/*.txt"}`, false, false},
		{`{file = "bin/*"}`, false, true},
	} {
		s := load(t, "ignore = ["+test.ignores+"]")
		hides := func(found finding.Finding) bool { return len(s.Apply([]finding.Finding{found}, "", nil)) == 0 }
		if hides(built) != test.built || hides(shipped) != test.shipped {
			t.Errorf("%s: hides %v and %v", test.ignores, hides(built), hides(shipped))
		}
	}
}

func TestIgnoreComments(t *testing.T) {
	for _, test := range []struct {
		text   string
		line   int
		hidden bool
	}{
		{"link(a b) # linkgraph: ignore non-pic-code\n", 1, true},
		{"link(a b) #[[linkgraph: ignore non-pic-code]]", 1, true},
		{"link(a\n  b # linkgraph: ignore extern-c, non-pic-code (it is upstream's)\n)", 1, true},
		{"link(a\n  b\n) # linkgraph: ignore non-pic-code", 1, true},
		{"  # linkgraph: ignore non-pic-code\nlink(a b)", 2, true},
		{"# linkgraph: ignore non-pic-code\n\nlink(a b)", 3, false},
		{"other() # linkgraph: ignore non-pic-code\nlink(a b)", 2, false},
		{"link(a b)\n# linkgraph: ignore non-pic-code", 1, false},
		{"link(a b) # linkgraph: ignore non-pic-code-code", 1, false},
		{"link(a b) # linkgraph: ignore", 1, false},
		{`link(a "# linkgraph: ignore non-pic-code")`, 1, false},
		{"# linkgraph: ignore non-pic-code\n", 9, false},
	} {
		for _, text := range []string{test.text, asOnWindows(test.text)} {
			found := finding.Finding{Rule: "non-pic-code", Location: &finding.Location{File: "x.cmake", Line: test.line}}
			if kept := new(Settings).Apply([]finding.Finding{found}, write(t, t.TempDir(), "x.cmake", text), listfile.ReadFile); (len(kept) == 0) != test.hidden {
				t.Errorf("%q: kept %d", text, len(kept))
			}
		}
	}
}

func TestATreeBringsItsOwnSettings(t *testing.T) {
	source := write(t, t.TempDir(), FileName, "config = 'source'")
	inside := write(t, filepath.Join(source, "sub"), FileName, "config = 'inside'")
	outside := write(t, t.TempDir(), FileName, "config = 'outside'")
	build := write(t, t.TempDir(), "CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL="+source+"\n")
	for dir, want := range map[string]string{inside: "inside", outside: "source", build: "source"} {
		if s, err := Load(dir, build, ruleNames); err != nil || s.Config != want || s.ConfigFor(build) != "" {
			t.Errorf("got %+v, %v; want %s", s, err, want)
		}
	}
}

func TestPipesAreNotWaitedOn(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"CMakeCache.txt", FileName} {
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Load(dir, dir, ruleNames); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
