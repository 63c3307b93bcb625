package sourcescan

import (
	"slices"
	"strings"
)

// LooksDefinedIn guesses whether a file defines the function or variable with these name parts, such
// as ns, Class, method. A last part "*" stands for any member. Every #if branch counts but #if 0.
func (s *Scanner) LooksDefinedIn(file string, qualified []string) (line int, ok bool) {
	f := s.load(file)
	if f == nil || len(qualified) == 0 {
		return 0, false
	}
	wanted := make([]string, len(qualified))
	for i, part := range qualified {
		wanted[i] = bareName(part)
	}
	f.outlineOnce.Do(func() {
		f.outline, f.byName = outlineOf(f), map[string][]definition{}
		for _, d := range f.outline.definitions {
			f.byName[d.name[len(d.name)-1]] = append(f.byName[d.name[len(d.name)-1]], d)
		}
	})
	o, candidates := f.outline, f.byName[wanted[len(wanted)-1]]
	if wanted[len(wanted)-1] == "*" {
		candidates = o.definitions
	}
	for _, d := range candidates {
		if o.matches(d.name, wanted) {
			return d.line, true
		}
	}
	return 0, false
}

// bareName drops what a demangler adds to a name: template arguments and ABI tags.
func bareName(part string) string {
	if at := strings.IndexAny(part, "<["); at > 0 && !strings.HasPrefix(part, "operator") {
		return part[:at]
	}
	return strings.ReplaceAll(part, " ", "")
}

// The work on a statement, and on a nest of scopes, grows with the square of its size.
const (
	maxStatement = 2000
	maxScopes    = 100
)

type definition struct {
	name []string
	line int
}

// outline lists a file's definitions. It reads statements outside function bodies, and skips the rest.
type outline struct {
	position
	definitions []definition
	// implied are the namespaces that a qualified name may leave out.
	implied []string
	// opensByMacro is set when a macro such as QT_BEGIN_NAMESPACE hides namespaces.
	opensByMacro bool
}

// position is where the reader is. An #else returns to that of its #if, as both may open one brace.
type position struct {
	scopes    []scope
	statement []token
	skipping  int // how many braces of a body or an initialiser are open
	parens    int
}

type scope struct {
	name           []string
	class, externC bool
}

func outlineOf(f *file) *outline {
	o := &outline{}
	var starts []position
	disabled := 0 // the depth of the #if 0 being skipped
	for _, p := range f.pieces {
		switch {
		case p.nesting() > 0:
			o.scopes, o.statement = slices.Clip(o.scopes), slices.Clip(o.statement)
			starts = append(starts, o.position)
			if disabled == 0 && len(p.tokens) == 1 && p.tokens[0].text == "0" {
				disabled = len(starts)
			}
		case len(starts) > 0 && (p.nesting() < 0 || p.isAlternative()):
			if disabled == len(starts) {
				disabled = 0
			}
			if p.isAlternative() {
				o.position = starts[len(starts)-1]
			} else {
				starts = starts[:len(starts)-1]
			}
		case p.directive == "" && disabled == 0:
			for _, t := range p.tokens {
				o.read(t)
			}
		}
	}
	return o
}

func (o *outline) read(t token) {
	switch {
	case t.text == "{" && (o.skipping > 0 || o.parens > 0 || len(o.scopes) == maxScopes):
		o.skipping++
	case t.text == "}" && o.skipping > 0:
		o.skipping--
	case o.skipping > 0:
	case t.text == "{":
		o.open(simplify(o.statement))
		o.statement = nil
	case t.text == "}":
		o.scopes, o.statement = slices.Clip(o.scopes[:max(len(o.scopes)-1, 0)]), nil
	case t.text == ";":
		o.finish(simplify(o.statement))
		o.statement, o.parens = nil, 0
	case t.text == ":" && len(o.statement) > 0 && holds(o.statement[len(o.statement)-1:], "public", "protected", "private"):
		o.statement = nil
	case strings.Contains(t.text, "NAMESPACE") && strings.Contains(t.text, "BEGIN") && t.kind == identifier:
		o.opensByMacro = true
	default:
		if len(o.statement) < maxStatement {
			o.statement = append(o.statement, t)
		}
		switch t.text {
		case "(":
			o.parens++
		case ")":
			o.parens = max(o.parens-1, 0)
		}
	}
}

// scopeOf recognises the statement before the brace of a namespace, an extern "C" or a class.
func scopeOf(words []token) (scope, bool) {
	if at := indexOf(words, "namespace"); at >= 0 {
		var name []string
		for _, t := range words[at+1:] {
			if t.kind == identifier {
				name = append(name, strings.Split(t.text, "::")...)
			}
		}
		return scope{name: name}, true
	}
	if last := len(words) - 1; last > 0 && words[last-1].text == "extern" && words[last].kind == literal {
		return scope{externC: words[last].text == `"C"`}, true
	}
	name, ok := className(words)
	return scope{name: name, class: true}, ok
}

// open handles the statement before a brace.
func (o *outline) open(words []token) {
	if opened, ok := scopeOf(words); ok {
		o.scopes = append(o.scopes, opened)
		return
	}
	o.skipping = 1
	// A leading comma continues a constructor's initialisers.
	if len(words) == 0 || words[0].text == "," || holds(words, "enum") && !holds(words, "(", "=") {
		return
	}
	if names := functionNames(words); len(names) > 0 {
		o.record(words, names)
	} else {
		o.recordVariables(words, true)
	}
}

// finish handles the statement before a semicolon.
func (o *outline) finish(words []token) {
	switch last := len(words) - 1; {
	case last < 0:
	case last >= 2 && words[last-2].text == "using" && words[last-1].text == "namespace":
		o.implied = append(o.implied, strings.Split(words[last].text, "::")...)
	case last >= 1 && words[0].text == "using":
		parts := strings.Split(words[1].text, "::")
		o.implied = append(o.implied, parts[:len(parts)-1]...)
	case words[last].text == "default":
		o.record(words, functionNames(words))
	default:
		o.recordVariables(words, holds(words, "="))
	}
}

func (p *position) inClass() bool { return len(p.scopes) > 0 && p.scopes[len(p.scopes)-1].class }

func (o *outline) recordVariables(words []token, initialised bool) {
	declares := holds(words, "typedef", "using", "friend", "namespace") || holds(words, "extern") && !initialised
	if !declares && (!o.inClass() || holds(words, "inline", "constexpr")) {
		o.record(words, variableNames(words))
	}
}

func (o *outline) record(words, names []token) {
	var outer []string
	externC := holds(words, `"C"`)
	for _, s := range o.scopes {
		if !s.class || !holds(words, "friend") {
			outer, externC = append(outer, s.name...), externC || s.externC
		}
	}
	for _, t := range names {
		parts := strings.Split(t.text, "::")
		if externC && len(parts) == 1 && !o.inClass() {
			o.definitions = append(o.definitions, definition{parts, int(t.line)})
		}
		// A name may repeat the namespace that it is written in.
		prefix := outer
		if at := slices.Index(outer, parts[0]); at >= 0 && len(parts) > 2 {
			prefix = outer[:at]
		}
		o.definitions = append(o.definitions, definition{slices.Concat(prefix, parts), int(t.line)})
	}
}

// matches compares from the end, letting wanted have namespaces that the file need not spell.
func (o *outline) matches(name, wanted []string) bool {
	n, w := len(name)-1, len(wanted)-1
	if wanted[w] == "*" {
		if n == 0 || w == 0 || name[n-1] != wanted[w-1] {
			return false
		}
	} else if name[n] != wanted[w] {
		return false
	}
	outer := name[:n]
	for _, part := range slices.Backward(wanted[:w]) {
		switch {
		case len(outer) > 0 && outer[len(outer)-1] == part:
			outer = outer[:len(outer)-1]
		case !o.opensByMacro && (n == 0 || !slices.Contains(o.implied, part)):
			return false
		}
	}
	return len(outer) == 0
}
