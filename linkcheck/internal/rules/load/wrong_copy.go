package load

import (
	"slices"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// WrongCopy is a loaded library that lacks a symbol or a version which another copy of it has.
var WrongCopy = &Rule{
	Check: &diag.Rule{
		Name:    "wrong-copy",
		Command: diag.Check,
		Summary: "Two libraries have the same name, and the search finds the one that lacks the symbol.",
		Explanation: `The first file with the right name ends a search, whatever it holds. The rule covers -lNAME, GNU
ld's search for DT_NEEDED entries and the loader's. The finding names the copy that wins, why it
does, and the copy that has the symbol.`,
	},
	Audit: &diag.Rule{
		Name:    "shadowed-library",
		Command: diag.Audit,
		Summary: "The loader takes a copy of a library that lacks symbols which another copy has.",
		Explanation: `Two files have the same SONAME, and the one that wins is too old. LD_LIBRARY_PATH outranks a RUNPATH,
an inherited RPATH outranks both, and a name that is loaded already is never searched for again. The finding
says which copy wins and by which rule.`,
	},
	Cause: func(h Host, f loader.Failure) string {
		if loaded, _ := BetterCopy(h, f); loaded != nil {
			return f.Process.RealPath(loaded.Path)
		}
		return ""
	},
	Describe: describeWrongCopy,
}

func describeWrongCopy(d *Diagnostic, h Host, f loader.Failure) {
	d.Users.Add(h.Name(f.By))
	if f.Kind == loader.NoVersion {
		d.Symbols.Add(f.Version.Symbols...)
	} else {
		d.Symbols.Add(f.Symbol.Name)
	}
	if d.Reason != "" {
		return
	}
	loaded, better := BetterCopy(h, f)
	d.WrongCopy(loaded.Name)
	d.Note(Taken(h, loaded))
	d.Note(better.Display(h) + " has what that copy lacks.")
	if loaded.Parent != f.By && loaded.Parent != nil {
		d.Note(h.Name(loaded.Parent) + " asks for it first, and a name is loaded only once.")
	}
	h.Fix(d, f)
}

// WrongCopy words a finding about a library, of any format, that lacks what another copy has.
func (d *Diagnostic) WrongCopy(name string) {
	d.Reason, d.Lead = "it gets the wrong copy of "+name, whoNeeds
	d.Libraries.Add(name)
}

// BetterCopy looks among the libraries that f.By needs for one with a copy that would end the failure.
// loaded is nil if there is none.
func BetterCopy(h Host, f loader.Failure) (loaded *loader.Object, better Copy) {
	names, serves := f.By.Module.Needed, func(other *objfile.Module) bool { return Defines(other, f.Symbol) }
	if f.Kind == loader.NoVersion {
		names, serves = []string{f.Name}, func(other *objfile.Module) bool { return slices.Contains(other.Versions, f.Version.Version) }
	} else if f.Kind != loader.Undefined {
		return nil, Copy{}
	}
	for _, name := range names {
		loaded = f.Process.Loaded(name)
		if loaded == nil || loaded.Found.Rule == loader.StandIn {
			continue
		}
		for _, other := range h.Copies(name, f.By) {
			if other.Module != loaded.Module && serves(other.Module) {
				return loaded, other
			}
		}
	}
	return nil, Copy{}
}

// Defines reports whether a library has a definition that suits an import's version.
func Defines(library *objfile.Module, imported *objfile.Symbol) bool {
	return slices.ContainsFunc(library.Definitions(nil, imported.Name, imported.Hash), func(definition objfile.Symbol) bool {
		return imported.Version == "" || definition.Version == "" || definition.Version == imported.Version
	})
}
