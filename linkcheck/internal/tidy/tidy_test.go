package tidy_test

import (
	"slices"
	"testing"

	"linkgraph/linkcheck/internal/tidy"
	"linkgraph/linkcheck/testdata/plantest"
)

func TestNotes(t *testing.T) {
	type targets = []plantest.Target
	app, zip := plantest.App, plantest.Static("zip", "zip_open")
	net := plantest.Shared("net", "net_open >zip_open").Links("PUBLIC zip")
	for _, test := range []struct {
		name    string
		targets targets
		change  func(*plantest.Project)
		want    []string
	}{
		{"unused", targets{zip, app("").Links("zip")}, nil, []string{"tidy-unused-link"}},
		{"called", targets{zip, app(">zip_open").Links("zip")}, nil, nil},
		{"unused, but edited since", targets{zip, app("").Links("zip")}, func(p *plantest.Project) { p.Write("app.c", "") }, []string{"app: app.c changed after the last compile"}},
		{"unused, but the plan is stale", targets{zip, app("").Links("zip")}, func(p *plantest.Project) { p.Plan.Stale = true }, []string{
			"zip: the listfiles changed after the tree was configured", "app: the listfiles changed after the tree was configured",
		}},
		{"unused, but its header is read", targets{zip, app("").Links("zip")}, func(p *plantest.Project) {
			unit := p.Product("app").Units[0]
			p.History.Included[unit] = append(p.History.Included[unit], p.Plan.SourceDir+"/zip/zip.h")
		}, nil},
		{"unused, but it brings what is called", targets{zip, plantest.Static("hub", "hub").Links("zip"), app(">zip_open").Links("hub")}, nil, nil},
		{"needlessly public", targets{zip, net, app(">net_open").Links("net")}, nil, []string{"tidy-needless-public"}},
		{"public, and the consumer calls it", targets{plantest.Shared("zip", "zip_open"), net, app(">net_open >zip_open").Links("net")}, nil, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			project := plantest.New(t, test.targets...)
			if test.change != nil {
				test.change(project)
			}
			result, err := project.Replay("")
			if err != nil {
				t.Fatal(err)
			}
			tidied, err := tidy.Run(t.Context(), result, project.Editor(), nil)
			var got []string
			for _, note := range tidied.Notes {
				got = append(got, note.Rule)
			}
			for _, left := range tidied.LeftOut {
				got = append(got, left.Target+": "+left.Reason)
			}
			if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}
