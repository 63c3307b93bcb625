package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

// subjectsWithVerb gives "a needs" or "a and b need".
func subjectsWithVerb(subjects []string, verb string) string {
	if len(subjects) == 1 {
		verb += "s"
	}
	return prose.List(subjects, 2) + " " + verb
}

func listSymbols(symbols []string) string {
	const most = 4
	names := slices.Sorted(slices.Values(symbols))
	for i := range min(len(names), most+1) {
		names[i] = cxxname.Readable(names[i])
	}
	return prose.List(names, most)
}

// usesSymbols is the lead of a cause about symbols.
func usesSymbols(c *cause) string {
	if len(c.symbols.names) == 0 {
		return subjectsWithVerb(c.users.names, "need") + " it."
	}
	return subjectsWithVerb(c.users.names, "use") + " " + listSymbols(c.symbols.names) + "."
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellCommand quotes each word for a POSIX shell.
func shellCommand(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !shellSafe.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// doubleQuoted makes a string literal for CMake or Nix, which escape the same things.
func doubleQuoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", `\${`).Replace(text) + `"`
}

// objectName allows for a stand-in from --search, whose path is this machine's whatever the subject.
func (a *auditor) objectName(object *loader.Object) string {
	if object.Found.Rule == loader.StandIn && a.memberOf(object) == nil {
		return object.Path
	}
	return a.display(object.Path)
}

// fileName is objectName with one spelling for each file of the subject, by whatever link it was found.
func (a *auditor) fileName(object *loader.Object) string {
	if m := a.memberOf(object); m != nil {
		return a.display(m.path)
	}
	return a.objectName(object)
}

// reason says by which rule the loader looks in a place.
func (a *auditor) reason(place loader.Place) string {
	switch {
	case place.Owner != nil:
		return string(place.Rule) + " of " + a.objectName(place.Owner)
	case place.Rule == loader.Default:
		return "default path"
	}
	return string(place.Rule)
}

// winner says which copy of a library is loaded, and why.
func (a *auditor) winner(object *loader.Object) string {
	return fmt.Sprintf("The loader takes %s (%s).", a.objectName(object), a.reason(object.Found))
}

func (a *auditor) placesTried(places []loader.Place) []string {
	var tried set
	for _, place := range places {
		text := a.display(place.Dir) + " (" + a.reason(place) + ")"
		if place.Skipped != "" {
			text += ": the file there " + place.Skipped
		}
		tried.add(text)
	}
	return tried.names
}

func placesNote(c *cause) string {
	if len(c.searched) < 2 {
		return ""
	}
	return fmt.Sprintf(" The loader tries %d places (-v lists them).", len(c.searched))
}
