// Package words splits the command lines that CMake generates.
package words

import (
	"strings"
)

// Split cuts a line of link.txt or a response file into words. Quotes and backslashes work as in
// GCC's response files; nothing is expanded.
func Split(text string) []string {
	if !strings.ContainsAny(text, `"'\`) {
		return strings.FieldsFunc(text, isBlank)
	}
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote == 0 && isBlank(rune(c)):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word, inWord = append(word, c), true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }
