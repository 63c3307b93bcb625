package link_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/rules/link"
	"linkgraph/linkcheck/testdata/plantest"
)

var (
	app      = plantest.App
	static   = plantest.Static
	shared   = plantest.Shared
	objects  = plantest.Objects
	prebuilt = plantest.Prebuilt
)

type targets = []plantest.Target

// diagnose describes each finding about a link, with the lines that its best fix adds.
func diagnose(t *testing.T, project *plantest.Project) []string {
	t.Helper()
	result, err := project.Replay("")
	if err != nil {
		t.Fatal(err)
	}
	diagnoses, err := link.Diagnose(t.Context(), lookup.New(result), project.Editor(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range diagnoses {
		if d.Phase != finding.Link {
			continue
		}
		text := fmt.Sprintf("%s %s %s", d.Severity, d.Rule, strings.Join(d.Targets, ","))
		for _, fix := range d.Fixes[:min(len(d.Fixes), 1)] {
			for _, line := range fix.Lines {
				if line.Added {
					text += " + " + line.Text
				}
			}
		}
		got = append(got, strings.ReplaceAll(text, project.Plan.SourceDir, "$SRC"))
	}
	return got
}

// The fixtures in testdata/rules hold the same rules against the real linkers.
var cases = []struct {
	want            string
	fails, nearMiss targets
	// files are written beside the sources.
	files map[string]string
}{{
	want:     "error archive-cycle app + target_link_libraries(log PRIVATE net)",
	fails:    targets{static("net", "net_open >log_open", "net_name").Links("log"), static("log", "log_open >net_name"), app(">net_open").Links("net")},
	nearMiss: targets{static("net", "net_open >log_open", "net_name").Links("log"), static("log", "log_open >net_name"), app(">net_open >net_name").Links("net")},
}, {
	want:     "error archive-order app + target_link_libraries(net PRIVATE log)",
	fails:    targets{static("log", "log_open"), static("net", "net_open >log_open"), app(">net_open").Links("log", "net")},
	nearMiss: targets{static("log", "log_open"), static("net", "net_open >log_open"), app(">net_open").Links("net", "log")},
}, {
	want:     "error as-needed-dropped app + target_link_libraries(app PRIVATE $SRC/sdk/liblog.so)",
	fails:    targets{prebuilt("liblog.so", "sdk/liblog.so", "log_open"), app(">log_open").LinkOptions("--as-needed", "$SRC/sdk/liblog.so")},
	nearMiss: targets{prebuilt("liblog.so", "sdk/liblog.so", "log_open"), app(">log_open").LinkOptions("--no-as-needed", "$SRC/sdk/liblog.so")},
}, {
	want:     "error cxx-abi-mismatch app",
	fails:    targets{static("log", "_Z8log_openSs"), app(">" + newString).Links("log")},
	nearMiss: targets{static("log", newString), app(">" + newString).Links("log")},
}, {
	want:     "error duplicate-symbol app",
	fails:    targets{static("log", "log_open sum"), static("net", "net_open sum"), app(">log_open >net_open").Links("log", "net")},
	nearMiss: targets{static("log", "log_open sum"), static("net", "net_open weak:sum"), app(">log_open >net_open").Links("log", "net")},
}, {
	want:     "error extern-c-mismatch app",
	fails:    targets{static("log", "log_open"), app(">_Z8log_openv").Links("log")},
	nearMiss: targets{static("log", "log_open"), app(">log_open").Links("log")},
}, {
	want:     "error hidden-symbol app",
	fails:    targets{shared("log", "hidden:log_open"), app(">log_open").Links("log")},
	nearMiss: targets{static("log", "hidden:log_open"), app(">log_open").Links("log")},
}, {
	want:     "error incomplete-imported-target app + set_property(TARGET Sdk::net APPEND PROPERTY INTERFACE_LINK_LIBRARIES Sdk::log)",
	fails:    targets{importedLog, importedNet, app(">net_open").Links("Sdk::net")},
	nearMiss: targets{importedLog, importedNet.Links("INTERFACE Sdk::log"), app(">net_open").Links("Sdk::net")},
}, {
	want:     "error library-not-found app",
	fails:    targets{prebuilt("", "sdk/libtrace.a", "trace"), app("").Links("trace")},
	nearMiss: targets{prebuilt("", "sdk/libtrace.a", "trace"), app("").Links("trace").LinkOptions("-L$SRC/sdk")},
}, {
	want:     "error missing-edge app + target_link_libraries(net PRIVATE log)",
	fails:    targets{static("log", "log_open"), static("net", "net_open >log_open"), app(">net_open").Links("net")},
	nearMiss: targets{static("log", "log_open"), static("net", "net_open >log_open"), app("").Links("net")},
}, {
	want:     "error missing-rtti app",
	fails:    targets{static("log", "_ZTV4Sink").CompileOptions("-fno-rtti"), app(">_ZTV4Sink >_ZTI4Sink").Links("log")},
	nearMiss: targets{static("log", "_ZTV4Sink").CompileOptions("-fno-rtti"), app(">_ZTV4Sink").Links("log")},
}, {
	want:     "error missing-runtime app + target_link_libraries(app PRIVATE m)",
	fails:    targets{prebuilt("libm.so.6", "sys/libm.so", "cos"), app(">cos").LinkOptions("-L$SRC/sys")},
	nearMiss: targets{prebuilt("libm.so.6", "sys/libm.so", "cos"), app(">cos").Links("m").LinkOptions("-L$SRC/sys")},
}, {
	want:     "error misspelt-target app + target_link_libraries(app PRIVATE logging)",
	fails:    targets{static("logging", "log_open"), app(">log_open").Links("loging")},
	nearMiss: targets{static("logging", "log_open"), app(">log_open").Links("logging")},
}, {
	want:     "error needed-not-found app + target_link_libraries(pool INTERFACE $<LINK_ONLY:libgpu.so.1>)",
	fails:    targets{prebuilt("libgpu.so.1", "sdk/libgpu.so", "gpu_alloc").Imported(), pool, app(">pool_grow").Links("pool").LinkOptions("-rpath-link=$SRC/sdk")},
	nearMiss: targets{prebuilt("libgpu.so.1", "sdk/libgpu.so.1", "gpu_alloc").Imported(), pool, app(">pool_grow").Links("pool").LinkOptions("-rpath-link=$SRC/sdk")},
}, {
	want:     "error non-pic-code net + set_target_properties(log PROPERTIES POSITION_INDEPENDENT_CODE ON)",
	fails:    targets{static("log", "log_open &log_level", "log_level"), shared("net", "net_open >log_open").Links("log")},
	nearMiss: targets{static("log", "log_open >log_level", "log_level"), shared("net", "net_open >log_open").Links("log")},
}, {
	want:     "warning not-analysed app",
	fails:    targets{app("").LinkOptions("--just-symbols=rom")},
	nearMiss: targets{app("").LinkOptions("--gc-sections")},
}, {
	want:     "error object-library-not-linked app + target_link_libraries(app PRIVATE net log)",
	fails:    targets{objects("log", "log_open"), objects("net", "net_open >log_open").Links("log"), app(">net_open").Links("net")},
	nearMiss: targets{objects("log", "log_open"), objects("net", "net_open >log_open").Links("log"), app(">net_open").Links("net", "log")},
}, {
	want:     "error private-dependency app + target_link_libraries(net PUBLIC log)",
	fails:    targets{shared("log", "log_open"), shared("net", "net_open >log_open").Links("log"), app(">net_open >log_open").Links("net")},
	nearMiss: targets{shared("log", "log_open"), shared("net", "net_open >log_open").Links("PUBLIC log"), app(">net_open >log_open").Links("net")},
}, {
	want:     "error rejected-option app",
	fails:    targets{app("").LinkOptions("--no-such-option")},
	nearMiss: targets{app("").LinkOptions("--no-undefined")},
}, {
	want:     "error shared-library-in-static-link app",
	fails:    targets{shared("log", "log_open"), app(">log_open").Links("log").LinkOptions("-static")},
	nearMiss: targets{static("log", "log_open"), app(">log_open").Links("log").LinkOptions("-static")},
}, {
	want:     "error signature-mismatch app",
	fails:    targets{static("log", "_Z8log_openl"), app(">_Z8log_openi").Links("log")},
	nearMiss: targets{static("log", "_Z8log_openi"), app(">_Z8log_openi").Links("log")},
}, {
	want:     "error undefined-symbol app",
	fails:    targets{app(">log_open", "static:log_open")},
	nearMiss: targets{app("weak:>log_open", "static:log_open")},
}, {
	want:     "error unlisted-source app + add_executable(app app.c log.c)",
	fails:    targets{app(">log_open")},
	nearMiss: targets{app("")},
	files:    map[string]string{"log.c": "int log_open(void) { return 0; }\n"},
}, {
	want:     "error unusable-input app",
	fails:    targets{importedLog.WithoutIndex(), app(">log_open").Links("Sdk::log")},
	nearMiss: targets{importedLog, app(">log_open").Links("Sdk::log")},
}, {
	want:     "error version-script-mismatch log",
	fails:    targets{shared("log", "log_open").LinkOptions("--no-undefined-version", "--version-script=$SRC/log.map")},
	nearMiss: targets{shared("log", "log_open log_trace").LinkOptions("--no-undefined-version", "--version-script=$SRC/log.map")},
	files:    map[string]string{"log.map": "V1 { global: log_open; log_trace; local: *; };"},
}, {
	want:     "error wrapper-drops-members app + target_link_libraries(app PRIVATE net log)",
	fails:    targets{static("log", "log_open", "log_close"), shared("net", "net_open >log_open").Links("log"), app(">log_close").Links("net")},
	nearMiss: targets{static("log", "log_open log_close"), shared("net", "net_open >log_open").Links("log"), app(">log_close").Links("net")},
}, {
	want:     "error wrong-copy app + target_link_libraries(app PRIVATE $SRC/new/liblog.so)",
	fails:    targets{oldLog, newLog, app(">log_open").Links("log").LinkOptions("-L$SRC/old", "-L$SRC/new")},
	nearMiss: targets{oldLog, newLog, app(">log_open").Links("log").LinkOptions("-L$SRC/new", "-L$SRC/old")},
}}

const newString = "_Z8log_openNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

var (
	importedLog = prebuilt("Sdk::log", "sdk/liblog.a", "log_open").Imported()
	importedNet = prebuilt("Sdk::net", "sdk/libnet.a", "net_open >log_open").Imported()
	oldLog      = prebuilt("liblog.so", "old/liblog.so", "log_start")
	newLog      = prebuilt("liblog.so", "new/liblog.so", "log_open")
	pool        = shared("pool", "pool_grow >gpu_alloc").Links("libgpu.so.1")
)

func TestRules(t *testing.T) {
	for _, test := range cases {
		t.Run(strings.Fields(test.want)[1], func(t *testing.T) {
			findings := func(described targets) []string {
				project := plantest.New(t, described...)
				for name, text := range test.files {
					project.Write(name, text)
				}
				return diagnose(t, project)
			}
			if got := findings(test.fails); !slices.Equal(got, []string{test.want}) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if got := findings(test.nearMiss); len(got) > 0 {
				t.Errorf("the near miss gives %q", got)
			}
		})
	}
}
