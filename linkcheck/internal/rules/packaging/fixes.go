package packaging

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/patch"
)

func advise(found *finding.Finding, title string) {
	found.Fixes = append(found.Fixes, finding.Fix{Title: title})
}

// change adds a fix that edits the listfiles.
func (p *pass) change(found *finding.Finding, title string, changes ...patch.Change) {
	fix, _ := p.editor.Fix(title, changes...)
	found.Fixes = append(found.Fixes, fix)
}

// rewrite adds a fix that edits the text behind an installed file. edit sees its lines end in "\n", and returns
// the same text if it finds no place.
func (p *pass) rewrite(found *finding.Finding, title string, file *install.File, edit func(text string) string) {
	if p.Build == nil || file.Origin == "" {
		advise(found, title)
		return
	}
	p.rewritePath(found, title, p.textOf(file), edit)
}

func (p *pass) rewritePath(found *finding.Finding, title, path string, edit func(text string) string) {
	text, err := p.editor.Text(path)
	crlf := strings.Count(text, "\r\n") > 0 && strings.Count(text, "\r\n") == strings.Count(text, "\n")
	edited := text
	if crlf {
		edited = strings.ReplaceAll(edit(strings.ReplaceAll(text, "\r\n", "\n")), "\n", "\r\n")
	} else if err == nil {
		edited = edit(text)
	}
	if edited == text {
		advise(found, title)
		return
	}
	found.Fixes = append(found.Fixes, p.editor.Rewrite(title, map[string]string{path: edited}))
}

// field matches a line of a .pc file. Its group is the value.
func field(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(name) + `[ \t]*:((?:.*\\\n)*[^#\n]*?)[ \t]*(?:#.*)?$`)
}

// editField gives a field of a .pc file another value, and adds the field if there is none.
func editField(text, name string, edit func(value string) string) string {
	if m := field(name).FindStringSubmatchIndex(text); m != nil {
		return text[:m[2]] + edit(text[m[2]:m[3]]) + text[m[3]:]
	}
	line := name + ":" + edit("") + "\n"
	if m := field("Libs").FindStringIndex(text); m != nil && strings.HasPrefix(name, "Requires") {
		return text[:m[0]] + line + text[m[0]:]
	} else if m != nil && m[1] < len(text) {
		return text[:m[1]+1] + line + text[m[1]+1:]
	}
	return strings.TrimSuffix(text, "\n") + "\n" + line
}

// destination spells a folder of the prefix as GNUInstallDirs would, if the project uses that.
func (p *pass) destination(dir string) string {
	name := p.display(dir)
	for _, variable := range []string{"CMAKE_INSTALL_LIBDIR", "CMAKE_INSTALL_INCLUDEDIR"} {
		if value := cmp.Or(p.Plan.Cache[variable], "\x00"); p.Plan.Cache["CMAKE_INSTALL_BINDIR"] != "" && strings.HasPrefix(name+"/", value+"/") {
			return "${" + variable + "}" + name[len(value):]
		}
	}
	return name
}

// sourcePath spells a file of the project for a listfile in any folder.
func (p *pass) sourcePath(path string) string {
	if name, err := filepath.Rel(p.Plan.BuildDir, path); err == nil && filepath.IsLocal(name) && p.Plan.BuildDir != p.Plan.SourceDir {
		return "${PROJECT_BINARY_DIR}/" + name
	}
	return "${PROJECT_SOURCE_DIR}/" + p.Plan.Relative(path)
}
