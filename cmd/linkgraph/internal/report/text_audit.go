package report

import (
	"cmp"
	"fmt"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

func (a *Audit) summary(findings []finding.Finding) string {
	if a.Files == 0 {
		return countFindings(findings) + "; there was no program or shared library to audit."
	}
	text := countFindings(findings) + " in " + count(a.Files, "file", "files")
	broken := map[string]bool{}
	for _, found := range findings {
		for _, file := range found.Files {
			if found.Severity == finding.Error {
				broken[file] = true
			}
		}
	}
	if len(broken) > 0 {
		text += ": " + count(len(broken), "will fail", "will fail")
	}
	lead := ". Taken on trust: "
	for _, t := range a.Trusted {
		text += fmt.Sprintf("%s%s in %s of %s", lead, count(t.Symbols, "symbol", "symbols"), count(len(t.Libraries), "library", "libraries"), t.System)
		lead = "; "
	}
	return text + "."
}

func (p *printer) trusted(all []linkcheck.Trust) {
	for _, t := range all {
		p.text("Known by name only, as part of " + t.System + ": " + strings.Join(t.Libraries, ", "))
	}
}

func (p *printer) audit(a *Audit) {
	for _, root := range a.Closures {
		p.gap()
		p.line(span{bold, root.Name}, span{faint, " [" + root.Reason + "]"})
		p.needs(root.Needs, "")
	}
	if a.Bundle != nil {
		p.bundle(a.Bundle)
	}
}

func (p *printer) needs(needs []linkcheck.Loaded, indent string) {
	for i, need := range needs {
		branch, below := "├── ", "│   "
		if i == len(needs)-1 {
			branch, below = "└── ", "    "
		}
		name, where, reason := need.Name, " => "+need.Path, faint
		if need.Dlopen {
			name += " (dlopen)"
		}
		if need.Path == "" {
			where, reason = "", red
		}
		p.line(span{faint, indent + branch}, span{plain, name + where}, span{reason, " [" + need.Reason + "]"})
		p.needs(need.Needs, indent+below)
	}
}

func (p *printer) bundle(b *Bundle) {
	verb := "copied "
	if b.DryRun {
		verb = "would copy "
	}
	for _, c := range b.Copies {
		p.line(span{plain, verb + c.To}, span{faint, " from " + c.From})
	}
	if len(b.Copies) == 0 {
		p.text("Nothing to copy.")
	}
	if verb = "set"; b.DryRun {
		verb = "would set"
	}
	for _, e := range b.Edits {
		change := span{plain, verb + " the " + e.Kind + " of " + e.File + " to " + cmp.Or(e.After, "nothing")}
		if e.Before == "" {
			p.line(change)
		} else {
			p.line(change, span{faint, " from " + e.Before})
		}
	}
	if b.LibraryPath != "" {
		p.text("Run it with " + b.LibraryPath + " on LD_LIBRARY_PATH: its run paths do not lead there. --relocate sets ones that do.")
	}
}

func (p *printer) baselines(all []linkcheck.OldestBaseline) {
	for _, b := range all {
		text := "Oldest baseline"
		if b.Artifact != "" {
			text += " of " + b.Artifact
		}
		if text += ": " + b.Name; len(b.Distributions) > 0 {
			text += " (" + strings.Join(b.Distributions, ", ") + " and later)"
		}
		p.text(text)
		for _, use := range b.RaisedBy {
			p.text("  " + use.Version + " for " + cmp.Or(p.some(use.Symbols, linkcheck.Demangle), "relocations") + " in " + p.some(use.Files, strings.Clone))
		}
		if len(b.Libraries) > 0 {
			p.text("  The machine must also have " + p.some(b.Libraries, strings.Clone))
		}
	}
}

// some lists the first few names, or with -v all.
func (p *printer) some(names []string, spell func(string) string) string {
	const most = 4
	var shown []string
	for i, name := range names {
		if i == most && len(names) > most+1 && !p.Verbose {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
		}
		shown = append(shown, spell(name))
	}
	return strings.Join(shown, ", ")
}
