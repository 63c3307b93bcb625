// Package genex evaluates the generator expressions that appear among link items.
package genex

import (
	"errors"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

const maxNesting = 100

var errTooDeep = errors.New("generator expressions are nested more than 100 deep")

// Outside an expression, colons, commas and ">" are plain text.
type document struct {
	Parts []*topPart `parser:"@@*"`
}

type topPart struct {
	Text string      `parser:"  @(Text | Colon | Comma | Close)+"`
	Call *expression `parser:"| @@"`
}

type expression struct {
	Name    []*namePart `parser:"Open @@*"`
	HasArgs bool        `parser:"( @Colon"`
	Args    []*argPart  `parser:"  @@* )? Close"`
}

type namePart struct {
	Text string      `parser:"  @(Text | Comma)+"`
	Call *expression `parser:"| @@"`
}

type argPart struct {
	Separator bool        `parser:"  @Comma"`
	Text      string      `parser:"| @(Text | Colon)+"`
	Call      *expression `parser:"| @@"`
}

var parser = sync.OnceValue(func() *participle.Parser[document] {
	return participle.MustBuild[document](participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
		{Name: "Open", Pattern: `\$<`},
		{Name: "Close", Pattern: `>`},
		{Name: "Colon", Pattern: `:`},
		{Name: "Comma", Pattern: `,`},
		{Name: "Text", Pattern: `[^$>:,]+|\$`},
	})))
})

func parse(text string) (*document, error) {
	if _, deepest := nesting(0, text); deepest > maxNesting {
		return nil, errTooDeep
	}
	return parser().ParseString("", text)
}

// nesting returns how many expressions are open after text, and the most that were open within it.
func nesting(open int, text string) (after, deepest int) {
	for i := range len(text) {
		switch {
		case strings.HasPrefix(text[i:], "$<"):
			open++
			deepest = max(deepest, open)
		case text[i] == '>' && open > 0:
			open--
		}
	}
	return open, deepest
}

// Split cuts command arguments into list items. An expression that spans several stays one item,
// as it does when CMake joins them into a property.
func Split(args []string) []string {
	var items, pending []string
	open := 0
	for _, arg := range args {
		for piece := range strings.SplitSeq(arg, ";") {
			if piece == "" && open == 0 {
				continue
			}
			pending = append(pending, piece)
			if open, _ = nesting(open, piece); open == 0 {
				items, pending = append(items, strings.Join(pending, ";")), pending[:0]
			}
		}
	}
	return append(items, pending...)
}
