package sourcescan

import (
	"slices"
	"strings"
)

// Bounds on the expansion of one piece of code. Past them, names stay as they are.
const (
	maxExpansionDepth = 64
	// maxExpanded comes on top of maxGrowth times the piece's own size.
	maxExpanded = 1 << 17
	maxGrowth   = 16
)

// expander replaces macros as the preprocessor does, but for a call whose arguments a directive interrupts.
type expander struct {
	// definition returns what a name stands for, or nil.
	definition func(name string) *macro
	active     []string
	// room is how many more tokens may be produced.
	room int
}

func (e *expander) expand(tokens []token) []token {
	out := make([]token, 0, len(tokens))
	for len(tokens) > 0 {
		t, rest := tokens[0], tokens[1:]
		m := e.macroFor(t)
		var args [][]token
		if m != nil && m.takesArgs {
			if args, rest = callArguments(rest); args == nil {
				m, rest = nil, tokens[1:]
			}
		}
		if tokens = rest; m == nil {
			out = append(out, t)
			continue
		}
		body := e.substitute(m, args, t)
		e.room -= 1 + len(body)
		e.active = append(e.active, m.name)
		body = e.expand(body)
		e.active = e.active[:len(e.active)-1]
		// The last name may be that of a macro whose arguments follow.
		if last := len(body) - 1; last >= 0 && len(tokens) > 0 && tokens[0].text == "(" && body[last].text != m.name {
			if next := e.macroFor(body[last]); next != nil && next.takesArgs {
				end := skipGroup(tokens, 0)
				e.room -= end
				body, tokens = append(body[:last:last], e.expand(slices.Concat(body[last:], tokens[:end]))...), tokens[end:]
			}
		}
		out = append(out, body...)
	}
	return out
}

func (e *expander) macroFor(t token) *macro {
	if t.kind != identifier || len(e.active) == maxExpansionDepth || e.room < 0 || slices.Contains(e.active, t.text) {
		return nil
	}
	return e.definition(t.text)
}

// callArguments returns nil unless the tokens start with a whole list of arguments.
func callArguments(tokens []token) (args [][]token, rest []token) {
	if len(tokens) == 0 || tokens[0].text != "(" {
		return nil, tokens
	}
	depth, start := 0, 1
	for i, t := range tokens {
		switch {
		case t.text == "(":
			depth++
		case t.text == ")" && depth == 1:
			return append(args, tokens[start:i]), tokens[i+1:]
		case t.text == ")":
			depth--
		case t.text == "," && depth == 1:
			args, start = append(args, tokens[start:i]), i+1
		}
	}
	return nil, tokens
}

// bind gives each parameter of a macro its argument.
func bind(m *macro, args [][]token) map[string][]token {
	parameters, _ := callArguments(m.parameters)
	bound := map[string][]token{}
	for i, parameter := range parameters {
		if len(parameter) == 0 {
			continue
		}
		name, given := parameter[0].text, args[min(i, len(args)):min(i+1, len(args))]
		if holds(parameter, ".") {
			given = args[min(i, len(args)):]
		}
		if name == "." {
			name = "__VA_ARGS__"
		}
		bound[name] = nil
		for j, arg := range given {
			if j > 0 {
				bound[name] = append(bound[name], token{text: ","})
			}
			bound[name] = append(bound[name], arg...)
		}
	}
	return bound
}

// substitute returns a macro's body for one use, on the line of that.
func (e *expander) substitute(m *macro, args [][]token, use token) []token {
	bound := bind(m, args)
	var out []token
	// pastable is false after an empty argument, which leaves ## nothing to join.
	pastable := false
	for i, t := range m.body {
		if t.text == "##" || t.text == "#" || len(out) > e.room {
			continue
		}
		previous := m.body[max(i, 1)-1].text
		t.line = use.line
		part, isParameter := bound[t.text]
		switch {
		case !isParameter:
			part = []token{t}
		case previous == "#":
			part = []token{{text: `""`, kind: literal, line: use.line}}
		case previous != "##" && (i+1 == len(m.body) || m.body[i+1].text != "##"):
			e.active = append(e.active, "") // only counts towards the depth
			part = e.expand(part)
			e.active = e.active[:len(e.active)-1]
		}
		if last := len(out) - 1; previous == "##" && pastable {
			if len(part) > 0 && out[last].kind != punctuation && len(out[last].text) < maxStatement {
				out[last].text, part = out[last].text+part[0].text, part[1:]
			}
		} else {
			pastable = len(part) > 0
		}
		out = append(out, part...)
	}
	if len(out) > 0 && !strings.HasPrefix(out[0].text, "::") {
		out[0].spaced = true
	}
	return out
}
