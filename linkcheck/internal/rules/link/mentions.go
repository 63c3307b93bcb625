package link

import (
	"slices"
	"strings"
	"text/scanner"

	"linkgraph/linkcheck/finding"
)

// role is what C or C++ code does with a name, as far as its tokens tell without preprocessing.
type role uint8

const (
	anyRole role = iota
	use
	definition
)

type mention struct {
	name string
	role role
}

// These words come before an expression. Any other word before a name is a type.
var beforeExpression = strings.Fields("return else do case new delete throw sizeof co_return co_await co_yield and or not")

// mentionReader follows the statements of one file.
type mentionReader struct {
	first map[mention]finding.Location
	// depth counts the open braces of a function's body or an initialiser. Those of classes and namespaces do not count.
	depth    int
	previous string
	// The rest describes the statement so far, outside any body.
	names             []mention
	places            []finding.Location
	parens            int
	function, assigns bool
	extern            bool
}

// firstMentions returns where each name first has each role. Comments and strings do not count.
func firstMentions(file, text string) map[mention]finding.Location {
	var s scanner.Scanner
	s.Init(strings.NewReader(text))
	s.Mode, s.Error = scanner.GoTokens&^scanner.ScanRawStrings, func(*scanner.Scanner, string) {}
	r := mentionReader{first: map[mention]finding.Location{}}
	// A directive ends with line directiveEnd. Only what a macro expands to can be a use.
	directiveEnd, inMacro, line, lineStart := 0, false, 0, 0
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		if s.Line != line {
			line, lineStart = s.Line, strings.LastIndexByte(text[:s.Offset], '\n')+1
		}
		word, at := s.TokenText(), finding.Location{File: file, Line: line, Column: s.Offset - lineStart + 1}
		switch {
		case line > directiveEnd && word == "#":
			s.Scan()
			directiveEnd, inMacro = line, s.TokenText() == "define"
		case line > directiveEnd:
			r.read(word, kind == scanner.Ident, at)
		case word == `\`:
			directiveEnd = line + 1
		case inMacro && kind == scanner.Ident:
			r.note(mention{word, anyRole}, at)
		}
	}
	return r.first
}

func (r *mentionReader) note(m mention, at finding.Location) {
	if _, known := r.first[m]; !known {
		r.first[m] = at
	}
}

func (r *mentionReader) read(word string, isName bool, at finding.Location) {
	switch {
	case isName:
		r.note(mention{word, anyRole}, at)
		if r.depth == 0 && !r.assigns && r.parens == 0 {
			r.names, r.places, r.extern = append(r.names, mention{word, definition}), append(r.places, at), r.extern || word == "extern"
		} else if (r.depth > 0 || r.assigns) && (r.previous == "" || slices.Contains(beforeExpression, r.previous)) {
			r.note(mention{word, use}, at)
		}
	case word == "{" && (r.depth > 0 || r.function || r.assigns):
		r.endStatement(true)
		r.depth++
	case r.depth > 0:
		if word == "}" {
			r.depth--
		}
	case word == "(":
		r.parens, r.function = r.parens+1, true
	case word == ")":
		r.parens = max(r.parens-1, 0)
	case word == "=" && r.parens == 0:
		r.assigns = true
	case word == ";" || word == "{" || word == "}":
		r.endStatement(word == ";" && (r.assigns || !r.function && !r.extern))
	}
	r.previous = ""
	if isName {
		r.previous = word
	}
}

func (r *mentionReader) endStatement(defines bool) {
	for i := 0; defines && i < len(r.names); i++ {
		r.note(r.names[i], r.places[i])
	}
	*r = mentionReader{first: r.first, depth: r.depth}
}
