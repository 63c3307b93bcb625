package compiler

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// Squeeze drops the white space of a preprocessed text that separates nothing, so that the places where
// comments stood leave no trace. Assembly and directives keep their lines.
func Squeeze(text []byte, assembly bool) []byte {
	squeezed := make([]byte, 0, len(text))
	var quote, pending byte
	directive := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\n' && (assembly || directive):
			quote, pending, directive = 0, '\n', false
			continue
		case c == '\n' || quote == 0 && (c == ' ' || c == '\t' || c == '\r' || c == '\v'):
			quote, pending = 0, cmp.Or(pending, ' ')
			continue
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		case c == '#' && quote == 0:
			directive = true
		}
		if last := len(squeezed) - 1; pending == '\n' || pending != 0 && last >= 0 && !standsAlone[c] && !standsAlone[squeezed[last]] {
			squeezed = append(squeezed, pending)
		}
		end := i + 1
		if c == '\\' && quote != 0 && end < len(text) {
			end++
		}
		for end < len(text) && !interrupts[text[end]] {
			end++
		}
		squeezed, pending, i = append(squeezed, text[i:end]...), 0, end-1
	}
	return squeezed
}

// interrupts marks the characters that Squeeze cannot copy without a look.
var interrupts = [256]bool{' ': true, '\t': true, '\r': true, '\v': true, '\n': true, '"': true, '\'': true, '#': true, '\\': true}

// standsAlone marks the characters that never join a neighbour to make another token.
var standsAlone = [256]bool{'(': true, ')': true, '{': true, '}': true, ',': true, ';': true}

// StripComments joins continued lines and puts a space for each comment, with a vertical tab for each line that
// it spans. Where it cannot tell, as after a digit separator, it keeps the text.
func StripComments(text string) string {
	return replaceComments(text, func(comment string) string { return " " + strings.Repeat("\v", strings.Count(comment, "\n")) })
}

var fallThrough = memo.Regexp(`(?i)fall(s|ing)?[ \t-]*thr`)

// Layout returns what warnings see of a file and preprocessing loses: the indent of each line of code, and the
// comments that excuse a missing break.
func Layout(text string) string {
	code := replaceComments(text, func(comment string) string { return strings.Repeat("\f", len(fallThrough().FindString(comment))) })
	var layout strings.Builder
	for line := range strings.Lines(code) {
		rest := strings.TrimLeft(line, " \t\r\n")
		if rest != "" && rest[0] != '#' {
			fmt.Fprintln(&layout, line[:len(line)-len(rest)], strings.Count(rest, "\f"))
		}
	}
	return layout.String()
}

func replaceComments(text string, replace func(comment string) string) string {
	text = strings.TrimPrefix(text, "\ufeff") // anywhere else, a byte order mark is code
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\\\r\n", ""), "\\\n", "")
	var code strings.Builder
	code.Grow(len(text))
	for {
		at := strings.IndexAny(text, `/"'`)
		if at < 0 {
			return code.String() + text
		}
		code.WriteString(text[:at])
		rest, end := text[at:], 1
		switch {
		case strings.HasPrefix(rest, "//"):
			end = cmp.Or(strings.IndexByte(rest, '\n')+1, len(rest)+1) - 1
			code.WriteString(replace(rest[:end]))
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			end = strings.Index(rest[2:], "*/") + 4
			code.WriteString(replace(rest[:end]))
		default:
			if rest[0] != '/' {
				end = literalLength(rest, at > 0 && text[at-1] == 'R')
			}
			code.WriteString(rest[:end])
		}
		text = rest[end:]
	}
}

func literalLength(text string, raw bool) int {
	const longestDelimiter = 16
	if open := strings.IndexByte(text[:min(len(text), longestDelimiter+2)], '('); raw && text[0] == '"' && open > 0 {
		closing := ")" + text[1:open] + `"`
		if end := strings.Index(text, closing); end >= 0 {
			return end + len(closing)
		}
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}

// Includes is what a file may ask the compiler to look for, whichever branches are taken.
type Includes struct {
	Names []string
	// Tested holds those of the names that are in a __has_include.
	Tested []string
	// Computed is set if a macro gives the name in an #include, and Probed if one does in a __has_include.
	Computed, Probed bool
}

var (
	includeLine = memo.Regexp(`^[ \t\v\x{feff}]*(?:#|%)[ \t\v]*(?:include(?:_next)?|import|embed)\b[ \t\v]*(?:[<"]([^>"]*)|(\w))`)
	includeTest = memo.Regexp(`__has_(?:include(?:_next)?|embed)[ \t]*\([ \t]*(?:[<"]([^>"]*)|(\w))`)
	definesTest = memo.Regexp(`^[ \t]*#[ \t]*define[ \t]+__has_`)
)

// FindIncludes takes text without comments.
func FindIncludes(code string) (found Includes) {
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "include") && !strings.Contains(line, "import") && !strings.Contains(line, "embed") {
			continue
		}
		if m := includeLine().FindStringSubmatch(line); m != nil {
			found.Names, found.Computed = append(found.Names, m[1]), found.Computed || m[2] != ""
		} else if !definesTest().MatchString(line) {
			for _, m := range includeTest().FindAllStringSubmatch(line, -1) {
				found.Tested, found.Probed = append(found.Tested, m[1]), found.Probed || m[2] != ""
			}
		}
	}
	found.Names = lists.Unique(append(found.Names, found.Tested...))
	return found
}

// Identifiers yields each run of letters, digits and underscores.
func Identifiers(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') && r < utf8.RuneSelf
	})
}

// IdentifierSet collects Identifiers.
func IdentifierSet(code string) map[string]bool {
	names := map[string]bool{}
	for name := range Identifiers(code) {
		names[name] = true
	}
	return names
}

var assemblerInput = memo.Regexp(`\.inc(?:lude|bin)(?:[ \t]|\\t|" *")*\\?"(?:" *")?([^"\\\n]*)`)

// AssemblerInputs returns the names in a text's .include and .incbin directives, which the preprocessor
// does not follow. A name is empty if it cannot be read.
func AssemblerInputs(text []byte) (names []string) {
	if bytes.Contains(text, []byte(".incbin")) || bytes.Contains(text, []byte(".include")) {
		for _, m := range assemblerInput().FindAllSubmatch(text, -1) {
			names = append(names, string(m[1]))
		}
	}
	return names
}

var moduleLine = memo.Regexp(`(?m)^[ \t]*(?:export[ \t]+)?(?:import[ \t]*[<":]|import[ \t]+[\w.]+[ \t]*;|module[ \t]*;|module[ \t]+[\w.:]+[ \t]*;)`)

// UsesModules reports whether C++ text declares or imports a module.
func UsesModules(text []byte) bool {
	for line := range bytes.Lines(text) {
		start := bytes.TrimLeft(line, " \t")
		if (bytes.HasPrefix(start, []byte("export")) || bytes.HasPrefix(start, []byte("import")) || bytes.HasPrefix(start, []byte("module"))) && moduleLine().Match(line) {
			return true
		}
	}
	return false
}
