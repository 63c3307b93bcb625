package listfile

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("\ufeffif((a) AND b) # c\n  f(\"a\\\"\" [=[b]=] -Da=\"b c\" $(V) #[[x]] a\\ b)\nelse()\nendif()\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("f", text)
		if err != nil {
			return
		}
		// Edits are made by these ranges, so they must be in order and hold what they claim.
		end := 0
		for _, c := range file.Commands {
			if c.Start < end || !strings.HasPrefix(text[c.Start:], c.Name) || text[c.End-1] != ')' || c.Line != 1+strings.Count(text[:c.Start], "\n") {
				t.Fatalf("command %+v", c)
			}
			end = c.Start
			for _, arg := range c.Args {
				if arg.Start < end || arg.End >= c.End || !strings.Contains(text[arg.Start:arg.End], arg.Value) {
					t.Fatalf("argument %+v of %+v", arg, c)
				}
				end = arg.End
			}
			end = c.End
		}
	})
}

func TestDeepNesting(t *testing.T) {
	for _, open := range []string{"(", "$("} {
		if _, err := Parse("f", "f("+strings.Repeat(open, 1_000_000)); err == nil {
			t.Errorf("%s is accepted", open)
		}
	}
}
