package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

// needsDriver adds the drivers that a file opens at run time to those in DT_NEEDED.
var needsDriver = rule{load.HostDriver.Audit, func(r reporter) {
	r.reportShared(load.HostDriver)
	for _, failed := range r.loads.unopened {
		if slices.ContainsFunc(failed.names, r.leftToHost) {
			f := loader.Failure{Kind: loader.HostLibrary, Process: failed.in.Process, Name: failed.names[0], By: failed.caller}
			c, _ := r.cause(finding.Note, load.HostDriver.Cause(r.host, f))
			load.HostDriver.Describe(&c.Diagnostic, r.host, f)
			c.Files.Add(r.fileName(failed.caller))
			c.Libraries.Add(failed.names...)
		}
	}
}}
