package audit

import (
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

// stubLoaded also counts a driver's library in what is meant to run on any machine.
var stubLoaded = rule{load.StubLoaded.Audit, func(r reporter) {
	r.reportShared(load.StubLoaded)
	if r.closed || !r.options.SelfContained && r.Kind != artifact.Wheel {
		return
	}
	for _, s := range r.loads.contexts {
		for _, object := range s.fresh() {
			if object != s.entry && loader.IsHostDriver(object.Name) && r.binaryOf(object) != nil && !loader.IsStub(object.Path) && !loader.IsStub(r.realPath(object.Path)) {
				reportShippedDriver(r, s, object)
			}
		}
	}
}}

func reportShippedDriver(r reporter, s *loadContext, driver *loader.Object) {
	c, _ := r.failure(s, finding.Warning, r.realPath(driver.Path))
	c.effect, c.Reason = load.StubLoaded.Effect, "it loads a shipped "+driver.Name+" in place of the machine's own"
	c.Libraries.Add(driver.Name)
	c.Note(load.Taken(r.host, driver))
	c.Advice.Add("leave " + r.objectName(driver) + " out")
}
