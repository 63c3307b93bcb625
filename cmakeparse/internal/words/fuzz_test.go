package words

import (
	"slices"
	"strings"
	"testing"
)

func noEnvironment(string) string { return "" }

func FuzzWords(f *testing.F) {
	f.Add(`: && cd "a b" && cc -o 'c d' e\ f "" -Wl,-rpath,$ORIGIN "\$x" @r > log; (a | b) # c`)
	f.Add("if a; then ${b:-c} $(d) `e` $((1 + 2)); fi <<E\nx\nE\n")
	f.Add("-Wl,@")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Shell(text, noEnvironment)
		words := Split(text)
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word)+`"`)
		}
		if again := Split(strings.Join(quoted, " ")); !slices.Equal(again, words) {
			t.Fatalf("%q became %q once quoted", words, again)
		}
		names := slices.ContainsFunc(words, func(word string) bool {
			return strings.HasPrefix(word, "@") || strings.HasPrefix(word, "-Wl,") && strings.Contains(word, ",@")
		})
		if _, err := Expand(words, func(string) (string, error) { return text, nil }); names != (err != nil) {
			t.Fatalf("as a response file that names itself: %v", err)
		}
	})
}

func TestDeepNesting(t *testing.T) {
	for _, open := range []string{"(", "( ", "{ ", "$(", "${a:-", `"$(`, "if ", "f() ", "a|", "a&&"} {
		if _, err := Shell("'a';"+strings.Repeat(open, 1_000_000)+"a", noEnvironment); err == nil {
			t.Errorf("%q is accepted", open)
		}
	}
	if _, err := Shell("a $(("+strings.Repeat("!", 1_000_000)+"1))", noEnvironment); err == nil {
		t.Error("arithmetic is accepted")
	}
}

func TestResponseFileThatNamesItself(t *testing.T) {
	if _, err := Expand([]string{"@r"}, func(string) (string, error) { return "@r @r", nil }); err == nil {
		t.Error("it is accepted")
	}
}
