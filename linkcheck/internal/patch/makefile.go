package patch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/memo"
)

// A project with a second build system may keep its sources in a file that both read, one on a line.

var (
	sharedListName = memo.Regexp(`^Makefile\.|\.(inc|am|mk|list|lst|txt)$`)
	sharedListLine = memo.Regexp(`(?m)^([ \t]*)([\w./+-]+\.\w+)([ \t]*\\?)\r?\n`)
)

// addLine inserts text into a file that is no listfile.
type addLine struct {
	path string
	edit finding.Edit
}

func (c addLine) describe(e *Editor) string {
	return fmt.Sprintf("add %s to %s", strings.Trim(c.edit.Text, " \t\r\n\\"), e.tree.Relative(c.path))
}

func (c addLine) apply(p *plan) bool {
	p.lines[c.path] = append(p.lines[c.path], c.edit)
	return p.Condition == ""
}

// makefileLists looks in the target's folder for such files that the listfiles name.
func (e *Editor) makefileLists(source NewSource) (options []Option) {
	dir := source.Product.Target.Dir
	entries, _ := os.ReadDir(dir)
	name, _ := filepath.Rel(dir, source.Path)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !sharedListName().MatchString(entry.Name()) || len(e.Naming(entry.Name())) == 0 || !e.Owns(path) {
			continue
		}
		text, _ := e.Text(path)
		lines := slices.DeleteFunc(sharedListLine().FindAllStringSubmatchIndex(text, -1), func(m []int) bool {
			return filepath.Dir(text[m[4]:m[5]]) != filepath.Dir(name) || siblingNamed(source.Product, path, text[m[4]:m[5]]) == ""
		})
		names := make([]string, len(lines))
		for i, m := range lines {
			names[i] = text[m[4]:m[5]]
		}
		if len(names) > 0 {
			// Before a line, the new one can always be continued.
			m := lines[min(placeAmong(names, name), len(lines)-1)]
			options = append(options, Option{addLine{path, finding.Edit{Offset: m[0], Text: lineLike(text, m, lines[0], name)}}, e.tree.Relative(path)})
		}
	}
	return options
}

// lineLike lays a name out as the matches of sharedListLine are, with its backslash in their column.
func lineLike(text string, model, first []int, name string) string {
	if !strings.HasSuffix(text[model[6]:model[7]], `\`) {
		model = first
	}
	indent, rest := text[model[2]:model[3]], text[model[6]:model[7]]
	if strings.HasSuffix(rest, `\`) {
		width := model[7] - model[4] - len(`\`) - len(name)
		if text[first[6]:first[7]] == rest && first[5]-first[4] != model[5]-model[4] {
			width = 1
		}
		rest = strings.Repeat(" ", max(width, 1)) + `\`
	} else if strings.HasSuffix(strings.TrimRight(text[:model[0]], "\r\n"), `\`) {
		rest = cmp.Or(rest, " ") + `\`
	}
	return indent + name + rest + lineEnding(text, model[0])
}
