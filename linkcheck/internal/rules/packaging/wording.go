package packaging

import (
	"cmp"
	"path/filepath"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

// headline says who fails, and in which step.
func headline(g group) string {
	var programs, others []string
	for _, f := range g {
		if f.Consumer.Kind == consumer.Program {
			programs = append(programs, f.Consumer.Name)
		} else {
			others = append(others, f.Consumer.Name)
		}
	}
	var who []string
	if programs != nil {
		who = append(who, prose.List(lists.Sorted(programs), 3))
	}
	if others != nil {
		who = append(who, "users of "+prose.List(lists.Sorted(others), 3))
	}
	steps := lists.Distinct(g, stepOf)
	if len(steps) > 1 {
		steps[0] = "work"
	}
	verb := " will not "
	if severityOf(g[0]) != finding.Error {
		verb = " may not "
	}
	return strings.Join(who, ", and ") + verb + steps[0]
}

func stepOf(f *consumer.Failure) string {
	switch {
	case f.Step == consumer.Link:
		return "link"
	case f.Step != consumer.Load:
		return "configure"
	case f.Load.Process.Objects[0].Module.Program:
		return "start"
	}
	return "load"
}

// subject names one symbol, or counts several, with the verb "to be".
func subject(symbols []string) string {
	if len(symbols) == 1 {
		return cxxname.Readable(symbols[0]) + " is"
	}
	return prose.Count(len(symbols), "symbol") + " are"
}

func pronoun(count int) string {
	if count == 1 {
		return "it"
	}
	return "them"
}

func listSymbols(symbols []string) string {
	return prose.List(lists.Distinct(symbols, cxxname.Readable), 4)
}

// does gives "a uses" or "a and b use".
func does(names []string, verb string) string {
	if len(names) == 1 {
		verb += "s"
	}
	return prose.List(names, 2) + " " + verb
}

func (p *pass) namesOf(files []*install.File) []string {
	return lists.Distinct(files, func(file *install.File) string { return file.Name })
}

// display spells a path under the prefix from there.
func (p *pass) display(path string) string {
	if file := p.At(path); file != nil && file.Path == filepath.Clean(path) {
		return file.Name
	} else if name, inside := fspath.Below(p.Prefix, filepath.Clean(path)); inside && name != "" && p.Holds(path) {
		return name
	}
	return p.Plan.Relative(path)
}

// textOf returns the file in which a person would change an installed one, or "" if CMake generates all of it.
func (p *pass) textOf(file *install.File) string {
	if p.Build == nil || file.Origin == "" {
		return file.Source
	}
	if path := cmp.Or(file.Template, file.Origin); p.editor.Owns(path) && file.Product == nil {
		return path
	}
	return ""
}

// pointAtFile marks the first place where a file's own text has item. Failing that it marks the rule that installs the file.
func (p *pass) pointAtFile(found *finding.Finding, file *install.File, item string) {
	path := p.textOf(file)
	if _, isText := p.Binary(file).(*objfile.Other); path == "" || !isText {
		target := filepath.Base(file.Origin)
		if file.Product != nil {
			target = file.Product.Target.Name
		}
		p.pointAtCall(found, file.Rule, target, "")
		return
	}
	text, _ := p.editor.Text(path)
	line := 1
	if at := strings.Index(text, item); at >= 0 {
		line += strings.Count(text[:at], "\n")
	}
	p.pointAtLine(found, path, line, item, "")
}

func (p *pass) pointAtLine(found *finding.Finding, path string, number int, item, label string) {
	found.Location = &finding.Location{File: p.Plan.Relative(path), Line: number, Column: 1}
	text, _ := p.editor.Text(path)
	for line := range strings.Lines(text) {
		if number--; number == 0 && item != "" && strings.Contains(line, item) {
			start := strings.Index(line, item)
			found.Excerpt = &finding.Excerpt{Line: found.Location.Line, Text: strings.TrimRight(line, "\r\n"), Start: start, End: start + len(item), Label: label}
		}
	}
}

func (p *pass) pointAtCall(found *finding.Finding, stack graph.Stack, item, label string) {
	if len(stack) > 0 {
		site := p.editor.Site(stack)
		location := p.editor.Locate(site)
		found.Location, found.Excerpt = &location, p.editor.Excerpt(site, item, false, label)
	}
}

func (p *pass) relate(found *finding.Finding, stack graph.Stack, message string) {
	if len(stack) > 0 {
		found.Related = append(found.Related, finding.Related{Message: message, Location: p.editor.Locate(p.editor.Site(stack))})
	}
}
