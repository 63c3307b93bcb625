package headers

import (
	"slices"

	"linkgraph/linkcheck/internal/sourcescan"
)

// The work on a statement grows with the square of its size.
const (
	maxStatement = 2000
	maxScopes    = 100
)

type token struct {
	sourcescan.Token
	at Place
}

// scope is a namespace, a class or an extern "C" block.
type scope struct {
	name string
	// opening reopens a namespace or a block. It is empty for a class.
	opening string
	// private is set while a class's members are out of a user's reach.
	private bool
}

// declarationReader cuts preprocessed text into statements, and passes over bodies and templates.
type declarationReader struct {
	*Reading
	scopes    []scope
	statement []token
	parens    int
	// skipping counts the open braces of a body or an initialiser, and last is the token before this one.
	skipping int
	last     token
}

func (r *declarationReader) read(text string, start Place) {
	for t := range sourcescan.Tokens(text) {
		at := start
		at.Line += t.Line - 1
		r.next(token{t, at})
		r.last = token{t, at}
	}
}

func (r *declarationReader) next(t token) {
	switch {
	case r.skipping > 0:
		r.skip(t)
	case t.Text == "{" && (r.parens > 0 || len(r.scopes) == maxScopes):
		r.skipping, r.statement = 1, append(r.statement, word("{}"))
	case t.Text == "{":
		r.open(withoutAttributes(r.statement))
	case t.Text == "}":
		r.scopes, r.statement = r.scopes[:max(len(r.scopes)-1, 0)], nil
	case t.Text == ";":
		r.declare(r.statement, false)
		r.statement, r.parens = nil, 0
	case t.Text == ":" && len(r.statement) == 1 && len(r.scopes) > 0 && is(r.last, "public", "protected", "private"):
		r.scopes[len(r.scopes)-1].private, r.statement = r.last.Text == "private", nil
	case len(r.statement) < maxStatement:
		r.statement, r.parens = append(r.statement, t), max(r.parens+nesting(t, "(", ")"), 0)
	}
}

func (r *declarationReader) skip(t token) {
	r.skipping += nesting(t, "{", "}")
	if _, known := r.Calls[r.last.Text]; t.Text == "(" && r.last.IsIdentifier && !known {
		r.Calls[r.last.Text] = r.last.at
	}
}

// open takes what comes before a brace.
func (r *declarationReader) open(head []token) {
	class := slices.IndexFunc(head, func(t token) bool { return is(t, "class", "struct", "union") })
	statement := r.statement
	r.statement = nil
	switch namespace := indexOf(head, "namespace"); {
	case namespace >= 0 && namespace+1 < len(head):
		r.scopes = append(r.scopes, scope{name: spell(head[namespace+1:], ""), opening: spell(head, " ")})
	case len(head) == 2 && is(head[0], "extern"):
		r.scopes = append(r.scopes, scope{opening: spell(head, " ")})
	case r.CXX && class >= 0 && class+1 < len(head) && head[class+1].IsIdentifier && indexOf(head, "template", "enum", "(", "=", "typedef") < 0:
		name := head[class+1:]
		if end := indexOf(name, ":", "final"); end >= 0 {
			name = name[:end]
		}
		r.scopes = append(r.scopes, scope{name: spell(name, ""), private: is(head[class], "class")})
	case namespace >= 0 || indexOf(head, "(") >= 0 && indexOf(head, "typedef") < 0:
		r.declare(statement, true)
		r.skipping = 1
	default:
		r.skipping, r.statement = 1, append(slices.Clip(head), word("{}"))
	}
}

func word(text string) token { return token{Token: sourcescan.Token{Text: text}} }

func is(t token, texts ...string) bool { return slices.Contains(texts, t.Text) }

func indexOf(tokens []token, texts ...string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return is(t, texts...) })
}

func nesting(t token, opener, closer string) int {
	switch t.Text {
	case opener:
		return 1
	case closer:
		return -1
	}
	return 0
}

// closing returns the index of the bracket that closes the one at open, or the last index.
func closing(tokens []token, open int, closer string) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		if depth += nesting(tokens[i], tokens[open].Text, closer); depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func withoutAttributes(tokens []token) (kept []token) {
	for i := 0; i < len(tokens); i++ {
		switch t, more := tokens[i], i+1 < len(tokens); {
		case more && is(t, "__attribute__", "__attribute", "__asm__", "__asm", "asm", "alignas", "_Alignas", "__declspec") && is(tokens[i+1], "("):
			i = closing(tokens, i+1, ")")
		case more && is(t, "[") && is(tokens[i+1], "["):
			i = closing(tokens, i, "]")
		case !is(t, "__extension__"):
			kept = append(kept, t)
		}
	}
	return kept
}

// spell joins tokens. The dots of an ellipsis, which are a token each, stay together.
func spell(tokens []token, gap string) string {
	var text []byte
	for i, t := range tokens {
		if i > 0 && (t.Text != "." || tokens[i-1].Text != ".") {
			text = append(text, gap...)
		}
		text = append(text, t.Text...)
	}
	return string(text)
}
