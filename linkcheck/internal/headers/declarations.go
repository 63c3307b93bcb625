package headers

import (
	"slices"
	"strings"
)

// Declaration is a function or variable that seems to need a definition in a library.
type Declaration struct {
	Place
	// Name is qualified as a demangler would, and bare for C linkage. Base is its last part.
	Name, Base string
	// Signature tells overloads apart.
	Signature string
	// Defined is set if the header has the body too, apart from any earlier declaration.
	Defined bool

	// probe is code that defines it or takes its address, in which %[1]s stands for an attribute and %[2]d for a number.
	probe     string
	byAddress bool
}

var notDeclared = []string{"typedef", "using", "template", "friend", "static_assert", "_Static_assert", "{}", "namespace"}

// declare takes a statement outside any function. hasBody is set if a brace follows it.
func (r *declarationReader) declare(statement []token, hasBody bool) {
	tokens := withoutAttributes(statement)
	inClass := len(r.scopes) > 0 && r.scopes[len(r.scopes)-1].opening == ""
	if len(tokens) < 2 || indexOf(tokens, notDeclared...) >= 0 || hasBody && inClass || slices.ContainsFunc(r.scopes, func(s scope) bool { return s.private }) {
		return
	}
	start, end, isFunction := declarator(tokens)
	if start < 0 {
		return
	}
	head, tail := tokens[:start], tokens[end:]
	local := indexOf(head, "inline", "__inline", "__inline__", "constexpr", "consteval") >= 0 || !inClass && indexOf(head, "static") >= 0
	if isFunction {
		tail = tail[closing(tail, indexOf(tail, "("), ")"):]
	}
	if !hasBody && (local || indexOf(tail, "=") >= 0 || !isFunction && indexOf(head, "extern", "static") < 0) {
		return
	}
	d := &Declaration{Place: tokens[start].at, Base: spell(tokens[start:end], ""), Signature: spell(tokens[end:], " "), Defined: hasBody}
	for start > 1 && is(tokens[start-1], "::") && tokens[start-2].IsIdentifier {
		start -= 2
	}
	d.Name = spell(tokens[start:end], "")
	qualified := strings.Join(append(r.names(func(scope) bool { return true }), d.Name), "::")
	if !r.hasCLinkage(tokens, inClass) {
		d.Name = qualified
	}
	switch d.byAddress = !r.CXX || !isFunction; {
	case !r.CXX:
		d.probe = "#undef " + d.Base + "\n%[1]s const volatile void *linkgraph%[2]d(void) { return (const volatile void *)&" + d.Base + "; }"
	case !isFunction:
		d.probe = "%[1]s const volatile void *linkgraph%[2]d() { return (const volatile void *)&::" + qualified + "; }"
	default:
		d.probe = r.definition(tokens[:start], tokens[start:end], tokens[end:])
	}
	r.Declarations = append(r.Declarations, d)
}

func (r *declarationReader) names(wanted func(scope) bool) (names []string) {
	for _, s := range r.scopes {
		if s.name != "" && wanted(s) {
			names = append(names, s.name)
		}
	}
	return names
}

func (r *declarationReader) hasCLinkage(tokens []token, inClass bool) bool {
	linkage := tokens[1].Text
	for _, s := range slices.Backward(r.scopes) {
		if !strings.HasPrefix(linkage, `"`) {
			linkage = strings.TrimPrefix(s.opening, "extern ")
		}
	}
	return !r.CXX || !inClass && linkage == `"C"`
}

var typeWords = strings.Fields(`void char short int long float double signed unsigned const volatile bool _Bool auto extern static
	decltype typeof __typeof __typeof__ _Atomic noexcept throw explicit sizeof`)

// declarator finds the name that a statement declares, as a range of its tokens. start is -1 if there is none.
func declarator(tokens []token) (start, end int, isFunction bool) {
	if at := indexOf(tokens, "operator"); at >= 0 && at+2 < len(tokens) {
		if open := indexOf(tokens[at+2:], "("); open >= 0 {
			return at, at + 2 + open, true
		}
	}
	name, angles := -1, 0
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		angles = max(angles+nesting(t, "<", ">")+2*nesting(t, "", ">>"), 0)
		switch {
		case angles > 0:
		case t.IsIdentifier && !is(t, typeWords...):
			name = i
		case is(t, "(") && i > 0 && is(tokens[i-1], "decltype", "typeof", "__typeof", "__typeof__", "_Atomic", "explicit"):
			i = closing(tokens, i, ")")
		case is(t, "(") && i+3 < len(tokens) && tokens[i+1].IsIdentifier && is(tokens[i+2], ")") && is(tokens[i+3], "("):
			return i + 1, i + 2, true // int (name)(void), which keeps a macro from expanding
		case is(t, "(") && name == i-1 && name >= 0 && (i+1 == len(tokens) || !is(tokens[i+1], "*", "&", "^")):
			if name > 0 && is(tokens[name-1], "~") {
				return name - 1, i, true
			}
			return name, i, true
		case is(t, "[", ",", ")", "=", ":"):
			return name, name + 1, false
		}
	}
	return name, name + 1, false
}

// definition spells a body for a declared function, so that the compiler names its symbol, or refuses if it has one.
func (r *declarationReader) definition(head, name, rest []token) string {
	result := slices.DeleteFunc(slices.Clone(head), func(t token) bool {
		return is(t, "extern", "static", "virtual", "explicit", "(") || strings.HasPrefix(t.Text, `"`)
	})
	rest = slices.DeleteFunc(withoutDefaults(rest[indexOf(rest, "("):]), func(t token) bool { return is(t, "override", "final") })
	classes := r.names(func(s scope) bool { return s.opening == "" })
	text := strings.Join(append(classes, spell(name, " ")), "::") + spell(rest, " ")
	// After the name, a type is looked up in the class.
	if len(result) > 0 && indexOf(rest, "->") < 0 {
		text += " -> " + spell(result, " ")
	}
	if len(result) > 0 {
		text = "auto " + text
	}
	text = "%[1]s " + strings.ReplaceAll(text, "%", "%%") + " { __builtin_trap(); } // %[2]d"
	closers := ""
	for _, s := range slices.Backward(r.scopes) {
		if s.opening != "" {
			text, closers = s.opening+" { "+text, closers+"}"
		}
	}
	return text + "\n" + closers
}

// withoutDefaults takes a parameter list and what follows it.
func withoutDefaults(tokens []token) (kept []token) {
	depth, angles, inDefault := 0, 0, false
	for _, t := range tokens {
		depth += nesting(t, "(", ")")
		angles = max(angles+nesting(t, "<", ">")+2*nesting(t, "", ">>"), 0)
		if depth == 0 || depth == 1 && angles == 0 && is(t, ",") {
			inDefault = false
		} else if depth == 1 && is(t, "=") {
			inDefault = true
		}
		if !inDefault {
			kept = append(kept, t)
		}
	}
	return kept
}
