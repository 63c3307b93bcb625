package sourcescan

import (
	"slices"
	"strings"
)

type kind uint8

const (
	punctuation kind = iota
	identifier
	number
	literal // a string, a character or a header name
)

type token struct {
	text string
	line int32
	kind kind
	// leads is set on the first token of a logical line, and spaced on one that follows a gap.
	leads, spaced bool
}

var operators = []string{"::", "->", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "##"}

// lex splits a file into tokens, without its comments.
func lex(text string) []token {
	text, splices := unsplice(strings.TrimPrefix(text, "\ufeff"))
	tokens := make([]token, 0, len(text)/8)
	line, leads, spaced := int32(1), true, false
	for at := 0; at < len(text); {
		rest := text[at:]
		switch c := rest[0]; {
		case c == '\n':
			at, line, leads, spaced = at+1, line+1, true, true
			continue
		case c <= ' ':
			at, spaced = at+1, true
			continue
		}
		length := commentLength(rest)
		if length > 0 {
			spaced = true
		} else {
			for ; len(splices) > 0 && splices[0] <= at; splices = splices[1:] {
				line++
			}
			var k kind
			k, length = measure(rest, !leads && expectsHeader(tokens))
			tokens = append(tokens, token{rest[:length], line, k, leads, spaced})
			leads, spaced = false, false
		}
		for range strings.Count(rest[:length], "\n") {
			line++
		}
		at += length
	}
	return tokens
}

// unsplice joins lines that end in a backslash. It returns the offsets, in the result, of the joins.
func unsplice(text string) (string, []int) {
	if !strings.Contains(text, "\\\n") && !strings.Contains(text, "\\\r\n") {
		return text, nil
	}
	var out strings.Builder
	var splices []int
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		kept := strings.TrimSuffix(strings.TrimSuffix(line, "\\\n"), "\\\r\n")
		out.WriteString(kept)
		if len(kept) < len(line) {
			splices = append(splices, out.Len())
		}
	}
	return out.String(), splices
}

func commentLength(text string) int {
	switch {
	case strings.HasPrefix(text, "//"):
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case strings.HasPrefix(text, "/*"):
		_, after, _ := strings.Cut(text[2:], "*/")
		return len(text) - len(after)
	}
	return 0
}

func expectsHeader(tokens []token) bool {
	n := len(tokens)
	return n >= 2 && tokens[n-2].leads && tokens[n-2].text == "#" && isInclude(tokens[n-1].text)
}

func measure(text string, header bool) (kind, int) {
	switch c := text[0]; {
	case c == '<' && header:
		return literal, quotedLength(text, '>')
	case c == '"' || c == '\'':
		return literal, quotedLength(text, c)
	case isDigit(c):
		return number, numberLength(text)
	case isWordByte(c):
		return measureWord(text)
	case len(text) > 1 && strings.IndexByte(":>&|=<#", text[1]) >= 0 && slices.Contains(operators, text[:2]):
		return punctuation, 2
	}
	return punctuation, 1
}

// measureWord measures an identifier, or the literal of which it is the prefix.
func measureWord(text string) (kind, int) {
	end := 1
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	if end == len(text) || text[end] != '"' && text[end] != '\'' {
		return identifier, end
	}
	switch text[:end] {
	case "L", "u", "U", "u8":
		return literal, end + quotedLength(text[end:], text[end])
	case "R", "LR", "uR", "UR", "u8R":
		const longestDelimiter = 16
		delimiter, body, ok := strings.Cut(text[end+1:], "(")
		if ok && text[end] == '"' && len(delimiter) <= longestDelimiter {
			_, after, _ := strings.Cut(body, ")"+delimiter+`"`)
			return literal, len(text) - len(after)
		}
	}
	return identifier, end
}

// quotedLength stops at the end of the line, since an apostrophe in #error or #if 0 is never closed.
func quotedLength(text string, closing byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case closing:
			return i + 1
		}
	}
	return len(text)
}

func numberLength(text string) int {
	for i := 1; i < len(text); i++ {
		c := text[i]
		separator := c == '\'' && i+1 < len(text) && isWordByte(text[i+1])
		sign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[i-1]) >= 0
		if !isWordByte(c) && c != '.' && !separator && !sign {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_' || isDigit(c) || c == '$' || c >= 0x80
}
