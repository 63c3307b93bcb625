package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// Trust is described at linkcheck.Trust.
type Trust struct {
	System    string
	Libraries []string
	Symbols   int
}

// formatPass is a pass over the subject's files in one format other than ELF.
type formatPass struct {
	*pass
	*formatFiles
	// tags are the wheel's platform tags for this system, or the one that --target gives.
	tags []string
	// hostFile is the real path of the program that --host names, which has this format. It may be empty.
	hostFile string

	// judged counts the files that turn out to be programs and libraries. closures is filled if the options ask.
	judged   int
	closures []Node

	system  string
	trusted diag.Groups[trustedSet]
}

type trustedSet struct {
	system             string
	libraries, symbols diag.Set
}

// under returns the way to add findings of a rule.
func (p *formatPass) under(rule *diag.Rule) reporter { return reporter{p.pass, rule} }

// trust records that a library of the system was known only by its name, and so these symbols were not looked up.
func (p *formatPass) trust(library string, symbols ...string) {
	p.trustIn(p.system, library, symbols...)
}

// trustIn is trust for a library of something else that is sure to be there, such as Python.
func (p *formatPass) trustIn(system, library string, symbols ...string) {
	set, _ := p.trusted.Get(diag.Key{Cause: system})
	set.system = system
	set.libraries.Add(library)
	set.symbols.Add(symbols...)
}

// adviseReinstall takes a file that the records of the environment at prefix list, and that is not there.
func (p *formatPass) adviseReinstall(c *cause, prefix string, record artifact.CondaFile) {
	c.Note("conda installed it as " + p.display(record.Path) + ", which is gone.")
	c.Advice.Add("install its package again: " + load.ShellCommand("conda", "install", "--force-reinstall", "--prefix", p.folderArgument(prefix), record.Package))
}

// judgeFormats adds to a result what is found in each format other than ELF.
func judgeFormats(ctx context.Context, l *loads, plan installPlan, result *Result) error {
	for _, f := range formats {
		if l.byFormat[f] == nil {
			continue
		}
		p := &formatPass{pass: newPass(l, plan), formatFiles: l.byFormat[f], system: f.system}
		p.tags = slices.DeleteFunc(slices.Clone(l.tagsOf(l.Artifact)), func(tag string) bool { return !f.isTag(tag) })
		if l.options.Host != "" {
			if p.hostFile = l.realPath(l.hostPath()); l.ContentOf(p.hostFile) != f.content {
				if len(l.binaries) == 0 {
					return fmt.Errorf("cannot take %s for the host: it is not a %s file", l.options.Host, f.name)
				}
				p.hostFile = ""
			}
		}
		if err := f.judge(ctx, p); err != nil {
			return err
		}
		p.addTo(result)
	}
	return nil
}

func (p *formatPass) addTo(result *Result) {
	for _, c := range p.causes.List {
		if p.besideLinux && c.key.Severity == finding.Error {
			c.key.Severity, c.effect = finding.Warning, strings.Replace(c.effect, "will ", "may ", 1)
			c.Note("It lies beside programs for Linux, and may be their data. Name it or its folder to be sure.")
		}
	}
	result.Findings = append(result.Findings, p.findings()...)
	result.Files += p.judged
	for _, root := range p.closures {
		result.Closures = append(result.Closures, root.detached())
	}
	for _, set := range p.trusted.List {
		at := slices.IndexFunc(result.Trusted, func(t Trust) bool { return t.System == set.system })
		if at < 0 {
			at, result.Trusted = len(result.Trusted), append(result.Trusted, Trust{System: set.system})
		}
		t := &result.Trusted[at]
		t.Libraries = lists.Sorted(slices.Concat(t.Libraries, objfile.Owned(set.libraries.Names)))
		t.Symbols += len(set.symbols.Names)
	}
}

// hostIsForAnotherSystem reports whether the program that --host names is left to the pass of its format.
func (l *loads) hostIsForAnotherSystem() bool {
	return l.byFormat[formatOf(l.ContentOf(l.hostPath()))] != nil
}
