package platform

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/replay"
)

// runtimeLibraries hold what the other systems' own runtimes have, or what their compilers do not call.
var runtimeLibraries = []string{"libc.so", "libm.so", "libstdc++.so", "libgcc_s.so", "libatomic.so", "libdl.so", "libpthread.so", "librt.so", "libutil.so"}

var instrumentation = memo.Regexp(`^__(sanitizer|(a|t|ub|m|hwa|l)san|gcov|llvm)_`)

// undefined finds the symbols that a library leaves to the loader.
func (p *port) undefined(link *replay.Link, im *image) {
	if link.Target.Type == graph.Executable || p.isOpaque(link.Target) || link.Replay() == nil ||
		p.mayHaveOption(im, "dynamic_lookup", "suppress", "flat_namespace", "bundle_loader", "/force", "-force:") {
		return
	}
	left := map[string]bool{}
	for ref := range link.Replay().References() {
		if ref.Provider.Input == nil && ref.User.Object != nil {
			left[ref.Symbol.Name] = true
		}
	}
	for _, ref := range im.outside {
		name := ref.symbol.Name
		if !left[name] || instrumentation().MatchString(name) || len(p.librariesWith(im, name)) > 0 || p.makes(im, ref) != yes {
			continue
		}
		// Only Apple's linker wants a definition for a weak reference, and toolchains make some of their own.
		if _, declared := p.sources.declared(ref.user, cxxname.Parts(name)); ref.symbol.Weak && (p.System != Apple || !declared) {
			continue
		}
		f := p.failure(link, ref)
		provider := p.provider(f)
		inProject := provider != nil && provider.Unit != nil
		if !inProject && (im.closure.foreign || p.inRuntime(f)) || p.mayGain(im, ref) || p.System == Apple && p.mayHaveOption(im, "_"+name) {
			continue
		}
		problem := Problem{Kind: Undefined, Failure: f, Provider: provider}
		if inProject {
			problem.Library = provider.Target
		} else if provider == nil {
			problem.Provider = p.Providers.OnDisk(f)
		}
		p.report(problem)
	}
}

// provider prefers a library to a program. It returns nil if the project names nothing that has the symbol.
func (p *port) provider(f *replay.Failure) *lookup.Provider {
	if provider := p.Providers.For(f); provider != nil {
		return provider
	}
	if others := p.Providers.Compiled()[f.Symbol]; len(others) > 0 {
		return &others[0]
	}
	return nil
}

func (p *port) inRuntime(f *replay.Failure) bool {
	return slices.ContainsFunc(p.Providers.SearchDirs(f), func(dir string) bool {
		return slices.ContainsFunc(runtimeLibraries, func(name string) bool { return p.Libraries.Defines(filepath.Join(dir, name), f.Symbol) })
	})
}
