package sourcescan

import "iter"

// Token is a word or a sign of a text. Lines start at 1.
type Token struct {
	Text         string
	Line         int
	IsIdentifier bool
}

// Tokens splits a text as the preprocessor does, without its comments.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for _, t := range lex(text) {
			if !yield(Token{Text: t.text, Line: int(t.line), IsIdentifier: t.kind == identifier}) {
				return
			}
		}
	}
}
