package sourcescan

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// sees asks about the macro X, which alone may be given.
func sees(text string) bool {
	file := ReadGroups(text)
	reach := Reach{Naming: func(string) []*Groups { return []*Groups{file} }, Given: func(name string) bool { return name == "X" }}
	return reach.Sees(file, "X")
}

func TestSees(t *testing.T) {
	for text, want := range map[string]bool{
		"int n = X;":                                                  true,
		"#ifdef X\n#endif":                                            true,
		"#define Y X":                                                 true,
		`_Pragma("omp num_threads(X)")`:                               true,
		"#ifdef A\nX\n#endif":                                         false,
		"#if 0\nX\n#endif":                                            false,
		"#ifndef A\n#else\nX\n#endif":                                 false,
		"#ifndef A\n#elif X\n#endif":                                  false,
		"#if defined A && defined X\n#endif":                          false,
		"#if defined A || defined X\n#endif":                          true,
		"#ifdef __unix__\nX\n#endif":                                  true,
		"#ifdef A\nX\n":                                               true,
		"#ifdef A\n%:else\nX\n#endif":                                 true,
		"#define B 0 || 1\n#if defined A && B\nX\n#endif":             true,
		"#ifndef A\n#define A\n#endif\n#ifdef A\nX\n#endif":           true,
		"#ifdef B\n#define A\n#endif\n#ifdef A\n#define B\nX\n#endif": false,
		"#ifndef B\n#define A\n#endif\n#define B\n#ifdef A\n#ifdef B\nX\n#endif\n#endif": true,
	} {
		if got := sees(text); got != want {
			t.Errorf("%q: sees X is %v, want %v", text, got, want)
		}
	}
}

func TestUnseenMacroChangesNoText(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the preprocessor")
	}
	random, unseen := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	test := func() string {
		return pick("", "", "!") + "defined(" + pick("A", "B", "C", "D", "A", "B", "C", "D", "X") + ")"
	}
	var lines func(depth int) string
	lines = func(depth int) (text string) {
		for range 2 {
			if depth == 0 || random.IntN(3) == 0 {
				text += pick("#define "+pick("A", "B", "C")+" 1", "#undef A", "A B C", fmt.Sprint("word", random.Int())) + "\n"
			} else {
				text += "#if " + test() + pick("", " && "+test(), " || "+test()) + "\n" + lines(depth-1) +
					pick("", "#else\n"+lines(depth-1), "#elif "+test()+"\n"+lines(depth-1)) + "#endif\n"
			}
		}
		return text
	}
	for range 400 {
		text := lines(3)
		if sees(text) || !strings.Contains(text, "X") {
			continue
		}
		unseen++
		preprocess := func(option string) string {
			command := exec.Command("cc", "-E", "-P", option, "-")
			command.Stdin = strings.NewReader(text)
			out, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			return string(out)
		}
		if preprocess("-DX") != preprocess("-UX") {
			t.Fatalf("X changes this text:\n%s", text)
		}
	}
	if unseen < 20 {
		t.Errorf("only %d texts name X where it is not seen", unseen)
	}
}
