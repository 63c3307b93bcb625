package audit

import (
	"path"
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/policy"
)

// demands is what a shipped file asks of the machine that runs it.
type demands struct {
	*binary
	libraries []string
	versions  []objfile.VersionNeed
}

// demandsOfAll goes by the first load of each file. A library that the subject has, found or not, is no demand unless the
// machine's is taken.
func (p *pass) demandsOfAll() []demands {
	if p.demanded != nil {
		return p.demanded
	}
	seen := map[*binary]bool{}
	for _, s := range p.loads.contexts {
		for _, object := range s.fresh() {
			b := p.binaryOf(object)
			if b == nil || seen[b] {
				continue
			}
			seen[b] = true
			d := demands{binary: b}
			for _, name := range b.module.Needed {
				if loaded := s.Loaded(name); loaded == nil || p.binaryOf(loaded) == nil {
					d.libraries = append(d.libraries, name)
				}
			}
			for _, need := range b.module.VersionNeeds {
				if !need.Weak && slices.Contains(d.libraries, need.Library) {
					d.versions = append(d.versions, need)
				}
			}
			p.demanded = append(p.demanded, d)
		}
	}
	for _, b := range p.binaries {
		if !seen[b] {
			p.demanded = append(p.demanded, demands{binary: b})
		}
	}
	return p.demanded
}

// libcOf returns "" for a file that needs neither.
func libcOf(module *objfile.Module) policy.Libc {
	switch {
	case loader.NeedsMusl(module):
		return policy.Musl
	case loader.NeedsGlibc(module):
		return policy.Glibc
	}
	return ""
}

func (d demands) symbolsAt(version string) (names []string) {
	for _, imported := range d.module.Imports() {
		if imported.Version == version {
			names = append(names, imported.Name)
		}
	}
	return names
}

// lacking returns the imports that a policy lacks although it has their versions.
func (d demands) lacking(target *policy.Policy) (names []string) {
	if !slices.ContainsFunc(d.libraries, func(name string) bool { return path.Base(name) == "libz.so.1" }) {
		return nil
	}
	for i := range d.module.Imports() {
		if imported := &d.module.Imports()[i]; !imported.Weak && target.Lacks(imported) {
			names = append(names, imported.Name)
		}
	}
	return names
}
