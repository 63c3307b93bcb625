package link

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// pastingMacro matches a #define whose body has ##, once its lines are joined. It takes the first parameter.
	pastingMacro = memo.Regexp(`(?m)^\s*#\s*define\s+(\w+)\(\s*(\w+)(.*##.*)`)
	pastedWord   = memo.Regexp(`\w+(\s*##\s*\w+)+`)
	// macroHead matches a macro's call that stands where a function's head does.
	macroHead = memo.Regexp(`(?m)^(\w+)\s*\(\s*(\w+)[^(){};]*\)\s*\{`)
)

// pastedNames returns, for each file, the lines on which a macro such as TEST(name) pastes a function's name together.
// The macros are those in the headers of the sources that fail.
func (p *pass) pastedNames(files []string) map[string]map[string]int {
	var headers []string
	for _, unit := range lists.Distinct(p.Failures, p.unitOf) {
		headers = append(headers, p.ownHeaders(unit)...)
	}
	type paste struct {
		parameter string
		parts     []string
	}
	macros := map[string][]paste{}
	for _, header := range lists.Unique(headers) {
		text := p.Objects.Text(header)
		if !strings.Contains(text, "##") {
			continue
		}
		for _, m := range pastingMacro().FindAllStringSubmatch(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(text), -1) {
			for _, word := range pastedWord().FindAllString(m[3], -1) {
				if parts := identifier().FindAllString(word, -1); slices.Contains(parts, m[2]) {
					macros[m[1]] = append(macros[m[1]], paste{m[2], parts})
				}
			}
		}
	}
	if len(macros) == 0 {
		return nil
	}
	lines := map[string]map[string]int{}
	for _, file := range files {
		text, line, counted := p.Objects.Text(file), 1, 0
		lines[file] = map[string]int{}
		for _, m := range macroHead().FindAllStringSubmatchIndex(text, -1) {
			line, counted = line+strings.Count(text[counted:m[0]], "\n"), m[0]
			for _, pasted := range macros[text[m[2]:m[3]]] {
				parts := slices.Clone(pasted.parts)
				parts[slices.Index(parts, pasted.parameter)] = text[m[4]:m[5]]
				lines[file][strings.Join(parts, "")] = line
			}
		}
	}
	return lines
}
