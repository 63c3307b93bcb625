package listfile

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

func values(c *Command) []string {
	list := []string{c.Name}
	for _, arg := range c.Args {
		list = append(list, arg.Value)
	}
	return list
}

func TestArguments(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffF\t(a\r\n\tb)\r\n":               "F|a|b",
		`f("a \" b" "" c\ d ${e};g)`:            `f|a \" b||c\ d|${e};g`,
		"f([=[a]]b]=] #[[x)\n]] c # d)\n e)":    "f|a]]b|c|e",
		"#[==[\ng()\n]==]\nf(a AND (b OR (c)))": "f|a|AND|b|OR|c",
		`f(-Da="b c" $(MAKE) a[0] $<$<X:y>:z>)`: `f|-Da="b c"|$(MAKE)|a[0]|$<$<X:y>:z>`,
	} {
		file, err := Parse("x", text)
		if err != nil || len(file.Commands) != 1 || strings.Join(values(file.Commands[0]), "|") != want {
			t.Errorf("%q: got %v, %v; want %s", text, file, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, text := range []string{"f(a", `f("a)`, "f([[a)", "#[[a", "f", "f())", "f" + strings.Repeat("(", 1000)} {
		if _, err := Parse("name.cmake", "\n"+text); err == nil || !strings.HasPrefix(err.Error(), "name.cmake:2:") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestBlocks(t *testing.T) {
	file, err := Parse("x", "IF(a)\nforeach(b)\nf()\nendforeach()\nelse()\ng()\nendif()\nh()\n")
	if err != nil {
		t.Fatal(err)
	}
	at := file.At
	got := []*Command{at(3).Block, at(2).Block, at(6).Block, at(8).Block, at(1).Closer, at(2).Closer, at(5).Closer, at(9)}
	if want := []*Command{at(2), at(1), at(5), nil, at(5), at(4), at(7), nil}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRangesInRandomLayouts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{" ", "\t", "\n", "\r\n", " # é)\r\n", " #[=[ \"\n ]=] "}
	args := []string{"a", "é", `"b ) #"`, "[[c\n]]", "${d}", `""`, `e\;f`}
	for range 500 {
		text := []string{"", "\ufeff"}[random.IntN(2)]
		var want []Command
		for range 3 {
			text += gaps[random.IntN(len(gaps))]
			c := Command{Start: len(text), Line: 1 + strings.Count(text, "\n")}
			text += "f("
			for range random.IntN(4) {
				arg := args[random.IntN(len(args))]
				c.Args = append(c.Args, Argument{Start: len(text), End: len(text) + len(arg)})
				text += arg + gaps[random.IntN(len(gaps))]
			}
			c.End = len(text) + 1
			text, want = text+")\n", append(want, c)
		}
		file, err := Parse("x", text)
		if err != nil || !slices.EqualFunc(file.Commands, want, func(a *Command, b Command) bool {
			return a.Start == b.Start && a.End == b.End && a.Line == b.Line &&
				slices.EqualFunc(a.Args, b.Args, func(x, y Argument) bool { return x.Start == y.Start && x.End == y.End })
		}) {
			t.Fatalf("%q: wrong ranges, or %v", text, err)
		}
	}
}

func runScript(t *testing.T, cmake, text string) ([]byte, error) {
	tooltest.Need(t, cmake)
	script := filepath.Join(t.TempDir(), "script.cmake")
	if err := os.WriteFile(script, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return exec.CommandContext(t.Context(), cmake, "-P", script).CombinedOutput()
}

// cmakeParses is false for the few modules that are templates for configure_file.
func cmakeParses(t *testing.T, cmake, text string) bool {
	out, _ := runScript(t, cmake, "return()\n"+text)
	return !strings.Contains(string(out), "Parse error")
}

func TestModulesThatCMakeShips(t *testing.T) {
	for _, cmake := range append([]string{"cmake"}, filepath.SplitList(os.Getenv("LINKGRAPH_TEST_CMAKE"))...) {
		root, err := runScript(t, cmake, "message(${CMAKE_ROOT})")
		if err != nil {
			t.Fatalf("%v\n%s", err, root)
		}
		modules, count := os.DirFS(strings.TrimSpace(string(root))+"/Modules"), 0
		err = fs.WalkDir(modules, ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".cmake") {
				return err
			}
			count++
			text, err := fs.ReadFile(modules, path)
			if err != nil {
				return err
			}
			if _, err := Parse(path, string(text)); err != nil && cmakeParses(t, cmake, string(text)) {
				return err
			}
			return nil
		})
		t.Logf("%s: %d modules", cmake, count)
		if err != nil || count < 500 {
			t.Errorf("%s: after %d modules: %v", cmake, count, err)
		}
	}
}
