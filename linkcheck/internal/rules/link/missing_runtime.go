package link

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var missingRuntime = rule{&diag.Rule{
	Name:    "missing-runtime",
	Command: diag.Check,
	Summary: "The symbol belongs to a system or compiler runtime that is not on the link line.",
	Explanation: `The compiler driver adds only some runtimes by itself. The C driver leaves out libm and libstdc++,
and neither driver adds libatomic. Options such as --coverage, -fsanitize and -fopenmp bring their
runtime only if the link is given them too.`,
}, diagnoseRuntime}

// instrumentation maps the prefix of a runtime's symbols to the option that compiles and links it.
var instrumentation = [][2]string{
	{"__gcov_", "--coverage"}, {"llvm_gcda_", "--coverage"}, {"llvm_gcov_", "--coverage"},
	{"__llvm_profile_", "-fprofile-instr-generate"},
	{"__asan_", "-fsanitize=address"}, {"__tsan_", "-fsanitize=thread"}, {"__ubsan_", "-fsanitize=undefined"},
	{"__msan_", "-fsanitize=memory"}, {"__hwasan_", "-fsanitize=hwaddress"}, {"__lsan_", "-fsanitize=leak"},
	{"GOMP_", "-fopenmp"}, {"omp_", "-fopenmp"}, {"__kmpc_", "-fopenmp"},
}

var runtimeLibraries = strings.Fields("m atomic stdc++ stdc++fs pthread dl rt util resolv gcc_s gfortran quadmath c++ objc gnat gphobos go")

func instrumentationOption(symbol string) string {
	for _, entry := range instrumentation {
		if strings.HasPrefix(symbol, entry[0]) {
			return entry[1]
		}
	}
	return ""
}

func diagnoseRuntime(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || len(p.Providers.Compiled()[f.Symbol]) > 0 && p.Providers.For(f) != nil {
		return nil
	}
	if option := instrumentationOption(f.Symbol); strings.HasPrefix(option, "-fsanitize=") && f.How == replay.ByLinker && f.Link == f.Home && !f.Home.Module.Program && linksWithSanitizer(f.Home, option) {
		return &cause{key: keyOf(option, "shared"), describe: func(g group) diagnostic { return describeSharedSanitizer(p, g) }}
	} else if option != "" {
		return &cause{key: keyOf(option, originKey(f)), describe: func(g group) diagnostic { return describeInstrumentation(p, g, option) }}
	}
	for _, name := range runtimeLibraries {
		for _, dir := range p.Providers.SearchDirs(f) {
			for _, suffix := range []string{".so", ".a"} {
				if p.Libraries.Offers(f.Home, filepath.Join(dir, "lib"+name+suffix), f.Symbol) {
					return &cause{key: keyOf(name, originKey(f)), describe: func(g group) diagnostic { return describeRuntime(p, g, name) }}
				}
			}
		}
	}
	return nil
}

func describeRuntime(p *pass, g group, name string) diagnostic {
	user := g[0].Origin.Target
	d := diagnostic{
		reason: "lib" + name + " is not linked", at: definitionOf(user), libraries: []string{"-l" + name},
		notes: []string{p.uses(g), lookup.Chain(p.Routes.Path(g[0].Link.Target, user))},
	}
	if name == "stdc++" && p.Plan.Cache["CMAKE_CXX_COMPILER"] != "" {
		d.notes = append(d.notes, "CMake sees no C++ in this link, so it runs the C driver, which adds no C++ runtime.")
		if user != nil && user.Imported && user.Type == graph.StaticLibrary {
			d.fixes = append(d.fixes, newFix("tell CMake that "+user.Name+" holds C++",
				patch.SetProperty{Target: user, Name: "IMPORTED_LINK_INTERFACE_LANGUAGES", Value: "CXX"}))
		}
		asCXX := newFix("link " + prose.List(names(g.homes()), 3) + " as C++")
		for _, home := range g.homes() {
			asCXX.changes = append(asCXX.changes, patch.SetProperty{Target: home, Name: "LINKER_LANGUAGE", Value: "CXX"})
		}
		d.fixes = append(d.fixes, asCXX)
	}
	if name == "dl" {
		name = "${CMAKE_DL_LIBS}"
	}
	if user != nil && user.Imported {
		d.fixes = append(d.fixes, linkDirectly([]*graph.Target{user}, name))
	}
	d.fixes = append(d.fixes, linkDirectly(p.consumers(g, nil), name))
	return d
}

func describeInstrumentation(p *pass, g group, option string) diagnostic {
	user := p.consumers(g, nil)[0]
	d := diagnostic{
		reason: "the code is compiled with " + option + ", but not linked with it", at: definitionOf(user),
		notes: []string{p.uses(g), lookup.Chain(p.Routes.Path(g[0].Link.Target, g[0].Origin.Target))},
	}
	if source := p.Commands.SourceOf(user, option); source.Stack != nil {
		d.at = source.Blame
	}
	if unit := p.unitOf(g[0]); unit != nil && option == "-fopenmp" && !slices.ContainsFunc(unit.Flags, func(flag string) bool { return strings.Contains(flag, "openmp") }) {
		d.reason = "the code calls OpenMP's runtime, but is neither compiled nor linked with " + option
	}
	for _, call := range p.Plan.Calls {
		at := slices.Index(call.Args, option)
		if at > 0 && call.Stack[0].Command == "target_link_options" && p.Commands.OwnerOf(call) == user && lookup.ScopeBefore(call.Args[:at]) == graph.Private {
			d.at = lookup.Blame{Stack: call.Stack, Item: option, Keyword: true, Label: "stops here"}
			d.fixes = []fix{newFix("pass the option on to whatever links "+user.Name, patch.Rescope{Stack: call.Stack, Item: option, To: graph.Public})}
		}
	}
	for _, targets := range [][]*graph.Target{p.consumers(g, nil), g.targets()} {
		add := newFix("link " + prose.List(names(targets), 3) + " with " + option)
		for _, target := range targets {
			visibility := graph.Public
			if target.Type == graph.Executable {
				visibility = graph.Private
			}
			add.changes = append(add.changes, patch.AddLinkOption{Target: target, Visibility: visibility, Option: option})
		}
		d.fixes = append(d.fixes, add)
	}
	return d
}

func linksWithSanitizer(link *replay.Link, option string) bool {
	return slices.ContainsFunc(link.Link.Args, func(arg string) bool {
		list, ok := strings.CutPrefix(arg, "-fsanitize=")
		return ok && slices.Contains(strings.Split(list, ","), strings.TrimPrefix(option, "-fsanitize="))
	})
}

// describeSharedSanitizer covers a driver that leaves the runtime to the program, as Clang does.
func describeSharedSanitizer(p *pass, g group) diagnostic {
	d := diagnostic{
		reason: "the sanitizer's runtime goes only into programs, and --no-undefined wants it in the shared library", at: definitionOf(g[0].Home.Target),
		notes: []string{p.uses(g)}, fixes: []fix{newFix("leave out --no-undefined and -z defs when a sanitizer is on, or link everything with -shared-libsan")},
	}
	for _, option := range []string{"no-undefined", "defs"} {
		if source := p.Commands.SourceOf(g[0].Home.Target, option); source.Stack != nil {
			d.at = source.Blame
			break
		}
	}
	return d
}
