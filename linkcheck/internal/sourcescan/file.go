package sourcescan

import (
	"slices"
	"sync"
)

// file is a lexed file. It never changes once made.
type file struct {
	path   string
	pieces []*piece
	guard  string // the macro of its include guard, if it has one
	once   bool

	outlineOnce sync.Once
	outline     *outline
	// byName holds the outline's definitions by the last part of their names.
	byName map[string][]definition
}

// piece is one directive, or the code between two.
type piece struct {
	directive string // empty for code
	tokens    []token
	macro     *macro // set for #define
}

type macro struct {
	name       string
	takesArgs  bool
	parameters []token
	body       []token
}

func parseFile(path, text string) *file {
	f := &file{path: path}
	for tokens := lex(text); len(tokens) > 0; {
		isDirective := startsDirective(tokens[0])
		end := 1
		for end < len(tokens) && !startsDirective(tokens[end]) && (!isDirective || !tokens[end].leads) {
			end++
		}
		switch {
		case !isDirective:
			f.pieces = append(f.pieces, &piece{tokens: tokens[:end]})
		case end > 2 && tokens[1].text == "pragma" && tokens[2].text == "once":
			f.once = true
		case end > 2 && tokens[1].text == "define":
			f.pieces = append(f.pieces, &piece{directive: "define", macro: parseMacro(tokens[2:end])})
		case end > 1:
			f.pieces = append(f.pieces, &piece{directive: tokens[1].text, tokens: tokens[2:end]})
		}
		tokens = tokens[end:]
	}
	f.guard = findGuard(f.pieces)
	return f
}

func startsDirective(t token) bool { return t.leads && t.text == "#" }

func isInclude(directive string) bool {
	return directive == "include" || directive == "include_next" || directive == "import"
}

func parseMacro(tokens []token) *macro {
	m := &macro{name: tokens[0].text, body: tokens[1:]}
	if len(m.body) > 0 && m.body[0].text == "(" && !m.body[0].spaced {
		end := skipGroup(m.body, 0)
		m.takesArgs, m.parameters, m.body = true, m.body[:end], m.body[end:]
	}
	return m
}

// skipGroup returns the index after the parenthesis that closes the one at open.
func skipGroup(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(tokens)
}

// nesting is 1 for a directive that opens a conditional, and -1 for one that closes it.
func (p *piece) nesting() int {
	switch p.directive {
	case "if", "ifdef", "ifndef":
		return 1
	case "endif":
		return -1
	}
	return 0
}

func (p *piece) isAlternative() bool {
	return p.directive == "else" || p.directive == "elif" || p.directive == "elifdef" || p.directive == "elifndef"
}

// names returns the tokens that may reach the compiler: code, and a macro's body without its parameters.
func (p *piece) names() []token {
	switch {
	case p.directive == "":
		return p.tokens
	case p.macro != nil:
		return slices.DeleteFunc(slices.Clone(p.macro.body), func(t token) bool { return holds(p.macro.parameters, t.text) })
	}
	return nil
}

// findGuard recognises a file that is one #ifndef, with no #else, which defines the macro it tests.
func findGuard(pieces []*piece) string {
	if len(pieces) < 3 || pieces[1].macro == nil {
		return ""
	}
	name := pieces[1].macro.name
	test := pieces[0].directive
	for _, t := range pieces[0].tokens {
		if t.text != "(" && t.text != ")" {
			test += " " + t.text
		}
	}
	if test != "ifndef "+name && test != "if ! defined "+name {
		return ""
	}
	depth := 0
	for i, p := range pieces {
		if depth += p.nesting(); depth == 0 && i < len(pieces)-1 || depth == 1 && p.isAlternative() {
			return ""
		}
	}
	return name
}
