package loader

import (
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

func (l *load) checkVersions() {
	for _, by := range l.Objects[l.Inherited:] {
		for _, need := range by.Module.VersionNeeds {
			in := l.names[need.Library]
			if in == nil || by.Opaque || in.Module.Partial || by.Module.Partial || !l.libc.lacks(l, by, in, need) {
				continue
			}
			missing := MissingVersion{By: by, In: in, Version: need.Version}
			for _, imported := range by.Module.Imports() {
				if imported.Version == need.Version {
					missing.Symbols = append(missing.Symbols, imported.Name)
				}
			}
			l.Versions = append(l.Versions, missing)
		}
	}
}

// binds follows check_match in glibc's dl-lookup.c.
func (*glibc) binds(reference, definition *objfile.Symbol, in *objfile.Module) bool {
	if reference.Version != "" {
		return definition.Version == reference.Version || definition.Version == ""
	}
	// A reference from before the library had versions gets the oldest, even if that is hidden.
	return !definition.NonDefault || len(in.Versions) > 0 && definition.Version == in.Versions[0]
}

func (g *glibc) lacks(l *load, by, in *Object, need objfile.VersionNeed) bool {
	if len(in.Module.Versions) > 0 {
		// The base version bears the library's own name.
		return !need.Weak && need.Version != in.Module.SONAME && !slices.Contains(in.Module.Versions, need.Version)
	}
	// A library that defines no versions costs only a warning. But if it needs none either it has no
	// version table, and the loader fails an assertion on binding a versioned reference to it.
	const lastKnownToAssert = 40
	if len(in.Module.VersionNeeds) > 0 || in.Module.Predicted() || l.Partial || g.minor > lastKnownToAssert {
		return false
	}
	return slices.ContainsFunc(by.Module.Imports(), func(imported objfile.Symbol) bool {
		if imported.Version != need.Version || !by.Module.Binds(&imported) {
			return false
		}
		first := slices.IndexFunc(l.Objects, func(object *Object) bool { return object != by && l.satisfies(object, &imported) })
		return first >= 0 && l.Objects[first] == in
	})
}

// binds ignores the version that a reference asks for, as musl does.
func (*musl) binds(_, definition *objfile.Symbol, _ *objfile.Module) bool {
	return !definition.NonDefault
}

func (*musl) lacks(*load, *Object, *Object, objfile.VersionNeed) bool { return false }
