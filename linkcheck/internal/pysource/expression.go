package pysource

import (
	"path"
	"slices"
	"strings"
)

// An expression's value is the list of texts that it may be or hold. What is not known is a pattern for any name.
const unknown = "*"

// Beyond these limits a value is unknown.
const (
	maxDepth  = 100
	maxValues = 32
	maxLength = 1024
)

type reader struct {
	Effects
	tokens []string
	names  map[string][]string
	depth  int
}

func (r *reader) next() (token string) {
	if len(r.tokens) > 0 {
		token, r.tokens = r.tokens[0], r.tokens[1:]
	}
	return token
}

func (r *reader) take(token string) bool {
	if len(r.tokens) == 0 || r.tokens[0] != token {
		return false
	}
	r.next()
	return true
}

// expression reads at least one token. A keyword or a stray mark is an expression of its own.
func (r *reader) expression() []string {
	if r.depth == maxDepth {
		r.next()
		return []string{unknown}
	}
	r.depth++
	defer func() { r.depth-- }()
	values := r.term()
	for {
		switch {
		case r.take("/"):
			values = combine(values, r.term(), join)
		case r.take("+"):
			values = combine(values, r.term(), func(a, b string) string { return a + b })
		default:
			return values
		}
	}
}

func (r *reader) term() []string {
	values, name := []string{unknown}, ""
	switch t := r.next(); {
	case t == "for":
		if name = r.next(); r.take("in") {
			r.names[name] = r.expression()
		}
		return nil
	case t == "def":
		r.next()
		return nil
	case t == "(" || t == "[":
		values = bounded(slices.Concat(r.items()...))
	case len(t) > 1 && strings.ContainsAny(t[len(t)-1:], `"'`):
		values = []string{literal(t)}
	case !word().MatchString(t) || slices.Contains([]string{"if", "in", "else", "and", "or", "not", "return", "with"}, t):
		return nil
	case r.take("=") || r.take(":="):
		r.names[t] = r.expression()
		return r.names[t]
	case r.take("+="):
		added := r.expression()
		r.names[t] = bounded(slices.Concat(r.names[t], added))
		return nil
	default:
		if name = t; r.names[t] != nil {
			values = r.names[t]
		}
	}
	return r.suffixes(name, values)
}

// suffixes applies attributes, calls and subscripts. name is the last one read, and values are those of its owner.
func (r *reader) suffixes(name string, values []string) []string {
	for owner := ""; ; {
		switch {
		case r.take("."):
			owner, name = name, r.next()
			if text, ok := map[string]string{"pardir": "..", "sep": "/", "pathsep": ";"}[name]; ok {
				values = []string{text}
			} else if name == "parent" {
				values = parents(values)
			}
		case r.take("("):
			values, name = r.call(owner, name, values, r.items()), ""
		case r.take("["):
			index := slices.Concat(r.items()...)
			if slices.Equal(index, []string{"PATH"}) && (r.take("=") || r.take("+=")) {
				r.recordPath(r.expression())
			}
			if name != "__path__" {
				values = []string{unknown}
			}
		default:
			return values
		}
	}
}

// items reads up to the closing bracket. An item such as "a if b else c" has the values of all its parts.
func (r *reader) items() [][]string {
	items := [][]string{nil}
	for len(r.tokens) > 0 && !r.take(")") && !r.take("]") {
		if last := len(items) - 1; r.take(",") {
			items = append(items, nil)
		} else {
			items[last] = bounded(append(items[last], r.expression()...))
		}
	}
	return items
}

func (r *reader) call(owner, function string, receiver []string, arguments [][]string) []string {
	r.record(function, arguments[0])
	switch function {
	case "dirname":
		return parents(arguments[0])
	case "abspath", "realpath", "normpath", "fspath", "str", "list", "sorted", "reversed":
		return arguments[0]
	case "filter":
		return arguments[len(arguments)-1]
	case "resolve", "absolute", "as_posix":
		return receiver
	case "append", "extend":
		r.names[owner] = bounded(slices.Concat(r.names[owner], arguments[0]))
	case "joinpath":
		return joinAll(append([][]string{receiver}, arguments...))
	case "glob", "iglob":
		if owner != "glob" && owner != "" || len(folders(receiver)) > 0 {
			return combine(receiver, arguments[0], join)
		}
		return arguments[0]
	case "join", "Path":
		if slices.Equal(receiver, []string{";"}) {
			return arguments[0]
		}
		return joinAll(arguments)
	}
	return []string{unknown}
}

func literal(token string) string {
	quote := strings.IndexAny(token, `"'`)
	text := strings.ReplaceAll(strings.Trim(token[quote:], `"'`), `\`, "/")
	if strings.ContainsAny(token[:quote], "fF") && strings.Contains(text, "{") {
		return unknown
	}
	return text
}

func join(a, b string) string {
	if path.IsAbs(b) {
		return b
	}
	return a + "/" + b
}

func joinAll(parts [][]string) []string {
	values := parts[0]
	for _, part := range parts[1:] {
		if len(part) > 0 {
			values = combine(values, part, join)
		}
	}
	return values
}

func parents(values []string) []string {
	return combine(values, []string{""}, func(value, _ string) string {
		if !path.IsAbs(value) {
			return unknown
		}
		return path.Dir(path.Clean(value))
	})
}

func combine(left, right []string, with func(a, b string) string) (values []string) {
	if len(left)*len(right) > maxValues {
		return []string{unknown}
	}
	for _, a := range left {
		for _, b := range right {
			values = append(values, with(a, b))
		}
	}
	return bounded(values)
}

func bounded(values []string) []string {
	if len(values) > maxValues || slices.ContainsFunc(values, func(value string) bool { return len(value) > maxLength }) {
		return []string{unknown}
	}
	return values
}
