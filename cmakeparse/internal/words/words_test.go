package words

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func getenv(name string) string { return map[string]string{"SET": "x"}[name] }

func TestSplit(t *testing.T) {
	got := Split("cc\t\"a b\"/c 'd\"' -Wl,\"\\$ORIGIN\" e\\ f \"\"\r\n")
	if want := []string{"cc", "a b/c", `d"`, "-Wl,$ORIGIN", "e f", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShell(t *testing.T) {
	for line, want := range map[string][][]string{
		": && cc a.o -o a && :":               {{":"}, {"cc", "a.o", "-o", "a"}, {":"}},
		`cd "a b" && cc "\$ORIGIN" $ORIGIN/x`: {{"cd", "a b"}, {"cc", "$ORIGIN", "/x"}},
		`cc 'a&&b' "c\d" > log`:               {{"cc", "a&&b", `c\d`}},
	} {
		if got, err := Shell(line, getenv); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{"cc `pkg-config --libs x`", `cc "$(cat x)"`, "cc $SET", "cc ${UNSET:-x}"} {
		if _, err := Shell(line, getenv); !errors.Is(err, errSubstitution) {
			t.Errorf("%s: got %v", line, err)
		}
	}
	if _, err := Shell(`cc "open`, getenv); err == nil {
		t.Error("an open quote passed")
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab é\t\"'\\$`&;#(")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	for range 2000 {
		want, line := []string{"cc"}, "cc"
		for range random.IntN(4) {
			word := make([]rune, random.IntN(6))
			for i := range word {
				word[i] = alphabet[random.IntN(len(alphabet))]
			}
			want, line = append(want, string(word)), line+` "`+escape.Replace(string(word))+`"`
		}
		commands, err := Shell(line, getenv)
		if err != nil || !slices.Equal(commands[0], want) || !slices.Equal(Split(line), want) {
			t.Fatalf("%s: Shell gave %q, %v; Split gave %q; want %q", line, commands, err, Split(line), want)
		}
	}
}

func TestExpand(t *testing.T) {
	read := func(name string) (string, error) {
		if text, ok := map[string]string{"outer": `"a b" @inner`, "inner": "c\n", "loop": "@loop"}[name]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}
	got, err := Expand([]string{"cc", "@outer", "@absent"}, read)
	if want := []string{"cc", "a b", "c", "@absent"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	got, err = Expand([]string{"-Wl,-x,@outer"}, read)
	if want := []string{"-Xlinker", "-x", "-Xlinker", "a b", "-Xlinker", "c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	large := func(string) (string, error) { return strings.Repeat("x", 1<<20), nil }
	if _, err := Expand(slices.Repeat([]string{"@large"}, 20), large); err == nil {
		t.Error("files that fan out passed")
	}
	if _, err := Expand([]string{"@loop"}, read); err == nil {
		t.Error("a file that includes itself passed")
	}
}
