package objects_test

import (
	"os"
	"strings"
	"testing"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/testdata/plantest"
)

type project = plantest.Project

func setOf(t *testing.T, p *project) *objects.Set {
	t.Helper()
	result, err := p.Replay("")
	if err != nil {
		t.Fatal(err)
	}
	return result.Objects
}

func TestEvidence(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(*project, *build.Unit)
		want   objects.Kind
		reason string
	}{
		{"another source is edited", func(p *project, _ *build.Unit) { p.Write("log1.c", "") }, objects.Current, ""},
		{"a header that it does not include appears", func(p *project, _ *build.Unit) { p.Write("log/more.h", "") }, objects.Current, ""},
		{"its object is gone", func(_ *project, u *build.Unit) { os.Remove(u.Object) }, objects.Missing, objects.NotCompiled},
		{"its source is edited", func(p *project, _ *build.Unit) { p.Write("log.c", "") }, objects.Stale, "log.c"},
		{"its header is edited", func(p *project, _ *build.Unit) { p.Write("log/log.h", "") }, objects.Stale, "log/log.h"},
		{"its header is gone", func(p *project, _ *build.Unit) { os.Remove(p.Plan.SourceDir + "/log/log.h") }, objects.Stale, "log/log.h"},
		{"CMake will write its header again", func(p *project, _ *build.Unit) {
			p.Plan.Overlay = map[string]string{p.Plan.SourceDir + "/log/log.h": "#define NEW"}
		}, objects.Stale, "log/log.h"},
		{"its header links to one that will be written again", func(p *project, u *build.Unit) {
			link, header := p.Plan.SourceDir+"/link.h", p.Plan.SourceDir+"/log/log.h"
			if err := os.Symlink(header, link); err != nil {
				t.Fatal(err)
			}
			p.History.Included[u], p.Plan.Overlay = []string{link}, map[string]string{header: "#define NEW"}
		}, objects.Stale, "link.h"},
		{"its command changed", func(p *project, u *build.Unit) { p.History.Makers[u] = build.OtherCommand }, objects.Reflagged, "log.c"},
		{"its command is unrecorded", func(p *project, u *build.Unit) { p.History.Makers[u] = build.Unrecorded }, objects.Unrecorded, "log.c"},
		{"its headers are unrecorded", func(p *project, u *build.Unit) { delete(p.History.Included, u) }, objects.Unrecorded, "log.c"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := plantest.New(t, plantest.Static("log", "log_open", "log_close"))
			unit := p.Product("log").Units[0]
			test.change(p, unit)
			got := setOf(t, p).Evidence(unit)
			if got.Kind != test.want || !strings.Contains(got.Reason, test.reason) || got.Proves() != (test.reason == "") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestOpenTellsDamageFromAbsence(t *testing.T) {
	p := plantest.New(t, plantest.Static("log", "log_open", "log_close", "log_flush"))
	units := p.Product("log").Units
	os.Remove(units[1].Object)
	p.Write(units[2].Object, "\x7fELF")
	set := setOf(t, p)
	if object, err := set.Open(units[0]); err != nil || object.Definition("log_open") == nil {
		t.Errorf("a sound object gives %v", err)
	}
	if object, err := set.Open(units[1]); object != nil || err != nil {
		t.Errorf("an absent object gives %v, %v", object, err)
	}
	if _, err := set.Open(units[2]); err == nil || !strings.Contains(err.Error(), units[2].Object) {
		t.Errorf("a damaged object gives %v", err)
	}
}
