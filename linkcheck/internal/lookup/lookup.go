// Package lookup answers what rules and queries ask about a project: which edges lead where, which
// command set a flag, and who defines a symbol.
package lookup

import "linkgraph/linkcheck/internal/replay"

// Project is a replayed plan with its indexes, which are filled on first use. It is not for concurrent use.
type Project struct {
	*replay.Result
	Routes    *Routes
	Commands  *Commands
	Providers *Providers
}

// New indexes nothing yet.
func New(result *replay.Result) Project {
	routes := &Routes{graph: result.Plan.Graph}
	return Project{result, routes, &Commands{result.Plan, routes}, &Providers{result: result, routes: routes}}
}
