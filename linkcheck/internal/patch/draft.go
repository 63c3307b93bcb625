package patch

import (
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/finding"
)

// draft is one command as a fix has changed it so far. It is parsed again after every step, so
// several changes to one command see each other and end up as one edit.
type draft struct {
	original call
	// Command's offsets are into text.
	*listfile.Command
	text    string
	newline string
	under   []string // new lines, already indented
	// broken is set if a step left something that is not one command.
	broken bool
}

func newDraft(c call) *draft {
	d := &draft{original: c, Command: &listfile.Command{}, newline: lineEnding(c.text, c.End)}
	d.splice(0, 0, c.text[c.Start:c.End])
	return d
}

func (d *draft) splice(start, end int, with string) {
	text := d.text[:start] + with + d.text[end:]
	file, err := listfile.Parse(d.original.path, text)
	if err != nil || len(file.Commands) != 1 {
		d.broken = true
		return
	}
	d.text, d.Command = text, file.Commands[0]
}

func (d *draft) spelling(at int) string { return d.text[d.Args[at].Start:d.Args[at].End] }

// replace keeps the quotes of the old argument.
func (d *draft) replace(at int, spelling string) {
	if strings.HasPrefix(d.spelling(at), `"`) && !strings.HasPrefix(spelling, `"`) {
		spelling = `"` + spelling + `"`
	}
	d.splice(d.Args[at].Start, d.Args[at].End, spelling)
}

// remove takes out the arguments from first to last, and any line that they had to themselves.
func (d *draft) remove(first, last int) {
	for at := last; at >= first; at-- {
		start, end := d.Args[at].Start, d.Args[at].End
		if _, leads := indentAt(d.text, start); leads || at == 0 {
			start, end = removal(d.text, start, end)
		} else {
			start = len(strings.TrimRight(d.text[:start], blanks))
		}
		d.splice(start, end, "")
	}
}

// removal widens a range over the blanks after it, or to its whole line if nothing else is there.
func removal(text string, start, end int) (int, int) {
	end = skipBlanks(text, end)
	rest, after, _ := strings.Cut(text[end:], "\n")
	if _, leads := indentAt(text, start); leads && (rest == "" || rest == "\r") {
		return lineStart(text, start), len(text) - len(after)
	}
	return start, end
}

// insertAfter adds an argument, on a line of its own if the one before has one.
func (d *draft) insertAfter(at int, spelling string) {
	if indent, leads := indentAt(d.text, d.Args[at].Start); leads {
		d.insertLine(at, indent+spelling)
		return
	}
	d.splice(d.Args[at].End, d.Args[at].End, " "+spelling)
}

// insertBefore is insertAfter for the start of a list.
func (d *draft) insertBefore(at int, spelling string) {
	separator := " "
	if indent, leads := indentAt(d.text, d.Args[at].Start); leads {
		separator = d.newline + indent
	}
	d.splice(d.Args[at].Start, d.Args[at].Start, spelling+separator)
}

// insertAmong adds an argument beside those that are its kin: in their order if they are sorted, and else last.
func (d *draft) insertAmong(kin func(listfile.Argument) bool, value string) {
	var places []int
	var values []string
	for i, arg := range d.Args {
		if kin(arg) {
			places, values = append(places, i), append(values, arg.Value)
		}
	}
	if d.broken = d.broken || len(places) == 0; d.broken {
		return
	}
	rank, spelling := placeAmong(values, value), quote(value)
	if strings.HasPrefix(d.spelling(places[max(rank, 1)-1]), `"`) && spelling[0] != '"' {
		spelling = `"` + spelling + `"`
	}
	if rank == 0 {
		d.insertBefore(places[0], spelling)
	} else {
		d.insertAfter(places[rank-1], spelling)
	}
}

// placeAmong returns how many names go before a new one. A list that people keep sorted has a few out of place.
func placeAmong(names []string, name string) int {
	misplaced := 0
	for i := 1; i < len(names); i++ {
		if names[i] < names[i-1] {
			misplaced++
		}
	}
	if len(names) < 2 || 5*misplaced >= len(names) {
		return len(names)
	}
	for i := range names {
		if name < names[i] && (i+1 == len(names) || name < names[i+1]) {
			return i
		}
	}
	return len(names)
}

// insertLine starts a line after an argument, leaving a trailing comment where it is.
func (d *draft) insertLine(at int, line string) {
	end := d.Args[at].End
	if next, ok := nextLine(d.text, end); ok {
		d.splice(next, next, line+d.newline)
		return
	}
	d.splice(end, end, d.newline+line)
}

// addSection appends a keyword and one item, laid out like the section before it.
func (d *draft) addSection(keyword, spelling string) {
	last := len(d.Args) - 1
	model := scopeOf(d.Command, last)
	separator := " "
	indent, leads := indentAt(d.text, d.Args[model].Start)
	if !leads {
		d.insertAfter(last, keyword+separator+spelling)
		return
	}
	if model < last {
		if itemIndent, ownLine := indentAt(d.text, d.Args[model+1].Start); ownLine {
			separator = d.newline + itemIndent
		}
	}
	d.insertLine(last, indent+keyword+separator+spelling)
}

// removeItem also removes a scope keyword that would be left with nothing to govern.
func (d *draft) removeItem(at int) {
	first := itemStart(d.Command, at)
	if takesTarget(d.Command) && first > 0 && isScope(d.Args[first-1]) && sectionEnd(d.Command, at) == at {
		first--
	}
	d.remove(first, at)
}

func (d *draft) hasComment() bool {
	from := 0
	for _, arg := range d.Args {
		if strings.Contains(d.text[from:arg.Start], "#") {
			return true
		}
		from = arg.End
	}
	return strings.Contains(d.text[from:], "#")
}

// edits returns the smallest replacement of the command, then the lines under it. They have no location yet.
func (d *draft) edits() []finding.Edit {
	var edits []finding.Edit
	c := d.original
	switch old := c.text[c.Start:c.End]; {
	case old == d.text:
	case doesNothing(d.Command) && !d.hasComment():
		start, end := removal(c.text, c.Start, c.End)
		edits = append(edits, finding.Edit{Offset: start, Length: end - start})
	default:
		prefix, suffix := commonWords(old, d.text)
		edits = append(edits, finding.Edit{
			Offset: c.Start + prefix, Length: len(old) - prefix - suffix, Text: d.text[prefix : len(d.text)-suffix],
		})
	}
	if len(d.under) == 0 {
		return edits
	}
	lines := strings.Join(d.under, d.newline)
	next, ok := nextLine(c.text, c.End)
	switch {
	case !ok:
		next, lines = c.End, d.newline+lines+d.newline
	case c.text[next-1] == '\n':
		lines += d.newline
	default:
		lines = d.newline + lines
	}
	return append(edits, finding.Edit{Offset: next, Text: lines})
}

// commonWords measures what two texts share at either end, without splitting a word or a CRLF.
func commonWords(a, b string) (prefix, suffix int) {
	splitsAt := func(text string, at int) bool {
		const separators = " \t\r\n()\""
		return at > 0 && at < len(text) &&
			(text[at-1] == '\r' || strings.IndexByte(separators, text[at-1]) < 0 && strings.IndexByte(separators, text[at]) < 0)
	}
	limit := min(len(a), len(b))
	for prefix < limit && a[prefix] == b[prefix] {
		prefix++
	}
	for splitsAt(a, prefix) || splitsAt(b, prefix) {
		prefix--
	}
	for suffix < limit-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	for splitsAt(a, len(a)-suffix) || splitsAt(b, len(b)-suffix) {
		suffix--
	}
	return prefix, suffix
}
