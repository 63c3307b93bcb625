package audit

import (
	"path"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

var notMovable = rule{&diag.Rule{
	Name:    "not-movable",
	Command: diag.Audit,
	Summary: "A self-contained folder works only at its present place, or on this machine.",
	Explanation: `With --self-contained or a target, the folder is taken to be moved. An absolute path into it then leads nowhere,
whether it is in a run path, in DT_NEEDED, in a symbolic link or names the interpreter. So does an interpreter in a
package store. It is a warning, since the folder may be meant for one fixed place.`,
}, func(r reporter) {
	if !r.confined && !r.options.rootIsTarget || r.Top == "/" {
		return
	}
	for _, b := range r.binaries {
		reportOwnPaths(r, b)
		for _, link := range b.aliases {
			reportLink(r, link, b)
		}
	}
}}

func (r reporter) unmovable(file, reason string) *cause {
	c, _ := r.cause(finding.Warning, reason)
	c.effect, c.Reason = "may not work once it is moved", reason
	c.Files.Add(r.display(file))
	return c
}

// leadsInside is true of an absolute path that holds only while the subject stays where it is.
func (inv *inventory) leadsInside(name string) bool {
	return path.IsAbs(name) && inv.treeOf(inv.realPath(name)) != nil
}

func reportOwnPaths(r reporter, b *binary) {
	entries, _ := runPathOf(b.module)
	for _, entry := range entries {
		relative := fromOrigin(path.Dir(b.path), r.realPath(entry))
		if r.leadsInside(entry) && !slices.ContainsFunc(entries, func(other string) bool { return canonical(other) == relative }) {
			c := r.unmovable(b.path, "the run path has "+entry)
			r.host.runPaths.edit(&c.Diagnostic, b).replaced[entry] = relative
		}
	}
	for _, name := range b.module.Needed {
		if r.leadsInside(name) {
			c := r.unmovable(b.path, "it needs "+name+" by that path")
			c.Libraries.Add(name)
			r.host.runPaths.step(&c.Diagnostic, "need it by name", load.ShellCommand("patchelf", "--replace-needed", name, path.Base(name), r.fileArgument(b)))
			r.host.runPaths.edit(&c.Diagnostic, b).last.Add(fromOrigin(path.Dir(b.path), r.realPath(path.Dir(name))))
		}
	}
	// A missing interpreter, or one that a policy rules out, has a finding already.
	name := b.module.Interpreter
	_, absent := r.FS.RealPath(name)
	if b.module.Program && name != "" && absent == nil && !loader.IsUsualInterpreter(name, b.module.Arch) && (r.leadsInside(name) || len(r.policies) == 0 && !r.closed) {
		c := r.unmovable(b.path, "its interpreter is "+name)
		c.Libraries.Add(name)
		if r.leadsInside(name) {
			c.Advice.Add("start it from a script that runs the shipped loader with --library-path")
		} else {
			r.host.fixInterpreter(&c.Diagnostic, b)
		}
	}
}

func reportLink(r reporter, link string, b *binary) {
	switch target := r.Link(link); {
	case r.treeOf(path.Dir(link)) == nil:
	case r.treeOf(b.path) == nil:
		c := r.unmovable(link, "it is a symbolic link out of the folder")
		if r.Kind == artifact.Folder {
			r.host.runPaths.step(&c.Diagnostic, "put the file in its place", load.ShellCommand("cp", "--remove-destination", r.HostPath(b.path), r.argument(link)))
		}
	case path.IsAbs(target):
		relative, _ := filepath.Rel(path.Dir(link), b.path)
		c := r.unmovable(link, "it is a symbolic link with an absolute target")
		r.host.runPaths.step(&c.Diagnostic, "make the link relative", load.ShellCommand("ln", "-sf", "--", relative, r.argument(link)))
	}
}
