package patch

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/memo"
)

var globalFlags = memo.Regexp(`^CMAKE_.*FLAGS`)

// AddLinkOption adds one option to a target's link.
type AddLinkOption struct {
	Target     *graph.Target
	Visibility graph.Visibility
	Option     string
}

func (c AddLinkOption) statement(name string) statement {
	if c.Target.Imported {
		return appendProperty(name, "INTERFACE_LINK_OPTIONS", quote(c.Option))
	}
	return statement{linkOptions, []string{name, string(scopeFor(c.Target, c.Visibility)), quote(c.Option)}}
}

func (c AddLinkOption) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.Target.Name)))
}

func (c AddLinkOption) apply(p *plan) bool {
	a, ok := p.anchorFor(c.Target)
	if ok {
		p.add(a, c.statement(p.nameAt(a, c.Target)))
	}
	return ok
}

// RemoveFlag takes one word out of a command's flags, and drops the command if it then does nothing.
type RemoveFlag struct {
	Stack graph.Stack
	Flag  string
}

func (c RemoveFlag) describe(e *Editor) string {
	return fmt.Sprintf("remove %s%s", c.Flag, e.at(c.Stack))
}

func (c RemoveFlag) apply(p *plan) bool {
	d := p.draftAt(c.Stack)
	found := false
	for d != nil && !d.broken && d.removeFlag(c.Flag) {
		found = true
	}
	return found
}

const flagSeparators = " \t\r\n;"

// removeFlag removes the first occurrence of a flag.
func (d *draft) removeFlag(flag string) bool {
	for at, arg := range d.Args {
		if d.Is("set") && arg.Value == "CACHE" {
			break // what follows is the help text
		}
		rest, ok := withoutWord(arg.Value, "-Xlinker "+flag)
		if !ok {
			rest, ok = withoutWord(arg.Value, flag)
		}
		switch {
		case !ok:
			continue
		case strings.Trim(rest, flagSeparators) != "":
			start := arg.Start + (arg.End-arg.Start-len(arg.Value))/2
			d.splice(start, start+len(arg.Value), rest)
		case holdsSeveral(d.Command):
			d.removeItem(at)
		default:
			d.replace(at, `""`)
		}
		return true
	}
	return false
}

// withoutWord removes a word and the separator before it, or after it if the word comes first.
// A leading blank stays, since string(APPEND) depends on it.
func withoutWord(text, word string) (string, bool) {
	at := indexWord(text, word, flagSeparators)
	if at < 0 {
		return text, false
	}
	before, after := text[:at], text[at+len(word):]
	if strings.Trim(before, flagSeparators) == "" || strings.HasSuffix(strings.TrimRight(before, blanks), "\n") {
		return before + strings.TrimLeft(after, blanks+";"), true
	}
	return strings.TrimRight(before, blanks+";") + after, true
}

// holdsSeveral reports whether a value may be left out of a command without changing how the rest is read.
func holdsSeveral(c *listfile.Command) bool {
	if c.Is("set") {
		end := slices.IndexFunc(c.Args, func(arg listfile.Argument) bool { return arg.Value == "CACHE" || arg.Value == "PARENT_SCOPE" })
		return end > 2 || end < 0 && len(c.Args) > 2
	}
	return takesTarget(c) && !c.Is("set_target_properties") || c.Is("add_link_options", "add_compile_options", "link_libraries", "list")
}
