package objects

import (
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
)

// Unoptimised reports whether the compiler is known to keep every function of a unit.
func (s *Set) Unoptimised(unit *build.Unit) bool {
	level := "-O0"
	for _, flag := range unit.Flags {
		if strings.HasPrefix(flag, "-O") {
			level = flag
		}
	}
	return level == "-O0" && unit.Language != "" && (unit.Language != "C" || !s.tree.hasInlineFunction(unit))
}

// ownFiles returns a unit's source, and those of its headers that are the project's.
func (t *tree) ownFiles(unit *build.Unit) []string {
	foreign := func(path string) bool { return t.plan.Relative(path) == path }
	return append(slices.DeleteFunc(slices.Clone(t.headers(unit)), foreign), unit.Source)
}

var inlineLine = memo.Regexp(`(?m)^.*\binline\b.*$`)

// hasInlineFunction looks for the one kind of C function that GCC drops without optimisation: an
// inline one that is not static. Nothing in the object's symbol table marks it.
func (t *tree) hasInlineFunction(unit *build.Unit) bool {
	return slices.ContainsFunc(t.ownFiles(unit), func(path string) bool {
		text, _ := t.store.Text(path)
		return strings.Contains(text, "inline") &&
			slices.ContainsFunc(inlineLine().FindAllString(text, -1), func(line string) bool { return !strings.Contains(line, "static") })
	})
}

// IsPIC reports whether a unit's flags make code that can go into a shared library, or else into a
// position-independent program.
func IsPIC(unit *build.Unit, program bool) bool {
	pic := false
	for _, flag := range unit.Flags {
		switch strings.ToLower(flag[strings.LastIndexAny(flag, "=,")+1:]) {
		case "-fpic":
			pic = true
		case "-fpie":
			pic = program
		case "-fno-pic", "-fno-pie":
			pic = false
		}
	}
	return pic
}

// AssumedPIC reports whether the relocations of a unit's object say nothing, since it is borrowed or a patch
// under trial has it compiled again as position-independent code.
func (s *Set) AssumedPIC(unit *build.Unit, program bool) bool {
	if evidence := s.Evidence(unit); evidence.Proves() || s.options.Unpatched == nil {
		return evidence.Kind == Borrowed // only a unit whose own flags suit its link may borrow
	}
	for _, product := range s.options.Unpatched.Products {
		for _, before := range product.Units {
			if before.Object == unit.Object {
				return IsPIC(unit, program) && !IsPIC(before, program)
			}
		}
	}
	return false
}
