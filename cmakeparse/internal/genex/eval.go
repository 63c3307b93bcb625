package genex

import (
	"slices"
	"strings"

	"linkgraph/graph/build"
)

// Compiler identifies the compiler of one language.
type Compiler struct{ ID, Version string }

// Context is what expressions may ask about.
type Context struct {
	Config, Platform string
	Compilers        map[string]Compiler
	LinkLanguage     string
	// Property returns a property of the named target, or of the consumer if the name is empty.
	Property     func(target, name string) string
	TargetExists func(name string) bool
}

// Item is one link item that an expression gave.
type Item struct {
	Text     string
	LinkOnly bool
	Objects  bool // it came from $<TARGET_OBJECTS:Text>
}

// Result is the value of a link item.
type Result struct {
	Items []Item
	// Guessed is set when an expression was unknown; its condition was taken as true.
	Guessed bool
	// AsksConsumer is set when the value depends on the target that links it.
	AsksConsumer bool
}

// Marks travel inside the evaluated text, so that they survive any enclosing expression.
const (
	linkOnlyMark = "\x01"
	objectsMark  = "\x02"
)

var dropMarks = strings.NewReplacer(linkOnlyMark, "", objectsMark, "")

// A property can name itself, or name others many times over.
const maxEvaluations = 1000

// maxProduced bounds the bytes that all expressions of one item give, as each $<JOIN> can multiply them.
const maxProduced = 16 << 20

type evaluator struct {
	*Context
	result      Result
	evaluations int
	produced    int
}

// Evaluate returns the link items that text stands for.
func Evaluate(text string, context *Context) Result {
	e := &evaluator{Context: context}
	for piece := range strings.SplitSeq(e.text(text), ";") {
		item := Item{
			Text:     strings.TrimSpace(dropMarks.Replace(piece)),
			LinkOnly: strings.Contains(piece, linkOnlyMark), Objects: strings.Contains(piece, objectsMark),
		}
		if item.Text != "" && !strings.Contains(piece, unknown) {
			e.result.Items = append(e.result.Items, item)
		}
	}
	return e.result
}

func (e *evaluator) text(text string) string {
	if !strings.Contains(text, "$<") {
		return text
	}
	if e.evaluations++; e.evaluations > maxEvaluations {
		return e.guess("")
	}
	doc, err := parse(text)
	if err != nil {
		return e.guess("")
	}
	var out strings.Builder
	for _, part := range doc.Parts {
		out.WriteString(part.Text + e.call(part.Call))
	}
	return out.String()
}

func (e *evaluator) guess(value string) string {
	e.result.Guessed = true
	return value
}

const unknown = "\x00"

func (e *evaluator) call(x *expression) string {
	if x == nil {
		return ""
	}
	var name string
	for _, part := range x.Name {
		name += part.Text + e.call(part.Call)
	}
	if name == "0" || name == "INSTALL_INTERFACE" || name == "COMPILE_ONLY" || name == "DEVICE_LINK" {
		return ""
	}
	args := []string{""}
	for _, part := range x.Args {
		if part.Separator {
			args = append(args, "")
		}
		args[len(args)-1] += part.Text + e.call(part.Call)
	}
	if name == "JOIN" && strings.Count(args[0], ";")*len(strings.Join(args[1:], ",")) > maxProduced {
		return e.guess(unknown)
	}
	for _, family := range []func(string, []string, bool) (string, bool){e.wrapper, e.query, logic, textual} {
		if value, ok := family(name, args, x.HasArgs); ok {
			if e.produced += len(value); e.produced > maxProduced {
				break
			}
			return value
		}
	}
	return e.guess(unknown)
}

func (e *evaluator) wrapper(name string, args []string, _ bool) (string, bool) {
	whole := strings.Join(args, ",")
	switch name {
	case "1", unknown, "BUILD_INTERFACE", "BUILD_LOCAL_INTERFACE", "HOST_LINK", "TARGET_NAME":
		return whole, true
	case "TARGET_FILE", "TARGET_LINKER_FILE", "TARGET_SONAME_FILE":
		// A path brings none of its target's dependencies along.
		file := e.Property(whole, "LOCATION")
		return file, file != ""
	case "LINK_ONLY":
		return mark(linkOnlyMark, whole), true
	case "TARGET_OBJECTS":
		return mark(objectsMark, whole), true
	case "LINK_LIBRARY", "LINK_GROUP":
		return strings.Join(args[1:], ";"), true
	case "GENEX_EVAL":
		return e.text(whole), true
	case "TARGET_GENEX_EVAL":
		return e.text(strings.Join(args[1:], ",")), true
	}
	return "", false
}

func mark(mark, list string) string { return mark + strings.ReplaceAll(list, ";", ";"+mark) }

func (e *evaluator) query(name string, args []string, hasArgs bool) (string, bool) {
	valueOrMatch := func(value string, same func(a, b string) bool) (string, bool) {
		if !hasArgs {
			return value, true
		}
		return truth(slices.ContainsFunc(args, func(arg string) bool { return same(arg, value) })), true
	}
	equal := func(a, b string) bool { return a == b }
	if language, ok := strings.CutSuffix(name, "_COMPILER_ID"); ok {
		return valueOrMatch(e.Compilers[language].ID, equal)
	}
	if language, ok := strings.CutSuffix(name, "_COMPILER_VERSION"); ok {
		return valueOrMatch(e.Compilers[language].Version, func(a, b string) bool { return build.CompareVersions(a, b) == 0 })
	}
	switch name {
	case "CONFIG", "CONFIGURATION":
		return valueOrMatch(e.Config, strings.EqualFold)
	case "PLATFORM_ID":
		return valueOrMatch(e.Platform, equal)
	case "LINK_LANGUAGE":
		e.result.AsksConsumer = true
		return valueOrMatch(e.LinkLanguage, equal)
	case "LINK_LANG_AND_ID":
		e.result.AsksConsumer = true
		return truth(args[0] == e.LinkLanguage && slices.Contains(args[1:], e.Compilers[args[0]].ID)), true
	case "TARGET_EXISTS":
		return truth(e.TargetExists(args[0])), true
	case "TARGET_NAME_IF_EXISTS":
		if e.TargetExists(args[0]) {
			return args[0], true
		}
		return "", true
	case "TARGET_PROPERTY":
		if len(args) == 1 {
			e.result.AsksConsumer = true
			args = []string{"", args[0]}
		}
		return e.text(e.Property(args[0], args[1])), true
	}
	return "", false
}
