package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

var missingRuntime = &Rule{
	Name:    "missing-runtime",
	Summary: "The symbol belongs to a system or compiler runtime that is not on the link line.",
	Explanation: `The compiler driver adds only some runtimes by itself. The C driver leaves out libm and libstdc++,
and neither driver adds libatomic. Options such as --coverage, -fsanitize and -fopenmp bring their
runtime only if the link is given them too.`,
	diagnose: diagnoseRuntime,
}

// instrumentation maps the prefix of a runtime's symbols to the option that compiles and links it.
var instrumentation = [][2]string{
	{"__gcov_", "--coverage"}, {"llvm_gcda_", "--coverage"}, {"llvm_gcov_", "--coverage"},
	{"__llvm_profile_", "-fprofile-instr-generate"},
	{"__asan_", "-fsanitize=address"}, {"__tsan_", "-fsanitize=thread"}, {"__ubsan_", "-fsanitize=undefined"},
	{"__msan_", "-fsanitize=memory"}, {"__hwasan_", "-fsanitize=hwaddress"}, {"__lsan_", "-fsanitize=leak"},
	{"GOMP_", "-fopenmp"}, {"omp_", "-fopenmp"}, {"__kmpc_", "-fopenmp"},
}

var runtimeLibraries = strings.Fields("m atomic stdc++ stdc++fs pthread dl rt util resolv gcc_s gfortran quadmath c++")

func instrumentationOption(symbol string) string {
	for _, entry := range instrumentation {
		if strings.HasPrefix(symbol, entry[0]) {
			return entry[1]
		}
	}
	return ""
}

func diagnoseRuntime(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() || len(q.projectDefinitions()[f.Symbol]) > 0 && q.providerFor(f) != nil {
		return nil
	}
	if option := instrumentationOption(f.Symbol); option != "" {
		return &cause{key: keyOf(option, f.originKey()), describe: func(g group) account { return q.describeInstrumentation(g, option) }}
	}
	for _, name := range runtimeLibraries {
		for _, dir := range q.searchDirs(f) {
			for _, suffix := range []string{".so", ".a"} {
				if q.defines(filepath.Join(dir, "lib"+name+suffix), f.Symbol) {
					return &cause{key: keyOf(name, f.originKey()), describe: func(g group) account { return q.describeRuntime(g, name) }}
				}
			}
		}
	}
	return nil
}

func (q *inquiry) describeRuntime(g group, name string) account {
	user := g[0].origin.target
	told := account{
		reason: "lib" + name + " is not linked", at: definitionOf(user), libraries: []string{"-l" + name},
		notes: []string{q.uses(g), chain(q.path(g[0].link.Target, user))},
	}
	if name == "stdc++" && q.Plan.Cache["CMAKE_CXX_COMPILER"] != "" {
		told.notes = append(told.notes, "CMake sees no C++ in this link, so it runs the C driver, which adds no C++ runtime.")
		if user != nil && user.Imported && user.Type == graph.StaticLibrary {
			told.remedies = append(told.remedies, newRemedy("tell CMake that "+user.Name+" holds C++",
				patch.SetProperty{Target: user, Name: "IMPORTED_LINK_INTERFACE_LANGUAGES", Value: "CXX"}))
		}
		asCXX := newRemedy("link " + prose.List(names(g.homes()), 3) + " as C++")
		for _, home := range g.homes() {
			asCXX.changes = append(asCXX.changes, patch.SetProperty{Target: home, Name: "LINKER_LANGUAGE", Value: "CXX"})
		}
		told.remedies = append(told.remedies, asCXX)
	}
	if name == "dl" {
		name = "${CMAKE_DL_LIBS}"
	}
	if user != nil && user.Imported {
		told.remedies = append(told.remedies, linkDirectly([]*graph.Target{user}, name))
	}
	told.remedies = append(told.remedies, linkDirectly(q.consumers(g, nil), name))
	return told
}

func (q *inquiry) describeInstrumentation(g group, option string) account {
	user := q.consumers(g, nil)[0]
	told := account{
		reason: "the code is compiled with " + option + ", but not linked with it", at: definitionOf(user),
		notes: []string{q.uses(g), chain(q.path(g[0].link.Target, g[0].origin.target))},
	}
	if source := q.sourceOf(user, option); source.stack != nil {
		told.at = source.blame
	}
	for _, call := range q.Plan.Calls {
		at := slices.Index(call.Args, option)
		if at > 0 && call.Stack[0].Command == "target_link_options" && q.ownerOf(call) == user && scopeBefore(call.Args[:at]) == graph.Private {
			told.at = blame{stack: call.Stack, item: option, keyword: true, label: "stops here"}
			told.remedies = []remedy{newRemedy("pass the option on to whatever links "+user.Name, patch.Rescope{Stack: call.Stack, Item: option, To: graph.Public})}
		}
	}
	for _, targets := range [][]*graph.Target{q.consumers(g, nil), g.targets()} {
		add := newRemedy("link " + prose.List(names(targets), 3) + " with " + option)
		for _, target := range targets {
			visibility := graph.Public
			if target.Type == graph.Executable {
				visibility = graph.Private
			}
			add.changes = append(add.changes, patch.AddLinkOption{Target: target, Visibility: visibility, Option: option})
		}
		told.remedies = append(told.remedies, add)
	}
	return told
}
