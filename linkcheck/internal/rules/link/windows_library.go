package link

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// usualWindowsLibraries are those that Microsoft's manual names, for functions that older or inner DLLs have too.
var usualWindowsLibraries = strings.Fields(`kernel32 user32 advapi32 gdi32 shell32 ole32 oleaut32 uuid ws2_32 mswsock secur32 dbghelp bcrypt
	ncrypt crypt32 iphlpapi winmm shlwapi psapi userenv version setupapi cfgmgr32 netapi32 rpcrt4 wldap32 winhttp wininet synchronization
	normaliz comctl32 imm32 opengl32 ntdll`)

// notForPrograms matches the import libraries for drivers, store apps and other C runtimes, and those that merge many.
var notForPrograms = memo.Regexp(`^(api-ms-|ext-ms-|mincore|onecore|windowsapp|windowscore|ntoskrnl|hal$|ntdllcrt|msvc[rp]|ucrt|crtdll|vcruntime|kernelbase)`)

// diagnoseWindowsLibrary finds a library that comes with Windows. Many of them have the same function.
func diagnoseWindowsLibrary(p *pass, f *failure) *cause {
	if !p.Plan.ForWindows || !f.LacksSymbol() || p.Providers.For(f) != nil || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	path := p.windowsLibrary(f)
	if path == "" || p.meansItsOwn(f) {
		return nil
	}
	item, user := library.BareName(path), p.consumers(group{f}, nil)[0]
	// What an object library links does not travel with $<TARGET_OBJECTS:...>.
	byObjects := user.Type == graph.ObjectLibrary && !slices.ContainsFunc(p.Plan.Graph.To(user), func(e *graph.Edge) bool { return !e.Objects })
	return &cause{key: keyOf(user.Name, item), describe: func(g group) diagnostic {
		d := diagnostic{
			reason: user.Name + " does not link " + item, at: p.lastLinkOf(user), libraries: []string{path},
			notes: []string{p.uses(g), "Windows has " + g.it() + " in " + item + ".", lookup.Chain(p.Routes.Path(f.Link.Target, user))},
		}
		choices := [][]*graph.Target{p.consumers(g, nil), g.homes(), g.targets()}
		if byObjects {
			choices, d.at, d.reason = choices[1:], p.lastLinkOf(f.Home.Target), item+" is not linked"
		}
		for _, targets := range choices {
			link := fix{}
			for _, target := range targets {
				option := p.editor.OnWindows(patch.AddLink{Target: target, Visibility: graph.Private, Item: item})
				link.title, link.changes = "link "+prose.List(names(targets), 3)+" to "+option.Where, append(link.changes, option.Change)
			}
			d.fixes = append(d.fixes, link)
		}
		return d
	}}
}

func (p *pass) windowsLibrary(f *failure) string {
	for _, dir := range p.Providers.SearchDirs(f) {
		if _, isMinGWs := p.Locate(filepath.Join(dir, "libkernel32.a")); !isMinGWs {
			continue
		}
		var paths []string
		for _, name := range usualWindowsLibraries {
			paths = append(paths, filepath.Join(dir, "lib"+name+".a"))
		}
		for i, path := range slices.Concat(paths, p.Libraries.In(dir)) {
			name := library.BareName(path)
			if (i < len(paths) || system.Provides(name) && !notForPrograms().MatchString(name)) && p.Libraries.Offers(f.Home, path, f.Symbol) {
				return path
			}
		}
	}
	return ""
}
