package report

import (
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
	return text + "."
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
	if b.LibraryPath != "" {
		p.text("Run it with " + b.LibraryPath + " on LD_LIBRARY_PATH: its run paths do not lead there. `linkgraph audit` suggests ones that do.")
	}
}
