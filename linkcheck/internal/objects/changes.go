package objects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// change is how two versions of a file differ, if that is by comments and by #define and #undef lines alone.
type change struct {
	macros []string
	// mentions holds the identifiers in the rest of the file. It is nil if anything else differs.
	mentions map[string]bool
	// moved holds the identifiers that may now be expanded on another line. It is nil if no code has moved.
	moved map[string]bool
}

var definition = memo.Regexp(`^\s*#\s*(define|undef)\s+(\w+)`)

// wellFormed matches what may follow a macro's name with no error. A # in the body might be one.
var wellFormed = memo.Regexp(`^(\(\s*(\w+\s*(,\s*\w+\s*)*)?\)[^#]*|\s[^#]*|)$`)

// outline is a file without its comments, with the definitions set apart from the rest.
type outline struct {
	code  []string
	lines []int
	// definitions holds each macro's lines, each with how many lines of code come before it.
	definitions map[string][]string
}

func outlineOf(t *text) outline {
	o, number := outline{definitions: map[string][]string{}}, 0
	for line := range strings.Lines(t.code()) {
		number += 1 + strings.Count(line, "\v")
		line = strings.TrimSpace(line)
		if m := definition().FindStringSubmatch(line); m != nil && wellFormed().MatchString(line[len(m[0]):]) {
			o.definitions[m[2]] = append(o.definitions[m[2]], fmt.Sprint(len(o.code), " ", m[1], " ", line[len(m[0]):]))
		} else if line != "" {
			o.code, o.lines = append(o.code, line), append(o.lines, number)
		}
	}
	return o
}

func compare(old, now *text) (c change) {
	before, after := outlineOf(old), outlineOf(now)
	if !slices.Equal(before.code, after.code) {
		return c
	}
	code := strings.Join(after.code, "\n")
	// The numbers do not count continued lines.
	if !slices.Equal(before.lines, after.lines) || strings.Contains(old.content+now.content, "\\\n") || strings.Contains(old.content+now.content, "\\\r") {
		c.moved = compiler.IdentifierSet(code)
	}
	rest := []string{code}
	for _, name := range lists.Sorted(slices.AppendSeq(slices.Collect(maps.Keys(before.definitions)), maps.Keys(after.definitions))) {
		if slices.Equal(before.definitions[name], after.definitions[name]) {
			rest = append(rest, name)
		} else {
			c.macros = append(c.macros, name)
		}
		rest = append(append(rest, before.definitions[name]...), after.definitions[name]...)
	}
	c.mentions = compiler.IdentifierSet(strings.Join(rest, "\n"))
	return c
}

// macroUsers returns, for each identifier, the macros that a file defines with it.
func macroUsers(code string) map[string][]string {
	users := map[string][]string{}
	for line := range strings.Lines(code) {
		if !strings.Contains(line, "define") {
			continue
		}
		if m := definition().FindStringSubmatch(strings.ReplaceAll(line, "\v", " ")); m != nil {
			for name := range compiler.Identifiers(line[len(m[0]):]) {
				users[name] = append(users[name], m[2])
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
		if identifiers[queue[0]] || mayPaste([]map[string]bool{identifiers}, queue[0]) {
			return true
		}
		seen[queue[0]] = true
		for _, users := range tables {
			queue = append(queue, users[queue[0]]...)
		}
	}
	return false
}
