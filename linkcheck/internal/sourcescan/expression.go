package sourcescan

import (
	"slices"
	"strconv"
	"strings"
)

// maxSteps bounds the operands of one #if, so that neither nesting nor macros can run away.
const maxSteps = 2000

// value is the result of part of an #if. The zero value is unknown.
type value struct {
	n     int64
	known bool
	// unseen marks an ordinary name that nothing defined. Alone it is a switch that is off. In a
	// comparison it is more likely a version from a header that was not read.
	unseen bool
}

func (v value) truth() truth {
	switch {
	case v.known && v.n != 0:
		return yes
	case v.known || v.unseen:
		return no
	}
	return maybe
}

func valueOf(t truth) value { return value{n: int64(t / yes), known: t != maybe} }

func boolean(b bool) value {
	if b {
		return valueOf(yes)
	}
	return valueOf(no)
}

type expression struct {
	tokens []token
	macros macros
	steps  int
	failed bool
}

func evaluate(tokens []token, m macros) truth {
	e := &expression{tokens: tokens, macros: m}
	result := e.choice()
	if e.failed || len(e.tokens) > 0 {
		return maybe
	}
	return result.truth()
}

func (e *expression) accept(text string) bool {
	if len(e.tokens) == 0 || e.tokens[0].text != text {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *expression) expect(text string) { e.failed = !e.accept(text) || e.failed }

func (e *expression) next() token {
	if e.steps++; len(e.tokens) == 0 || e.steps > maxSteps {
		e.tokens, e.failed = nil, true
		return token{}
	}
	t := e.tokens[0]
	e.tokens = e.tokens[1:]
	return t
}

func (e *expression) choice() value {
	test := e.binary(1)
	if !e.accept("?") {
		return test
	}
	then := e.choice()
	e.expect(":")
	otherwise := e.choice()
	return [...]value{no: otherwise, maybe: {}, yes: then}[test.truth()]
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (e *expression) binary(weakest int) value {
	left := e.operand()
	for len(e.tokens) > 0 && precedence[e.tokens[0].text] >= weakest {
		operator := e.next().text
		left = combine(left, operator, e.binary(precedence[operator]+1))
	}
	return left
}

func (e *expression) operand() value {
	switch t := e.next(); {
	case t.text == "(":
		inner := e.choice()
		e.expect(")")
		return inner
	case t.text == "!":
		return valueOf(e.operand().truth().Not())
	case t.text == "-" || t.text == "+":
		return combine(valueOf(no), t.text, e.operand())
	case t.text == "~":
		return combine(value{n: -1, known: true}, "^", e.operand())
	case t.text == "defined":
		parenthesised := e.accept("(")
		name := e.next().text
		if parenthesised {
			e.expect(")")
		}
		return valueOf(e.macros.defined(name))
	case t.kind == number:
		n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimRight(t.text, "uUlL"), "'", ""), 0, 64)
		return value{n: n, known: err == nil}
	case t.kind == identifier:
		return e.name(t.text)
	}
	return value{}
}

func (e *expression) name(name string) value {
	b, seen := e.macros[name]
	switch {
	case b.macro != nil && !b.macro.takesArgs:
		e.tokens = slices.Concat(b.macro.body, e.tokens)
		return e.operand()
	case len(e.tokens) > 0 && e.tokens[0].text == "(":
		e.tokens = e.tokens[skipGroup(e.tokens, 0):]
		return value{}
	case name == "true" || name == "false":
		return boolean(name == "true")
	case e.macros.defined(name) != no:
		return value{}
	}
	return value{known: seen || isReserved(name), unseen: true}
}

func combine(left value, operator string, right value) value {
	switch {
	case operator == "&&":
		return valueOf(min(left.truth(), right.truth()))
	case operator == "||":
		return valueOf(max(left.truth(), right.truth()))
	case !left.known || !right.known:
		return value{}
	}
	a, b := left.n, right.n
	switch operator {
	case "==", "!=":
		return boolean(a == b == (operator == "=="))
	case "<", ">=":
		return boolean(a < b == (operator == "<"))
	case ">", "<=":
		return boolean(a > b == (operator == ">"))
	}
	n, ok := arithmetic(a, operator, b)
	return value{n: n, known: ok}
}

func arithmetic(a int64, operator string, b int64) (int64, bool) {
	switch {
	case operator == "+":
		return a + b, true
	case operator == "-":
		return a - b, true
	case operator == "*":
		return a * b, true
	case operator == "&":
		return a & b, true
	case operator == "|":
		return a | b, true
	case operator == "^":
		return a ^ b, true
	case operator == "/" && b != 0:
		return a / b, true
	case operator == "%" && b != 0:
		return a % b, true
	case operator == "<<" && b >= 0:
		return a << b, true
	case operator == ">>" && b >= 0:
		return a >> b, true
	}
	return 0, false
}
