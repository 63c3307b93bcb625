// Package ldscript reads linker scripts, version scripts and dynamic lists.
package ldscript

import (
	"fmt"
	"strings"
)

const maxSize = 64 << 20

// SyntaxError says that a linker would not accept the text.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// tokens yields words, quoted strings (with their quotes) and single punctuation marks.
type tokens struct {
	whole, rest string
	punctuation string
	err         error
}

func newTokens(text, punctuation string) *tokens {
	t := &tokens{whole: text, rest: text, punctuation: punctuation}
	if len(text) > maxSize {
		t.fail("it is larger than the limit of 64 MiB for a script")
	}
	return t
}

func (t *tokens) fail(cause string) {
	if t.err == nil {
		t.err = &SyntaxError{Line: 1 + strings.Count(t.whole[:len(t.whole)-len(t.rest)], "\n"), Cause: cause}
	}
	t.rest = ""
}

func (t *tokens) unexpected(token string) {
	if token == "" {
		t.fail("it ends too early")
	} else {
		t.fail(fmt.Sprintf("unexpected %.40q", token))
	}
}

func (t *tokens) skipBlanks() {
	for {
		t.rest = strings.TrimLeft(t.rest, " \t\r\n\f")
		switch {
		case strings.HasPrefix(t.rest, "#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case strings.HasPrefix(t.rest, "/*"):
			_, after, closed := strings.Cut(t.rest[2:], "*/")
			if !closed {
				t.fail("a comment is never closed")
			}
			t.rest = after
		default:
			return
		}
	}
}

// next returns "" at the end, and after an error.
func (t *tokens) next() string {
	if t.skipBlanks(); t.rest == "" {
		return ""
	}
	end := 0
	if t.rest[0] == '"' {
		if end = strings.IndexByte(t.rest[1:], '"') + 2; end == 1 {
			t.fail("a quote is never closed")
			return ""
		}
	}
	for t.rest[0] != '"' && end < len(t.rest) && !strings.HasPrefix(t.rest[end:], "/*") {
		if strings.HasPrefix(t.rest[end:], "::") {
			end += 2
		} else if c := t.rest[end]; c > ' ' && strings.IndexByte(t.punctuation, c) < 0 {
			end++
		} else {
			break
		}
	}
	token := t.rest[:max(end, 1)]
	t.rest = t.rest[len(token):]
	return token
}

func (t *tokens) peek() string {
	ahead := *t
	return ahead.next()
}

func (t *tokens) accept(token string) bool {
	if t.peek() != token {
		return false
	}
	t.next()
	return true
}

func (t *tokens) expect(token string) {
	if got := t.next(); got != token {
		t.unexpected(got)
	}
}

// until returns the next token, or false at the closing one.
func (t *tokens) until(closing string) (string, bool) {
	token := t.next()
	if token == "" {
		t.unexpected(token)
	}
	return token, token != "" && token != closing
}

func unquote(token string) string { return strings.Trim(token, `"`) }
