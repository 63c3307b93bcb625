package audit

import (
	"path"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

var shadowedLibrary = &Rule{
	Name:    "shadowed-library",
	Summary: "The loader takes a copy of a library that lacks symbols which another copy has.",
	Explanation: `Two files have the same SONAME, and the one that wins is too old. LD_LIBRARY_PATH outranks a RUNPATH,
an inherited RPATH outranks both, and a name that is loaded already is never searched for again. The finding
says which copy wins and by which rule.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			for _, v := range s.Versions {
				if found := a.versionShadow(s, v); found != nil {
					reportShadow(r, s, s.versionSeverity(v), v.By, found).symbols.add(v.Symbols...)
				}
			}
			for _, u := range a.undefined(s) {
				if found := a.symbolShadow(s, u); found != nil {
					reportShadow(r, s, s.symbolSeverity(), u.By, found).symbols.add(u.Symbol.Name)
				}
			}
		}
	},
}

func reportShadow(r reporter, s *scene, severity finding.Severity, by *loader.Object, found *shadow) *cause {
	winner := found.winner
	c, isNew := r.failure(s, severity, r.realPath(winner.Path), by)
	if !isNew {
		return c
	}
	c.reason, c.lead = "it gets the wrong copy of "+winner.Name, usesSymbols
	c.libraries.add(winner.Name)
	c.note(r.winner(winner))
	c.note(r.displayProvider(found.loser) + " has what that copy lacks.")
	owner := winner.Found.Owner
	if owner == nil {
		owner = winner.Parent
	}
	if winner.Parent != by && winner.Parent != nil {
		c.note(r.objectName(winner.Parent) + " asks for it first, and a name is loaded only once.")
	}
	if r.options.SelfContained && !found.loser.shipped && r.memberOf(winner) == nil {
		c.advise("require a newer " + winner.Name + " of the machines that run it, or ship " + found.loser.path + ", which bundle will not do for you")
		return c
	}
	if winner.Found.Rule == loader.LibraryPath {
		c.advise("take " + r.display(winner.Found.Dir) + " off LD_LIBRARY_PATH, or update the copy there")
	} else if owner != nil && r.memberOf(owner) != nil && path.Base(found.loser.path) == winner.Name && (found.loser.shipped || !r.closed) {
		r.mend(c, r.memberOf(owner)).first.add(r.entryFor(owner, found.loser))
	}
	c.advise("replace " + r.objectName(winner) + " with the newer copy")
	return c
}

// shadow is a loaded library that lacks what another copy of it has.
type shadow struct {
	winner *loader.Object
	loser  provider
}

// shadowOf looks among the libraries that an object needs for one with a better copy.
func (a *auditor) shadowOf(s *scene, by *loader.Object, names []string, serves func(*objfile.Module) bool) *shadow {
	for _, name := range names {
		winner := s.Loaded(name)
		if winner == nil || winner.Found.Rule == loader.StandIn {
			continue
		}
		copies := memo.Get(&a.copies, copiesKey{name, by.Module}, func() []provider { return a.providers(name, by.Module) })
		for _, p := range copies {
			if serves(p.shared) {
				return &shadow{winner, p}
			}
		}
	}
	return nil
}

type copiesKey struct {
	name string
	by   *objfile.Module
}

func (a *auditor) symbolShadow(s *scene, u loader.Unresolved) *shadow {
	return a.shadowOf(s, u.By, u.By.Module.Needed, func(other *objfile.Module) bool { return defines(other, &u.Symbol) })
}

func (a *auditor) versionShadow(s *scene, v loader.MissingVersion) *shadow {
	return a.shadowOf(s, v.By, []string{v.In.Name}, func(other *objfile.Module) bool { return slices.Contains(other.Versions, v.Version) })
}
