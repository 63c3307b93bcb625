package audit

import (
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

var stubLoaded = &Rule{
	Name:    "stub-loaded",
	Summary: "The loader takes a link-time stub in place of the real library.",
	Explanation: `A stub has the real library's SONAME and exports, so the load succeeds and the first call fails. It is
recognised by its folder, which toolkits name stubs.`,
	check: func(a *auditor, r reporter) {
		real := map[string]string{}
		for _, s := range a.scenes {
			for _, object := range s.fresh() {
				if real[object.Path] == "" {
					real[object.Path] = a.realPath(object.Path)
				}
				if (object != s.entry || s.kind == opened) && (isStub(object.Path) || isStub(real[object.Path])) && !isStub(s.file.path) {
					reportStub(r, s, object)
				}
			}
		}
	},
}

func reportStub(r reporter, s *scene, stub *loader.Object) {
	c, isNew := r.failure(s, finding.Warning, r.realPath(stub.Path))
	if isNew {
		c.effect, c.reason = "may fail", "it loads a stub of "+stub.Name
		c.libraries.add(stub.Name)
		c.note(r.winner(stub))
	}
	owner := stub.Found.Owner
	if owner == nil || r.memberOf(owner) == nil || !isStub(stub.Path) {
		c.advise("keep " + r.display(path.Clean(stub.Path)) + " out of the loader's reach")
		return
	}
	m := r.memberOf(owner)
	entries, _ := runPathOf(m.shared)
	for _, entry := range entries {
		if isStubsDir(entry) {
			r.mend(c, m).dropped.add(entry)
			r.mend(c, m).explained.add(entry)
		}
	}
}
