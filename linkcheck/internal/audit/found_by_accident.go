package audit

import (
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

var foundByAccident = rule{&diag.Rule{
	Name:    "found-by-accident",
	Command: diag.Audit,
	Summary: "A library cannot find what it needs, and loads only because another file asked for it first.",
	Explanation: `The loader does not search for a name that is loaded already. When an unrelated library loaded it, this
is a warning: a change of order or of that library breaks the load. When the program or a library further up
the same chain did, it is a note.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		for _, by := range s.fresh() {
			if r.binaryOf(by) == nil || s.NoLoader {
				continue
			}
			for _, name := range by.Module.Needed {
				object := s.Loaded(name)
				if object == nil || object.Parent == by || loader.IsCoreRuntime(name) || s.lacks(name) {
					continue
				}
				if found, _ := s.Search(by, name); found == "" {
					reportAccident(r, accident{s, by, object, name})
				}
			}
		}
	}
	for _, lucky := range r.loads.accidents {
		reportAccident(r, lucky)
	}
}}

// accident says that by would not find object by itself, under name.
type accident struct {
	in         *loadContext
	by, object *loader.Object
	name       string
}

func reportAccident(r reporter, lucky accident) {
	by, object := lucky.by, lucky.object
	if object.Parent == nil || object.Found.Rule == loader.StandIn || by.Found.Rule == loader.StandIn {
		return
	}
	severity := finding.Warning
	for above := by; above != nil; above = above.Parent {
		if above == object {
			return // it is loaded whenever by is
		}
		if above == object.Parent {
			severity = finding.Note
		}
	}
	c, isNew := r.accident(severity, r.realPath(object.Path), path.Base(object.Name), r.objectName(object.Parent))
	if isNew {
		c.Note(load.Taken(r.host, object))
	}
	c.Files.Add(r.fileName(by))
	found := load.Copy{Path: path.Clean(object.Path), Outside: r.binaryOf(object) == nil}
	if b := r.binaryOf(by); b != nil && !found.Outside && path.Base(found.Path) != path.Base(lucky.name) {
		r.host.bringInReach(&c.Diagnostic, lucky.in.Process, by, path.Base(lucky.name), found, "make the link", "")
	} else if b != nil {
		r.host.runPaths.edit(&c.Diagnostic, b).last.Add(r.host.runPaths.entryFor(by, found))
	}
}

// accident words the finding for a library of any format, which first has loaded from file.
func (r reporter) accident(severity finding.Severity, file, name, first string) (c *cause, isNew bool) {
	if c, isNew = r.cause(severity, file); isNew {
		c.Reason = name + " is found only because " + first + " loads it first"
		c.Libraries.Add(name)
	}
	return c, isNew
}
