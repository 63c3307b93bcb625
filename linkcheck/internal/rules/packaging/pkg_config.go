package packaging

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/link"
)

var pkgConfigFails = &diag.Rule{
	Name:    "pkg-config-fails",
	Command: diag.Package,
	Summary: "pkg-config rejects a .pc file, or passes on a word that only CMake understands.",
	Explanation: `A name in Requires has no .pc file on this machine, or a CMake target, a generator expression or an
unset @VARIABLE@ has leaked in through the template. It is a warning if the plain link does not meet it, as with
Libs.private of a shared library.`,
}

var (
	cmakeWord = memo.Regexp(`\S*(::|\$<|@\w+@)\S*|\S+-NOTFOUND`)
	required  = memo.Regexp(`Package '([^']+)', required by '([^']+)', not found`)
	flagsLine = memo.Regexp(`(?m)^[ \t]*(Libs|Requires|Cflags)(\.private)?[ \t]*:.*`)
)

func explainPkgConfig(p *pass, f *consumer.Failure) *cause {
	switch {
	case f.Consumer.Kind != consumer.PkgConfig:
	case f.Step == consumer.Refused:
		lines := strings.Split(f.Detail, "\n")
		return &cause{pkgConfigFails, lines[len(lines)-1], p.describePkgConfigError}
	case f.Step == consumer.Link && f.Kind == linker.NotFound && (cmakeWord().MatchString(f.Name) || p.isTargetName(f.Name)):
		file := p.describerWith(f.Consumer, f.Name)
		return &cause{pkgConfigFails, file.Name, func(g group) finding.Finding {
			return p.describeLeak(file, lists.Distinct(g, func(f *consumer.Failure) string { return f.Name }))
		}}
	}
	return nil
}

// isTargetName reports whether a word names a target of the project, and not its file.
func (p *pass) isTargetName(word string) bool {
	if p.Build == nil {
		return false
	}
	target := p.Plan.Graph.Find(strings.TrimPrefix(word, "-l"))
	return target != nil && !target.Type.IsRaw() && library.LinkName(target.File) != word
}

// describerWith returns the installed .pc file that has a word, since one may require another.
func (p *pass) describerWith(c *consumer.Consumer, word string) *install.File {
	for _, file := range append([]*install.File{c.File}, p.Files...) {
		if strings.HasSuffix(file.Name, ".pc") {
			if text, _ := p.Text(file.Path); slices.Contains(strings.Fields(text), word) {
				return file
			}
		}
	}
	return c.File
}

func (p *pass) describePkgConfigError(g group) (found finding.Finding) {
	f := g[0]
	file, m := f.Consumer.File, required().FindStringSubmatch(f.Detail)
	if m == nil {
		first, _, _ := strings.Cut(f.Detail, "\n")
		found.Message, found.Notes, found.Files = "pkg-config rejects it", []string{"It says: " + cmp.Or(first, "nothing")}, []string{file.Name}
		return found
	}
	file = cmp.Or(p.At(filepath.Join(filepath.Dir(file.Path), m[2]+".pc")), file)
	found.Message, found.Libraries, found.Files = m[2]+".pc requires "+m[1]+", which pkg-config does not find", []string{m[1]}, []string{file.Name}
	p.pointAtField(&found, file, m[1], "Requires")
	if cmakeWord().MatchString(m[1]) {
		advise(&found, "name the dependency's own .pc file, not its CMake target")
	} else {
		advise(&found, "name the dependency as its own .pc file is named, or if it has none, put its flags in Libs.private")
	}
	return found
}

// pointAtField marks a word in a .pc file's template, or if it comes from a variable, the field.
func (p *pass) pointAtField(found *finding.Finding, file *install.File, word, fallback string) {
	installed, _ := p.Text(file.Path)
	path := p.textOf(file)
	own, _ := p.editor.Text(path)
	for _, line := range flagsLine().FindAllString(installed, -1) {
		if word != "" && strings.Contains(line, word) {
			fallback, _, _ = strings.Cut(strings.TrimSpace(line), ":")
		}
	}
	for _, name := range []string{strings.TrimSpace(fallback), "Libs"} {
		if at := field(name).FindStringIndex(own); at != nil {
			if word == "" || !strings.Contains(own[at[0]:at[1]], word) {
				word = name
			}
			p.pointAtLine(found, path, 1+strings.Count(own[:at[0]], "\n"), word, "")
			return
		}
	}
	p.pointAtFile(found, file, word)
}

func (p *pass) describeLeak(file *install.File, words []string) (found finding.Finding) {
	found.Message = filepath.Base(file.Name) + " has " + prose.List(words, 3) + ", which only CMake understands"
	found.Libraries, found.Files = words, []string{file.Name}
	p.pointAtField(&found, file, words[0], "Libs")
	advise(&found, "write the linker's own flags there, or name the dependency's .pc file under Requires")
	return found
}

// warnOfLeaks covers the fields that no failing link has met.
func (p *pass) warnOfLeaks() {
	for _, c := range p.Consumers {
		reported := slices.ContainsFunc(p.Diagnoses, func(d link.Diagnosis) bool {
			return d.Rule == pkgConfigFails.Name && slices.Contains(d.Files, c.File.Name)
		})
		if c.Kind != consumer.PkgConfig || c.Extra || reported {
			continue
		}
		text, _ := p.Text(c.File.Path)
		if words := cmakeWord().FindAllString(strings.Join(flagsLine().FindAllString(text, -1), "\n"), -1); words != nil {
			found := p.describeLeak(c.File, lists.Unique(words))
			found.Targets = []string{c.Name}
			p.warn(pkgConfigFails, found)
		}
	}
}
