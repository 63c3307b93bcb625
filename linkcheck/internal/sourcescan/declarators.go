package sourcescan

import (
	"slices"
	"strings"
)

func indexOf(words []token, texts ...string) int {
	return slices.IndexFunc(words, func(t token) bool { return slices.Contains(texts, t.text) })
}

func holds(words []token, texts ...string) bool { return indexOf(words, texts...) >= 0 }

func before(words []token, texts ...string) []token {
	if at := indexOf(words, texts...); at >= 0 {
		return words[:at]
	}
	return words
}

var annotations = []string{"__attribute__", "__declspec", "alignas", "noexcept", "throw", "asm", "__asm__", "__launch_bounds__"}

// simplify reduces a statement to its outermost words. A qualified name becomes one word, and a
// parameter list a lone "(". Template arguments, array bounds and attributes go.
func simplify(tokens []token) []token {
	var words []token
	for i := 0; i < len(tokens); {
		t, next := tokens[i], i+1
		switch {
		case slices.Contains(annotations, t.text):
			if next < len(tokens) && tokens[next].text == "(" {
				next = skipGroup(tokens, next)
			}
		case t.text == "[":
			next += len(before(tokens[next:], "]"))
		case t.text == "]":
		case t.text == "<" && !holds(words, "="):
			next = skipAngles(tokens, i)
		case t.text == "(":
			next = skipGroup(tokens, i)
			words = append(words, simplifyGroup(tokens[i:next], tokens[next:])...)
			// The parameters after (*name) belong to its type.
			if words[len(words)-1].kind == identifier && tokens[next].text == "(" {
				next = skipGroup(tokens, next)
			}
		case t.text == "operator":
			next = min(i+2, len(tokens))
			next += len(before(tokens[next:], "("))
			for _, part := range tokens[i+1 : next] {
				t.text += part.text
			}
			words = appendWord(words, t)
		default:
			words = appendWord(words, t)
		}
		i = next
	}
	return words
}

// simplifyGroup tells a parameter list from the (*name) of a pointer and from a constructor's arguments.
func simplifyGroup(group, after []token) []token {
	last := len(group) - 1
	switch {
	case last > 2 && group[1].text == "*" && group[last-1].kind == identifier && len(after) > 0 && holds(after[:1], "(", "["):
		return []token{group[1], group[last-1]}
	case last > 1 && len(after) == 0 && (group[1].kind == number || group[1].kind == literal):
		return []token{{text: "="}}
	}
	return group[:1]
}

func appendWord(words []token, t token) []token {
	if last := len(words) - 1; last >= 0 {
		previous := words[last]
		continues := strings.HasSuffix(previous.text, "::") || strings.HasSuffix(previous.text, "~")
		if continues && (t.kind == identifier || t.text == "~") || t.text == "::" && previous.kind == identifier && !t.spaced {
			words[last] = token{text: strings.TrimPrefix(previous.text+t.text, "::"), line: t.line, kind: identifier}
			return words
		}
	}
	return append(words, t)
}

func skipAngles(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(":
			i = skipGroup(tokens, i) - 1
		case "<":
			depth++
		case ">", ">>":
			if depth -= len(tokens[i].text); depth <= 0 {
				return i + 1
			}
		}
	}
	return open + 1
}

// className recognises the head of a class, as against a function or variable of a struct type.
func className(words []token) ([]string, bool) {
	at := indexOf(words, "class", "struct", "union")
	if at < 0 || holds(words, "enum", "=") {
		return nil, false
	}
	head := before(words[at+1:], ":")
	if len(head) > 1 && head[len(head)-1].text == "final" {
		head = head[:len(head)-1]
	}
	if len(head) == 0 {
		return nil, true
	}
	name := head[len(head)-1]
	return strings.Split(name.text, "::"), name.kind == identifier && name.text != "const" && name.text != "override"
}

// functionNames returns every name before a parameter list, since macros look just like the real one.
func functionNames(words []token) []token {
	var names []token
	words = before(words, "=", ":", "->")
	for i := 1; i < len(words); i++ {
		if words[i].text == "(" && words[i-1].kind == identifier {
			names = append(names, words[i-1])
		}
	}
	return names
}

// variableNames returns the names that a statement declares as objects.
func variableNames(words []token) []token {
	var names []token
	for typed := false; len(words) > 0; typed = true {
		declarator := before(words, ",")
		words = words[min(len(declarator)+1, len(words)):]
		declarator = before(declarator, "=")
		last := len(declarator) - 1
		switch {
		case last < 0 || declarator[last].kind != identifier:
		case last == 0 && !typed:
		case last > 0 && holds(declarator[last-1:last], "(", "class", "struct", "union", "enum"):
		default:
			names = append(names, declarator[last])
		}
	}
	return names
}
