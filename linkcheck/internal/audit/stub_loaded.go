package audit

import (
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
)

var stubLoaded = &Rule{
	Name:    "stub-loaded",
	Summary: "The loader takes a link-time stub in place of the real library.",
	Explanation: `A stub has the real library's SONAME and exports, so the load succeeds and the first call fails. It is
recognised by its folder, which toolkits name stubs. A GPU driver's library in a wheel or a self-contained
bundle counts too: if it is not a stub, it suits only one version of the kernel driver.`,
	check: func(a *auditor, r reporter) {
		var realPaths map[string]string
		for _, s := range a.scenes {
			for _, object := range s.fresh() {
				target := memo.Get(&realPaths, object.Path, func() string { return a.realPath(object.Path) })
				if (object != s.entry || s.kind == opened) && (isStub(object.Path) || isStub(target)) && !isStub(s.file.path) {
					reportStub(r, s, object)
				} else if (a.options.SelfContained || a.Kind == artifact.Wheel) && !a.closed && object != s.entry &&
					loader.IsHostDriver(object.Name) && a.memberOf(object) != nil {
					reportShippedDriver(r, s, object)
				}
			}
		}
	},
}

func reportStub(r reporter, s *scene, stub *loader.Object) {
	c, isNew := r.failure(s, finding.Warning, r.realPath(stub.Path))
	if c.effect = "may fail"; isNew {
		c.reason = "it loads a stub of " + stub.Name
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

func reportShippedDriver(r reporter, s *scene, driver *loader.Object) {
	c, _ := r.failure(s, finding.Warning, r.realPath(driver.Path))
	c.effect, c.reason = "may fail", "it loads a shipped "+driver.Name+" in place of the machine's own"
	c.libraries.add(driver.Name)
	c.note(r.winner(driver))
	c.advise("leave " + r.objectName(driver) + " out")
}
