package load

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/prose"
)

// Diagnostic is what is said of the failures that share a cause.
type Diagnostic struct {
	// Reason ends the headline "app will not start: ...".
	Reason string
	// Files fail to load, and Users ask for what is lacking.
	Files, Users       diag.Set
	Libraries, Symbols diag.Set
	// Lead, if set, makes the first note once the sets are complete.
	Lead     func(*Diagnostic) string
	Searched []string
	// Advice lists fixes that are a person's job, best first.
	Advice diag.Set

	notes, versions diag.Set
}

// Note adds a sentence, unless it is empty or known, or there are many already.
func (d *Diagnostic) Note(text string) {
	const most = 6
	if len(d.notes.Names) < most {
		d.notes.Add(text)
	}
}

// Notes returns the lead and then the other notes.
func (d *Diagnostic) Notes() []string {
	var all diag.Set
	if d.Lead != nil {
		all.Add(strings.TrimSpace(d.Lead(d)))
	}
	return append(all.Names, d.notes.Names...)
}

// PlacesNote counts the places searched, as a sentence to put after another.
func (d *Diagnostic) PlacesNote() string {
	if len(d.Searched) < 2 {
		return ""
	}
	return fmt.Sprintf(" The loader tries %d places (-v lists them).", len(d.Searched))
}

// whoNeeds is the usual Lead.
func whoNeeds(d *Diagnostic) string {
	if len(d.Symbols.Names) == 0 {
		return d.usersWith("need") + " it."
	}
	return d.usersWith("use") + " " + listSymbols(d.Symbols.Names) + "."
}

// usersWith gives "a needs" or "a and b need".
func (d *Diagnostic) usersWith(verb string) string {
	if len(d.Users.Names) == 1 {
		verb += "s"
	}
	return prose.List(d.Users.Names, 2) + " " + verb
}

func listSymbols(symbols []string) string {
	const most = 4
	names := slices.Sorted(slices.Values(symbols))
	for i := range min(len(names), most+1) {
		names[i] = cxxname.Readable(names[i])
	}
	return prose.List(names, most)
}

// WhySearched says by which rule the loader looks in a place.
func WhySearched(h Host, place loader.Place) string {
	switch {
	case place.Owner != nil:
		return string(place.Rule) + " of " + h.Name(place.Owner)
	case place.Rule == loader.Default:
		return "default path"
	}
	return string(place.Rule)
}

// Taken says which copy of a library is loaded, and why.
func Taken(h Host, object *loader.Object) string {
	file := h.Display(object.Path)
	if object.Found.Rule == loader.StandIn {
		file = h.Name(object)
	}
	return fmt.Sprintf("The loader takes %s (%s).", file, WhySearched(h, object.Found))
}

func placesTried(h Host, places []loader.Place) []string {
	var tried diag.Set
	for _, place := range places {
		text := h.Display(place.Dir) + " (" + WhySearched(h, place) + ")"
		if place.Skipped != "" {
			text += ": the file there " + place.Skipped
		}
		tried.Add(text)
	}
	return tried.Names
}

var shellSafe = memo.Regexp(`^[\w@%+=:,./-]+$`)

// ShellCommand quotes each word for a POSIX shell.
func ShellCommand(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !shellSafe().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
