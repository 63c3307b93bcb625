package skim

import (
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

var (
	definition  = memo.Regexp(`^\s*#\s*(cmakedefine01|cmakedefine|define)\s+(\w+)(.*)`)
	atReference = memo.Regexp(`@(\w+)@`)
)

// configure works out the lines of a configured header that define a macro from a variable.
func (r *run) configure(template, output string, args arguments) {
	text, err := r.read(template)
	if err != nil || args.index("COPYONLY") >= 0 {
		return
	}
	var lines []macroLine
	for line := range strings.Lines(text) {
		var l macroLine
		if m := definition().FindStringSubmatch(line); m != nil && (m[1] != "define" || strings.ContainsAny(m[3], "@$")) {
			body := r.expand(atReference().ReplaceAllString(strings.ReplaceAll(strings.TrimRight(m[3], "\r"), `\`, `\\`), "$${$1}"))
			l = macroLine{name: m[2], body: body.String(), defined: yes, known: body.known()}
			switch holds := r.variable(l.name).holds(); m[1] {
			case "cmakedefine":
				l.defined = holds
			case "cmakedefine01":
				l.body, l.known = [...]string{no: " 0", maybe: "", yes: " 1"}[holds], holds != maybe
			}
		}
		lines = append(lines, l)
	}
	r.configured[output], r.steps = lines, r.steps+len(lines)
}

// macroLine is zero for a line that is the same on every system.
type macroLine struct {
	name, body string
	defined    truth
	known      bool
}

// Configured returns the text that a configured header, which has the given text on Linux, has there. A macro that
// depends on something unknown is left out.
func (d *Difference) Configured(path, text string) string {
	here, there := d.here.configured[path], d.there.configured[path]
	lines := strings.SplitAfter(text, "\n")
	if len(here) != len(there) || len(there) > len(lines) {
		return text
	}
	for i, l := range there {
		switch {
		case l == here[i]:
		case l.defined == yes && l.known:
			lines[i] = "#define " + l.name + l.body + "\n"
		default:
			lines[i] = "\n"
		}
	}
	return strings.Join(lines, "")
}

// UnknownMacros names those that Configured leaves out.
func (d *Difference) UnknownMacros() (names []string) {
	for path, there := range d.there.configured {
		here := d.here.configured[path]
		for i, l := range there {
			if l.defined != no && (l.defined == maybe || !l.known) && (i >= len(here) || l != here[i]) {
				names = append(names, l.name)
			}
		}
	}
	return names
}
