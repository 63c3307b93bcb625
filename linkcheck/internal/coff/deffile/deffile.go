// Package deffile reads module-definition files, which list what a DLL exports.
//
// Such a file is a series of statements, each led by a keyword in capitals. Line ends mean nothing, and a
// semicolon starts a comment, though for GNU ld only at the start of a line. An entry under EXPORTS is
//
//	name [= symbol] [@ordinal] [NONAME] [DATA] [PRIVATE] [== name in the DLL]
package deffile

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// File is what a link takes from one.
type File struct {
	// Name is the DLL's or program's name for those who import from it. It may be empty.
	Name    string
	Exports []objfile.Export
	// Unexported are kept from automatic export.
	Unexported []string
	// Unmodelled names a statement that could change the link, and after which nothing was read.
	Unmodelled string
}

var (
	token       = memo.Regexp(`;.*|"[^"]*"|==?|,|[^\s=,;"]+|"`)
	commentLine = memo.Regexp(`(?m)^[ \t]*;.*`)
	// GNU ld passes over some other characters, and fails on some.
	gnuName    = memo.Regexp(`^("[^"]*"|[A-Za-z$:_?@][\w$:?/@<>.-]*)$`)
	ordinal    = memo.Regexp(`^@\d*$`)
	statements = strings.Fields("EXPORTS LIBRARY NAME DESCRIPTION VERSION STACKSIZE HEAPSIZE SECTIONS SEGMENTS IMPORTS EXCLUDE_SYMBOLS CODE")
)

type parser struct {
	tokens []string
	gnu    bool
	// symbols holds what each name so far stands for.
	symbols map[string]string
}

// Parse fails for a text that starts with no statement, which no linker takes.
func Parse(text string, gnu bool) (*File, error) {
	f, text := &File{}, strings.TrimPrefix(text, "\ufeff")
	if gnu {
		text = strings.ReplaceAll(commentLine().ReplaceAllString(text, ""), ";", " ")
	}
	p := &parser{slices.DeleteFunc(token().FindAllString(text, -1), func(word string) bool { return word[0] == ';' }), gnu, map[string]string{}}
	for first := true; len(p.tokens) > 0 && f.Unmodelled == ""; first = false {
		switch keyword := p.next(); keyword {
		case "EXPORTS":
			for p.inStatement() && f.Unmodelled == "" {
				p.export(f)
			}
		case "LIBRARY", "NAME":
			if p.inStatement() && p.tokens[0] != "BASE" {
				if f.Name = p.name(); f.Name != "" && !strings.Contains(f.Name, ".") {
					f.Name += map[string]string{"LIBRARY": ".dll", "NAME": ".exe"}[keyword]
				}
			}
			if p.take("BASE") && p.take("=") {
				p.next()
			}
		case "VERSION", "STACKSIZE", "HEAPSIZE":
			if p.next(); p.take(",") {
				p.next()
			}
		case "EXCLUDE_SYMBOLS":
			for ; p.inStatement(); p.take(",") {
				f.Unexported = append(f.Unexported, p.name())
			}
		default:
			if first && !slices.Contains(statements, keyword) && keyword != "DATA" {
				return nil, fmt.Errorf("it starts with %.40q, and not with a keyword in capitals such as EXPORTS", keyword)
			}
			f.Unmodelled = keyword
		}
	}
	return f, nil
}

func (p *parser) export(f *File) {
	if word := p.tokens[0]; strings.ContainsAny(word[:1], "=,") || word == `"` || p.gnu && !gnuName().MatchString(word) {
		f.Unmodelled = word
		return
	}
	e := objfile.Export{Name: p.name()}
	if e.Symbol = e.Name; p.take("=") {
		e.Symbol = p.name()
	}
	for more := true; more; {
		switch {
		case len(p.tokens) > 0 && ordinal().MatchString(p.tokens[0]):
			if p.next() == "@" {
				p.next()
			}
		case p.take("DATA"):
			e.Data = true
		case p.take("PRIVATE"):
			e.Private = true
		case p.take("=="):
			p.next()
		case p.take("CONSTANT"):
			f.Unmodelled = "CONSTANT"
		default:
			more = p.take("NONAME")
		}
	}
	if other, known := p.symbols[e.Name]; known && other != e.Symbol {
		f.Unmodelled = "two meanings of " + e.Name
	}
	f.Exports, p.symbols[e.Name] = append(f.Exports, e), e.Symbol
}

func (p *parser) inStatement() bool {
	return len(p.tokens) > 0 && !slices.Contains(statements, p.tokens[0])
}

func (p *parser) next() (word string) {
	if len(p.tokens) > 0 {
		word, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return word
}

func (p *parser) name() string { return strings.Trim(p.next(), `"`) }

func (p *parser) take(word string) bool {
	found := len(p.tokens) > 0 && (p.tokens[0] == word || p.gnu && word != "BASE" && p.tokens[0] == strings.ToLower(word))
	if found {
		p.next()
	}
	return found
}
