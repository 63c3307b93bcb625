package replay_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/testdata/plantest"
)

type outcomes = map[string]replay.Outcome

func linkOutcomes(t *testing.T, project *plantest.Project, kind linker.Kind) (got outcomes, reasons map[string]string) {
	t.Helper()
	result, err := project.Replay(kind)
	if err != nil {
		t.Fatal(err)
	}
	got, reasons = outcomes{}, map[string]string{}
	for _, link := range result.Links {
		got[link.Target.Name], reasons[link.Target.Name] = link.Verdict.Link, link.Verdict.Reason
		if link.Verdict.Load == replay.Passes && link.Verdict.Link != replay.Passes {
			t.Errorf("%s starts, but its link is not sure: %+v", link.Target.Name, link.Verdict)
		}
	}
	return got, reasons
}

// chain is app -> net (shared) -> log (static), beside a library that none of them uses.
func chain(t *testing.T, log string) *plantest.Project {
	return plantest.New(t,
		plantest.Static("log", log), plantest.Shared("net", "net_open >log_open").Links("log").LinkOptions("--no-undefined"),
		plantest.App(">net_open").Links("net"), plantest.Shared("idle", "idle"))
}

func TestAPassIsAsStrongAsItsWeakestInput(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(p *plantest.Project, log *build.Unit)
		reason string
	}{
		{"edited source", func(p *plantest.Project, _ *build.Unit) { p.Write("log.c", "") }, "log.c"},
		{"edited header", func(p *plantest.Project, _ *build.Unit) { p.Write("log/log.h", "") }, "log/log.h"},
		{"no object", func(_ *plantest.Project, log *build.Unit) { os.Remove(log.Object) }, "not compiled"},
		{"other flags", func(p *plantest.Project, log *build.Unit) { p.History.Makers[log] = build.OtherCommand }, "flags"},
		{"no record", func(p *plantest.Project, log *build.Unit) { p.History.Makers[log] = build.Unrecorded }, "no record"},
		{"doubtful command", func(p *plantest.Project, _ *build.Unit) { p.Product("net").Doubt = "the copy differs" }, "the copy differs"},
		{"unreadable command", func(p *plantest.Project, _ *build.Unit) {
			p.Product("net").Link, p.Product("net").Unreadable = nil, "it has a pipe"
		}, "net"},
	} {
		t.Run(test.name, func(t *testing.T) {
			project := chain(t, "log_open")
			if got, _ := linkOutcomes(t, project, ""); !maps.Equal(got, outcomes{"net": replay.Passes, "app": replay.Passes, "idle": replay.Passes}) {
				t.Fatalf("before the change: %v", got)
			}
			test.change(project, project.Product("log").Units[0])
			got, reasons := linkOutcomes(t, project, "")
			if !maps.Equal(got, outcomes{"net": replay.Unknown, "app": replay.Unknown, "idle": replay.Passes}) || !strings.Contains(reasons["app"], test.reason) {
				t.Errorf("got %v, because %q", got, reasons)
			}
		})
	}
}

func TestAFailureIsCertainOnlyOnCurrentObjects(t *testing.T) {
	project := chain(t, "log_start")
	if got, reasons := linkOutcomes(t, project, ""); got["net"] != replay.Fails || got["app"] == replay.Passes || got["idle"] != replay.Passes {
		t.Errorf("got %v, because %q", got, reasons)
	}
	project.Write("log.c", "")
	if got, reasons := linkOutcomes(t, project, ""); got["net"] != replay.MayFail || got["app"] == replay.Passes || got["app"] == replay.Fails {
		t.Errorf("after an edit: got %v, because %q", got, reasons)
	}
}

// The verdicts are those of nvcc 12.9 and of Clang 19 for HIP, which fail in the device link if a device function is missing.
func TestADeviceLinkIsNeededAndNeverPassed(t *testing.T) {
	const cuda, hip = "__cudaRegisterLinkedBinary_0_blur_cu", "__hip_fatbin_0"
	for _, test := range []struct {
		symbol, words string
		want          replay.Outcome
	}{
		{cuda, "", replay.Fails},
		{cuda, "CMakeFiles/app.dir/cmake_device_link.o", replay.Unknown},
		{hip, "-fgpu-rdc", replay.Fails},
		{hip, "--hip-link", replay.Fails},
		{hip, "--hip-link -fgpu-rdc -fno-gpu-rdc", replay.Fails},
		{hip, "--hip-link -fgpu-rdc", replay.Unknown},
	} {
		project := plantest.New(t, plantest.Static("blur", "blur >"+test.symbol), plantest.App(">blur").Links("blur"))
		if test.symbol == cuda {
			project.Product("blur").Units[0].Language = "CUDA"
		}
		command := project.Product("app").Link
		command.Args = append(command.Args, strings.Fields(test.words)...)
		got, reasons := linkOutcomes(t, project, "")
		if got["app"] != test.want || test.want == replay.Unknown && !strings.Contains(reasons["app"], "device code") {
			t.Errorf("%s with %q: got %v, because %q", test.symbol, test.words, got, reasons)
		}
	}
}

func TestAStalePlanPassesNothing(t *testing.T) {
	project := chain(t, "log_open")
	project.Plan.Stale = true
	if got, _ := linkOutcomes(t, project, ""); !maps.Equal(got, outcomes{"net": replay.Unknown, "app": replay.Unknown, "idle": replay.Unknown}) {
		t.Errorf("got %v", got)
	}
}

func TestADamagedObjectGivesNoVerdict(t *testing.T) {
	project := chain(t, "log_open")
	object := project.Product("app").Units[0].Object
	if err := os.Truncate(object, 100); err != nil {
		t.Fatal(err)
	}
	if _, err := project.Replay(""); err == nil || !strings.Contains(err.Error(), object) {
		t.Errorf("got %v", err)
	}
}

func TestEachLinkerHasItsOwnVerdict(t *testing.T) {
	project := plantest.New(t, plantest.Static("log", "log_open"), plantest.Static("net", "net_open >log_open"), plantest.App(">net_open").Links("log", "net"))
	for kind, want := range map[linker.Kind]replay.Outcome{linker.BFD: replay.Fails, linker.Gold: replay.Fails, linker.LLD: replay.Passes, linker.Mold: replay.Passes} {
		if got, _ := linkOutcomes(t, project, kind); got["app"] != want {
			t.Errorf("%s: got %v, want %v", kind, got["app"], want)
		}
	}
}
