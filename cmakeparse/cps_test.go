package cmakeparse_test

import (
	"fmt"
	"testing"
)

func TestCPSPackagesGiveEdges(t *testing.T) {
	each(t, func(p *project) {
		p.needs("4.3")
		p.write("sdk/lib/liblow.a", "!<arch>\n")
		p.write("sdk/lib/libmid.a", "!<arch>\n")
		p.write("sdk/lib/cps/kit.cps", `{"name": "kit", "cps_version": "0.13.0", "cps_path": "@prefix@/lib/cps", "default_components": ["mid"],
  "components": {"low": {"type": "archive", "location": "@prefix@/lib/liblow.a", "link_libraries": ["m"]},
                 "mid": {"type": "archive", "location": "@prefix@/lib/libmid.a", "link_requires": [":low"]}}}`)
		p.start(`find_package(kit CONFIG REQUIRED PATHS ${PROJECT_SOURCE_DIR}/sdk)
target_link_libraries(kit::low INTERFACE dl)
add_executable(app main.c)
target_link_libraries(app PRIVATE kit)`)
		g := p.load().Graph
		var edges []string
		for _, name := range []string{"app", "kit", "kit::mid", "kit::low"} {
			for _, edge := range g.From(g.Find(name)) {
				edges = append(edges, fmt.Sprint(name, " ", edge.Visibility, " ", edge.To.Name, map[bool]string{true: " link-only"}[edge.LinkOnly]))
			}
		}
		equal(p, "edges", fmt.Sprintf("%q", edges),
			`["app PRIVATE kit" "kit INTERFACE kit::mid" "kit::mid INTERFACE kit::low link-only" "kit::low INTERFACE m" "kit::low INTERFACE dl"]`)
		equal(p, "file", g.Find("kit::low").File, p.source+"/sdk/lib/liblow.a")
	}, makefiles)
}
