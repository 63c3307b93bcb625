package objects

import (
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/lists"
)

// change is how two versions of a file differ, if that is by comments or by #define and #undef lines alone.
type change struct {
	macros []string
	// mentions holds the identifiers in the rest of the file. It is nil if anything else differs.
	mentions map[string]bool
	// moved holds the identifiers that may now be expanded on another line.
	moved map[string]bool
}

var definition = regexp.MustCompile(`^\s*#\s*(?:define|undef)\s+(\w+)`)

func compare(old, now *text) change {
	if c := compareDefinitions(old, now); c.mentions != nil {
		return c
	}
	lines := codeLines(now)
	if !slices.Equal(codeLines(old), lines) {
		return change{}
	}
	return change{mentions: now.identifiers(), moved: identifiersOf(strings.Join(slices.DeleteFunc(lines, definition.MatchString), "\n"))}
}

func codeLines(t *text) (lines []string) {
	for line := range strings.Lines(t.code()) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// compareDefinitions requires that the other lines keep their numbers, since __LINE__ may be used in them. So
// it holds for a configured header, in which a definition and the comment that stands for none take one line.
func compareDefinitions(old, now *text) (c change) {
	before, after := strings.Split(old.code(), "\n"), strings.Split(now.code(), "\n")
	if len(before) != len(after) || strings.Count(old.content, "\n") != strings.Count(now.content, "\n") || strings.Contains(old.code(), `R"`) {
		return c
	}
	var rest []string
	for i := range before {
		if strings.Count(before[i], "\v") != strings.Count(after[i], "\v") {
			return c
		}
		for _, line := range []string{before[i], after[i]} {
			m := definition.FindStringSubmatch(line)
			switch same := strings.TrimSpace(before[i]) == strings.TrimSpace(after[i]); {
			case m != nil && !same:
				c.macros, rest = append(c.macros, m[1]), append(rest, line[len(m[0]):])
			case same || strings.TrimSpace(line) == "":
				rest = append(rest, line)
			default:
				return c
			}
		}
	}
	c.macros, c.mentions = lists.Unique(c.macros), identifiersOf(strings.Join(rest, "\n"))
	return c
}

// macroUsers returns, for each identifier, the macros that a file defines with it.
func macroUsers(code string) map[string][]string {
	users := map[string][]string{}
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "define") {
			continue
		}
		if m := definition.FindStringSubmatch(strings.ReplaceAll(line, "\v", " ")); m != nil {
			for name := range compiler.Identifiers(line[len(m[0]):]) {
				users[name] = append(users[name], m[1])
			}
		}
	}
	return users
}

// mayExpandLine reports whether any of the identifiers is __LINE__, or a macro of the files that leads to it.
func mayExpandLine(from source, read []string, identifiers map[string]bool) bool {
	var defines strings.Builder
	for _, options := range from.Macros() {
		defines.WriteString(strings.ReplaceAll(options, "-D", "#define "))
	}
	tables := []map[string][]string{macroUsers(defines.String())}
	for _, path := range read {
		t := from.files.text(path)
		if t == nil {
			return true
		}
		tables = append(tables, t.macroUsers())
	}
	seen := map[string]bool{}
	for queue := []string{"__LINE__"}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		if maySpell([]map[string]bool{identifiers}, queue[0]) {
			return true
		}
		seen[queue[0]] = true
		for _, users := range tables {
			queue = append(queue, users[queue[0]]...)
		}
	}
	return false
}
