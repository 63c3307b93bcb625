package sourcescan

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/ternary"
)

// The attributes that let a symbol cross a DLL's edge. A token with doubtful before one stands for a macro that may have it.
const (
	exportMark = "dllexport"
	importMark = "dllimport"
	doubtful   = "?"
)

// foreignMark matches the names that other libraries, whose headers are not read, give their macros for these.
var foreignMark = memo.Regexp(`^(Py[A-Z]\w+_(FUNC|DATA)|[A-Z0-9_]*(EXPORT|IMPORT|DLL|_API|EXTERN|PUBLIC|VISIB|DECLSPEC)[A-Z0-9_]*)$`)

// Declaration is a function or variable, or a class, whose name then ends with itself as a constructor's does.
type Declaration struct {
	File string
	Line int
	// Export and Import say whether it, or its class, is marked.
	Export, Import, Defined ternary.Truth

	name []string
	// hiddenScope is set if the file may have put it in a namespace that is not in its name.
	hiddenScope bool
}

type marks struct{ export, imported truth }

// reader finds declarations and their marks among expanded tokens.
type reader struct {
	*Reading
	macros macros
	// possible holds the definitions of each macro that has no certain one, and guessed what stands for them.
	possible map[string][]*macro
	guessed  map[string]*macro
	file     string
	reach    truth

	place
	// starts has the place at each open #if.
	starts      []place
	hiddenScope bool
}

type place struct {
	position
	// classMarks has an entry for each scope.
	classMarks []marks
	marks      marks
	// unsure is set once the statement has a token that is only perhaps compiled.
	unsure bool
	// initialising is set after the = of a variable, or the colon of a constructor.
	initialising bool
}

func (r *reader) turn(p *piece) {
	switch last := len(r.starts) - 1; {
	case p.nesting() > 0:
		r.scopes, r.statement, r.classMarks = slices.Clip(r.scopes), slices.Clip(r.statement), slices.Clip(r.classMarks)
		r.starts = append(r.starts, r.place)
	case last < 0:
	case p.nesting() < 0:
		r.starts = r.starts[:last]
	case r.reach == maybe && (r.skipping != r.starts[last].skipping || len(r.scopes) != len(r.starts[last].scopes) || r.parens != r.starts[last].parens):
		// Each of two possible branches may open the same brace.
		r.place = r.starts[last]
	}
}

func (r *reader) read(t token) {
	if t.kind == identifier && (r.skipping > 0 || r.initialising) {
		r.uses[t.text] = max(r.uses[t.text], r.reach)
	}
	switch {
	case t.text == "{" && (r.skipping > 0 || r.parens > 0 || len(r.scopes) == maxScopes):
		r.skipping++
	case t.text == "}" && r.skipping > 0:
		r.skipping--
	case r.skipping > 0:
	case t.text == "{":
		r.open(simplify(r.statement))
		r.endStatement()
	case t.text == "}":
		depth := max(len(r.scopes)-1, 0)
		r.scopes, r.classMarks = slices.Clip(r.scopes[:depth]), slices.Clip(r.classMarks[:depth])
		r.endStatement()
	case t.text == ";":
		r.finish(simplify(r.statement))
		r.endStatement()
	case t.text == ":" && len(r.statement) > 0 && holds(r.statement[len(r.statement)-1:], "public", "protected", "private", "signals", "slots"):
		r.endStatement()
	case r.takeMark(t):
	default:
		r.add(t)
	}
}

func (r *reader) endStatement() {
	r.statement, r.parens, r.marks, r.unsure, r.initialising = nil, 0, marks{}, false, false
}

func (r *reader) add(t token) {
	switch t.text {
	case "(":
		r.parens++
	case ")":
		r.parens = max(r.parens-1, 0)
	case "=":
		r.initialising = true
	case ":":
		r.initialising = r.initialising || holds(r.statement, ")")
	}
	r.hiddenScope = r.hiddenScope || t.kind == identifier && strings.Contains(t.text, "NAMESPACE")
	if len(r.statement) < maxStatement {
		r.statement, r.unsure = append(r.statement, t), r.unsure || r.reach == maybe
	}
}

// takeMark reports whether a token is nothing but a mark.
func (r *reader) takeMark(t token) bool {
	name, isDoubtful := strings.CutPrefix(t.text, doubtful)
	note := func(mark *truth) {
		if *mark != maybe { // a guessed macro's doubt comes first, and covers the marks in its body
			*mark = max(*mark, min(r.reach, max(maybe, ternary.Of(!isDoubtful))))
		}
	}
	switch {
	case strings.Trim(name, "_") == exportMark:
		note(&r.marks.export)
	case strings.Trim(name, "_") == importMark:
		note(&r.marks.imported)
	case t.kind == identifier && r.parens == 0 && !r.initialising && name[0] < 'a' && foreignMark().MatchString(name):
		r.marks = marks{max(r.marks.export, maybe), max(r.marks.imported, maybe)}
		return false
	default:
		return false
	}
	return true
}

func (r *reader) open(words []token) {
	if opened, ok := scopeOf(words); ok {
		r.scopes, r.classMarks = append(r.scopes, opened), append(r.classMarks, r.marks)
		if opened.class && len(opened.name) > 0 {
			r.declare([]token{{text: opened.name[len(opened.name)-1], line: words[0].line}}, false)
		}
		return
	}
	r.skipping = 1
	if len(words) == 0 || words[0].text == "," || holds(words, "enum") && !holds(words, "(", "=") {
		return
	}
	r.declare(declaredNames(words), true)
}

func (r *reader) finish(words []token) {
	if holds(words, "using") && holds(words, "namespace") {
		r.hiddenScope = true
	}
	if len(words) == 0 || holds(words, "typedef", "using", "namespace") {
		return
	}
	if opened, ok := scopeOf(words); ok && opened.class && len(opened.name) > 0 && (holds(words, "template") || r.marks != marks{} && len(words) == 2) {
		r.markClass(opened.name)
		return
	}
	isVariable := len(functionNames(words)) == 0
	r.declare(declaredNames(words), holds(words, "default") || isVariable && !r.inClass() && (!holds(words, "extern") || holds(words, "=")))
}

// markClass takes the marks of an explicit instantiation or a forward declaration, which reach the class's members.
func (r *reader) markClass(name []string) {
	class := name[len(name)-1]
	for _, declarations := range r.declarations {
		for i := range declarations {
			if d := &declarations[i]; r.marks != (marks{}) && len(d.name) > 1 && d.name[len(d.name)-2] == class {
				d.Export, d.Import = max(d.Export, r.marks.export), max(d.Import, r.marks.imported)
			}
		}
	}
}

func declaredNames(words []token) []token {
	if names := functionNames(words); len(names) > 0 {
		return names
	}
	return variableNames(words)
}

func (r *reader) declare(names []token, defined bool) {
	given := r.marks
	var outer []string
	isFriend, externC := holds(r.statement, "friend"), holds(r.statement, `"C"`)
	for _, s := range r.scopes {
		if !s.class || !isFriend {
			outer, externC = append(outer, s.name...), externC || s.externC
		}
	}
	if r.inClass() && !isFriend {
		class := r.classMarks[len(r.classMarks)-1]
		given, externC = marks{max(given.export, class.export), max(given.imported, class.imported)}, false
	}
	for _, t := range names {
		d := Declaration{File: r.file, Line: int(t.line), Export: given.export, Import: given.imported, hiddenScope: r.hiddenScope}
		if defined {
			d.Defined = max(maybe, ternary.Of(!r.unsure))
		}
		parts := strings.Split(t.text, "::")
		last := parts[len(parts)-1]
		if d.name = slices.Concat(outer, parts); externC && len(parts) == 1 {
			d.name = parts
		} else if at := slices.Index(outer, parts[0]); at >= 0 && len(parts) > 2 {
			d.name = slices.Concat(outer[:at], parts)
		}
		r.declarations[last] = append(r.declarations[last], d)
	}
}

func (r *reader) exportsAny() (exports truth) {
	if strings.Contains(strings.ToLower(r.directives), "export:") {
		exports = maybe
	}
	for _, declarations := range r.declarations {
		for _, d := range declarations {
			if d.Defined != no {
				sum, _ := r.Declared(d.name)
				exports = max(exports, min(sum.Export, d.Defined))
			}
		}
	}
	return exports
}
