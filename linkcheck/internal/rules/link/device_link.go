package link

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

// diagnoseDeviceLink knows relocatable device code by the symbols that only the device link defines.
func diagnoseDeviceLink(p *pass, f *failure) *cause {
	cuda, hip := replay.FromDeviceLink(f.Symbol)
	if !f.LacksSymbol() || !cuda && !hip {
		return nil
	}
	return &cause{key: keyOf("device link", originKey(f)), describe: func(g group) diagnostic {
		user, homes := f.Origin.Target, prose.List(names(g.homes()), 3)
		d := diagnostic{
			reason: "relocatable device code has had no device link", at: p.edgeTo(f.Link.Target, user),
			notes: []string{p.uses(g), lookup.Chain(p.Routes.Path(f.Link.Target, user))},
		}
		resolve := newFix("have " + homes + " do the device link")
		for _, home := range g.homes() {
			if cuda {
				resolve.changes = append(resolve.changes, patch.SetProperty{Target: home, Name: "CUDA_RESOLVE_DEVICE_SYMBOLS", Value: "ON"})
			} else {
				resolve.changes = append(resolve.changes, patch.AddLinkOption{Target: home, Visibility: graph.Private, Option: "SHELL:-fgpu-rdc --hip-link"})
			}
		}
		switch {
		case cuda && p.Plan.Cache["CMAKE_CUDA_COMPILER"] == "":
			d.fixes = []fix{newFix("enable CUDA and set CUDA_RESOLVE_DEVICE_SYMBOLS on " + homes + ", or get the library with its device link done")}
		case cuda && p.Builds(user) && user.Type == graph.StaticLibrary:
			d.fixes = []fix{resolve, newFix("have "+user.Name+" do its own device link", patch.SetProperty{Target: user, Name: "CUDA_RESOLVE_DEVICE_SYMBOLS", Value: "ON"})}
		default:
			d.fixes = []fix{resolve}
		}
		return d
	}}
}
