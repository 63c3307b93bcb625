package patch

import (
	"slices"

	"linkgraph/graph"
)

// AddInstall adds a call of install() under another command. A ${VARIABLE} in Args is written as a reference.
type AddInstall struct {
	After graph.Stack
	Args  []string
}

func (c AddInstall) statement() statement {
	s := statement{name: "install"}
	for _, arg := range c.Args {
		s.args = append(s.args, quote(arg))
	}
	return s
}

func (c AddInstall) describe(*Editor) string { return toAdd(c.statement()) }

func (c AddInstall) apply(p *plan) bool {
	a, ok := p.anchorAfter(c.After, &graph.Target{})
	if a.needs = nil; ok {
		p.add(a, c.statement())
	}
	return ok
}

// InstallWith adds a target to an install(TARGETS) call.
type InstallWith struct {
	Call   graph.Stack
	Target *graph.Target
}

func (c InstallWith) describe(e *Editor) string {
	return "add " + quoteExpanded(c.Target.Name) + " to install(TARGETS)" + e.at(c.Call)
}

var installKeywords = []string{
	"EXPORT", "DESTINATION", "LIBRARY", "ARCHIVE", "RUNTIME", "OBJECTS", "FRAMEWORK", "BUNDLE", "PUBLIC_HEADER", "PRIVATE_HEADER",
	"RESOURCE", "FILE_SET", "INCLUDES", "COMPONENT", "CONFIGURATIONS", "PERMISSIONS", "OPTIONAL", "EXCLUDE_FROM_ALL",
}

func (c InstallWith) apply(p *plan) bool {
	d := p.draftAt(c.Call)
	if d == nil || p.Condition != "" || !d.Is("install") || len(d.Args) < 2 || d.Args[0].Value != "TARGETS" {
		return false
	}
	// A variable after the first target may hold the keywords.
	last := 1
	for last+1 < len(d.Args) && !slices.Contains(installKeywords, d.Args[last+1].Value) && !hasVariable(d.Args[last+1]) {
		last++
	}
	d.insertAfter(last, quoteExpanded(c.Target.Name))
	return true
}
