package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

var hostClash = rule{&diag.Rule{
	Name:    "host-clash",
	Command: diag.Audit,
	Summary: "A shipped library and the machine's own libraries or loader get in each other's way.",
	Explanation: `The machine's copy of a library may come first in the search, so that the shipped one is not used. A shipped
library may be too old for one that comes from the machine, as libstdc++ often is for a graphics driver. And a part of
glibc fits only the loader and the C library that it was built with. It is an error if the load fails on this machine.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		if s.foreign || s.kind == opened {
			continue
		}
		if !r.closed {
			reportSplitLibc(r, s)
		}
		if !r.confined || s.host != nil {
			continue
		}
		if actual, err := r.loads.unconfined.Load(s.entry.Path); err == nil {
			reportHostCopies(r, s, actual)
			reportTooOld(r, s, actual)
		}
	}
}}

// reportSplitLibc finds a shipped file that calls into the private parts of a glibc that is not shipped.
func reportSplitLibc(r reporter, s *loadContext) {
	for _, object := range s.fresh() {
		if r.binaryOf(object) == nil || !loader.IsCoreRuntime(object.Name) || object.Parent == nil {
			continue
		}
		at := slices.IndexFunc(object.Module.VersionNeeds, func(need objfile.VersionNeed) bool {
			other := s.Loaded(need.Library)
			return need.Version == "GLIBC_PRIVATE" && other != nil && r.binaryOf(other) == nil
		})
		if at >= 0 {
			c, _ := r.failure(s, finding.Warning, "glibc")
			c.Libraries.Add(object.Name)
			c.Reason = "it ships a part of glibc, which fits only the " + object.Module.VersionNeeds[at].Library + " that it was built with"
			r.host.runPaths.step(&c.Diagnostic, "leave it to the machine", load.ShellCommand("rm", "--", r.argument(object.Path)))
		}
	}
}

// reportHostCopies takes the load as it is on this machine.
func reportHostCopies(r reporter, s *loadContext, actual *loader.Process) {
	for _, shipped := range s.fresh() {
		taken := actual.Loaded(shipped.Name)
		if shipped.Parent == nil || shipped.Found.Rule == loader.StandIn || r.binaryOf(shipped) == nil || taken == nil || r.binaryOf(taken) != nil {
			continue
		}
		var lacked []string
		for _, u := range actual.Unresolved {
			if load.Defines(shipped.Module, &u.Symbol) {
				lacked = append(lacked, u.Symbol.Name)
			}
		}
		severity := finding.Warning
		if len(lacked) > 0 {
			severity = s.severity()
		}
		c, _ := r.failure(s, severity, r.realPath(shipped.Path))
		c.Reason = "the machine's " + shipped.Name + " is taken in place of the shipped one"
		c.Libraries.Add(shipped.Name)
		c.Symbols.Add(lacked...)
		c.Note(load.Taken(r.host, taken))
		owner := taken.Found.Owner
		if owner == nil {
			owner = actual.Objects[0]
		}
		if b := r.binaryOf(owner); taken.Found.Rule == loader.LibraryPath {
			c.Advice.Add("take " + r.display(taken.Found.Dir) + " off LD_LIBRARY_PATH")
		} else if b != nil && taken.Found.Owner != nil {
			r.host.runPaths.edit(&c.Diagnostic, b).first.Add(r.host.runPaths.entryFor(owner, load.Copy{Path: shipped.Path}))
		} else {
			c.Advice.Add("link the program itself with " + shipped.Name + ", so that it is loaded before " + path.Base(taken.Parent.Path) + " asks for it")
		}
	}
}

// reportTooOld finds the machine's libraries that a shipped one would fail. A graphics driver is opened later, and needs
// the machine's C++ runtime.
func reportTooOld(r reporter, s *loadContext, actual *loader.Process) {
	report := func(shipped *loader.Object, severity finding.Severity, user string) *cause {
		c, _ := r.failure(s, severity, "old "+r.realPath(shipped.Path))
		c.Reason = "the shipped " + shipped.Name + " is too old for " + user
		c.Libraries.Add(shipped.Name)
		if r.fromHost(shipped.Name) {
			r.host.runPaths.step(&c.Diagnostic, "leave it to the machine", load.ShellCommand("rm", "--", r.argument(shipped.Path)))
		}
		c.Advice.Add("ship a newer " + shipped.Name)
		return c
	}
	for _, f := range actual.Failures(nil) {
		if f.By == nil || r.binaryOf(f.By) != nil || loader.IsCoreRuntime(f.By.Name) {
			continue
		}
		for _, name := range f.By.Module.Needed {
			shipped := actual.Loaded(name)
			if shipped == nil || r.binaryOf(shipped) == nil {
				continue
			}
			if f.Kind == loader.NoVersion && f.In == shipped {
				report(shipped, s.severity(), "this machine's "+f.By.Name).Symbols.Add(f.Version.Symbols...)
			} else if own := r.ownCopy(name, f.By); f.Kind == loader.Undefined && own != nil && load.Defines(own, f.Symbol) {
				report(shipped, s.symbolSeverity(), "this machine's "+f.By.Name).Symbols.Add(f.Symbol.Name)
			}
		}
	}
	runtime := actual.Loaded("libstdc++.so.6")
	at := slices.IndexFunc(actual.Objects, func(o *loader.Object) bool {
		return r.binaryOf(o) == nil && (strings.Contains(o.Name, "GL") || strings.HasPrefix(o.Name, "libvulkan") || strings.HasPrefix(o.Name, "libva")) && loader.Desktop.Matches(o.Name)
	})
	if runtime != nil && at >= 0 && r.binaryOf(runtime) != nil {
		own := r.ownCopy(runtime.Name, actual.Objects[at])
		if own != nil && slices.ContainsFunc(own.Versions, func(version string) bool { return !slices.Contains(runtime.Module.Versions, version) }) {
			report(runtime, finding.Warning, "the drivers that "+actual.Objects[at].Name+" opens")
		}
	}
}

// ownCopy returns the library that one of the machine's has when it is loaded alone, or nil.
func (p *pass) ownCopy(name string, by *loader.Object) *objfile.Module {
	if found := p.loads.providers.search.onMachine(name, p.HostPath(by.Path)); found != nil {
		return found.Module
	}
	return nil
}
