package listfile

import (
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	wordToken lexer.TokenType = iota + 1
	quotedToken
	bracketToken
	openToken
	closeToken
)

const maxNesting = 200

// tokenizer is hand-written because bracket arguments need a back-reference.
type tokenizer struct{}

func (tokenizer) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": wordToken, "Quoted": quotedToken, "Bracket": bracketToken,
		"Open": openToken, "Close": closeToken,
	}
}

func (tokenizer) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	data, err := io.ReadAll(r)
	s := &scanner{text: string(data), pos: lexer.Position{Filename: name, Line: 1, Column: 1}}
	s.pos.Offset = len(s.text) - len(strings.TrimPrefix(s.text, "\ufeff"))
	return s, err
}

type scanner struct {
	text  string
	pos   lexer.Position
	depth int
}

func (s *scanner) Next() (lexer.Token, error) {
	for s.pos.Offset < len(s.text) {
		rest := s.text[s.pos.Offset:]
		kind, length := s.measure(rest)
		switch {
		case length < 0:
			return lexer.Token{}, &lexer.Error{Pos: s.pos, Msg: "a quote or bracket is never closed"}
		case s.depth > maxNesting:
			return lexer.Token{}, &lexer.Error{Pos: s.pos, Msg: "parentheses are nested more than 200 deep"}
		}
		token := lexer.Token{Type: kind, Value: rest[:length], Pos: s.pos}
		s.pos.Advance(token.Value)
		if kind != 0 {
			return token, nil
		}
	}
	return lexer.EOFToken(s.pos), nil
}

// measure returns the type and length of the token that starts text. Blanks and comments have type 0.
func (s *scanner) measure(text string) (lexer.TokenType, int) {
	switch text[0] {
	case ' ', '\t', '\r', '\n':
		return 0, len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	case '(':
		s.depth++
		return openToken, 1
	case ')':
		s.depth--
		return closeToken, 1
	case '"':
		return quotedToken, quotedLength(text)
	case '#':
		if bracketOpening(text[1:]) > 0 {
			if length := bracketLength(text[1:]); length > 0 {
				return 0, length + 1
			}
			return 0, -1
		}
		line, _, _ := strings.Cut(text, "\n")
		return 0, len(line)
	}
	if bracketOpening(text) > 0 {
		return bracketToken, bracketLength(text)
	}
	return wordToken, wordLength(text)
}

// bracketOpening returns the length of the [==[ that starts text, or 0.
func bracketOpening(text string) int {
	if rest, ok := strings.CutPrefix(text, "["); ok {
		if after := strings.TrimLeft(rest, "="); strings.HasPrefix(after, "[") {
			return len(text) - len(after) + 1
		}
	}
	return 0
}

func bracketLength(text string) int {
	opening := bracketOpening(text)
	end := strings.Index(text[opening:], "]"+strings.Repeat("=", opening-2)+"]")
	if end < 0 {
		return -1
	}
	return end + 2*opening
}

func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

// wordLength measures an unquoted argument, with the legacy forms -Da="b c" and $(VAR).
func wordLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			length := quotedLength(text[i:])
			if length < 0 || strings.ContainsAny(text[i:i+length], "\n()#") {
				return i
			}
			i += length - 1
		case '$':
			if rest, ok := strings.CutPrefix(text[i:], "$("); ok {
				if after := strings.TrimLeftFunc(rest, isNameRune); strings.HasPrefix(after, ")") {
					i = len(text) - len(after)
				}
			}
		case ' ', '\t', '\r', '\n', '(', ')', '#':
			return i
		}
	}
	return len(text)
}

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}
