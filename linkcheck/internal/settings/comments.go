package settings

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/fspath"
)

// directive takes the rules up to the first word that follows no comma; the rest is free text.
var directive = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#(?:\[=*\[)?[ \t]*linkgraph:[ \t]*ignore[ \t]+([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)`)
})

// comments finds `# linkgraph: ignore RULE` in listfiles, reading each once.
type comments struct {
	sourceDir string
	read      func(path string) (string, error)
	files     map[string]*listing
}

// listing is a listfile that has directives.
type listing struct {
	*listfile.File
	// lines is the text with every argument blanked, so that a # in a string is no comment.
	lines []string
}

func (c comments) ignore(found *finding.Finding) bool {
	if found.Location == nil || c.sourceDir == "" {
		return false
	}
	path := fspath.Absolute(c.sourceDir, found.Location.File)
	file, known := c.files[path]
	if !known {
		file = c.readListing(path)
		c.files[path] = file
	}
	return file != nil && slices.Contains(file.rulesIgnoredAt(found.Location.Line), found.Rule)
}

// readListing returns nil if the file can ignore nothing.
func (c comments) readListing(path string) *listing {
	text, err := c.read(path)
	if err != nil || !directive().MatchString(text) {
		return nil
	}
	file, err := listfile.Parse(path, text)
	if err != nil {
		return nil
	}
	data := []byte(text)
	for _, command := range file.Commands {
		for _, argument := range command.Args {
			for i := argument.Start; i < argument.End; i++ {
				if data[i] != '\n' {
					data[i] = '.'
				}
			}
		}
	}
	return &listing{File: file, lines: strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n")}
}

func (l *listing) rulesIgnoredAt(line int) []string {
	command := l.At(line)
	if command == nil {
		return nil
	}
	first, last := line, line+strings.Count(l.Text[command.Start:command.End], "\n")
	if line > 1 && l.onlyComment(line-1) {
		first--
	}
	var rules []string
	for _, match := range directive().FindAllStringSubmatch(strings.Join(l.lines[first-1:last], "\n"), -1) {
		for rule := range strings.SplitSeq(match[1], ",") {
			rules = append(rules, strings.TrimSpace(rule))
		}
	}
	return rules
}

func (l *listing) onlyComment(line int) bool {
	return strings.HasPrefix(strings.TrimSpace(l.lines[line-1]), "#") && l.At(line) == nil
}
