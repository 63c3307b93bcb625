package audit

import (
	"path"
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// versionSources names the libraries that a versioned import may have been linked against. Siblings such as libssl and
// libcrypto share their versions' names.
func versionSources(by *loader.Object, symbol *objfile.Symbol) (libraries []string) {
	for _, need := range by.Module.VersionNeeds {
		if need.Version == symbol.Version {
			libraries = append(libraries, need.Library)
		}
	}
	return libraries
}

// meantFor lists the undefined symbols that a library of which there is no copy could be meant to supply.
func (s *loadContext) meantFor(missing *loader.Missing) (names []string) {
	for _, u := range s.Unresolved {
		if missing.StandIn != nil || !slices.Contains(missing.By, u.By) {
			continue
		}
		if sources := versionSources(u.By, &u.Symbol); slices.Contains(sources, missing.Name) || len(sources) == 0 && !s.expectsOfHost(u.Symbol.Name) {
			names = append(names, u.Symbol.Name)
		}
	}
	return names
}

// definer returns a shipped library that would supply a symbol if it were linked, or nil.
func (p *pass) definer(u loader.Failure) *binary {
	for _, other := range p.binaries {
		if other.module.SONAME != "" && load.Defines(other.module, u.Symbol) && suits(other.module, u.By.Module) {
			return other
		}
	}
	return nil
}

func (p *pass) suggestDefiner(c *cause, u loader.Failure) bool {
	other := p.definer(u)
	if other == nil {
		return false
	}
	name := other.module.SONAME
	c.Libraries.Add(name)
	c.Note(p.display(other.path) + " has a definition, but is not loaded.")
	if b := p.binaryOf(u.By); b != nil && !slices.Contains(b.module.Needed, name) {
		add := load.ShellCommand("patchelf", "--add-needed", name, p.fileArgument(b))
		p.host.bringInReach(&c.Diagnostic, u.Process, u.By, name, load.Copy{Path: p.pathWithName(other, name)}, "link it with that library, or", add)
	}
	return true
}

// pathWithName prefers the link that has a name to the file itself.
func (inv *inventory) pathWithName(b *binary, name string) string {
	if at := slices.IndexFunc(b.aliases, func(alias string) bool { return path.Base(alias) == name }); at >= 0 {
		return b.aliases[at]
	}
	return b.path
}
