package audit

import (
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// versionSource names the library that a versioned import was linked against, or is empty.
func versionSource(by *loader.Object, symbol *objfile.Symbol) string {
	needs := by.Module.VersionNeeds
	if at := slices.IndexFunc(needs, func(need objfile.VersionNeed) bool { return need.Version == symbol.Version }); at >= 0 {
		return needs[at].Library
	}
	return ""
}

// meantFor lists the undefined symbols that a library of which there is no copy could be meant to supply.
func (s *loadContext) meantFor(missing *loader.Missing) (names []string) {
	for _, u := range s.Unresolved {
		if missing.StandIn != nil || !slices.Contains(missing.By, u.By) {
			continue
		}
		if source := versionSource(u.By, &u.Symbol); source == missing.Name || source == "" && !s.expectsOfHost(u.Symbol.Name) {
			names = append(names, u.Symbol.Name)
		}
	}
	return names
}

// suggestDefiner names a shipped library that would supply a symbol if it were linked.
func (p *pass) suggestDefiner(c *cause, u loader.Failure) bool {
	for _, other := range p.binaries {
		if other.module.SONAME == "" || !suits(other.module, u.By.Module) || !load.Defines(other.module, u.Symbol) {
			continue
		}
		c.Libraries.Add(other.module.SONAME)
		c.Note(p.display(other.path) + " has a definition, but is not loaded.")
		if b := p.binaryOf(u.By); b != nil {
			c.Advice.Add("link it with that library, or: " + load.ShellCommand("patchelf", "--add-needed", other.module.SONAME, p.fileArgument(b)))
		}
		return true
	}
	return false
}
