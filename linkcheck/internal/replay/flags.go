package replay

import (
	"regexp"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
)

func (f *Result) unoptimised(object *objfile.Object) bool {
	compiled, ok := f.objects[object.Path]
	if !ok || compiled.Unit.Language == "" {
		return false
	}
	level := "-O0"
	for _, flag := range compiled.Unit.Flags {
		if strings.HasPrefix(flag, "-O") {
			level = flag
		}
	}
	return level == "-O0" && (compiled.Unit.Language != "C" || !f.hasInlineFunction(compiled.Unit))
}

var inlineLine = regexp.MustCompile(`(?m)^.*\binline\b.*$`)

// hasInlineFunction looks for the one kind of C function that GCC drops without optimisation: an
// inline one that is not static. Nothing in the object's symbol table marks it.
func (f *Result) hasInlineFunction(unit *build.Unit) bool {
	headers, _ := f.Plan.History.Headers(unit)
	return slices.ContainsFunc(append(headers, unit.Source), func(path string) bool {
		if path != unit.Source && f.Plan.Relative(path) == path {
			return false
		}
		text, _ := f.Store.Text(path)
		return strings.Contains(text, "inline") &&
			slices.ContainsFunc(inlineLine.FindAllString(text, -1), func(line string) bool { return !strings.Contains(line, "static") })
	})
}

// IsPIC reports whether a unit's flags make code that can go into a shared library.
func IsPIC(unit *build.Unit) bool {
	pic := false
	for _, flag := range unit.Flags {
		switch strings.ToLower(flag[strings.LastIndexAny(flag, "=,")+1:]) {
		case "-fpic":
			pic = true
		case "-fpie", "-fno-pic", "-fno-pie":
			pic = false
		}
	}
	return pic
}

// AssumedPIC reports whether a patch under trial has the object compiled again as position-independent
// code, so that its present relocations say nothing.
func (f *Result) AssumedPIC(object *objfile.Object, program bool) bool {
	now, ok := f.objects[object.Path]
	if !ok || f.options.Unpatched == nil {
		return false
	}
	fits := func(unit *build.Unit) bool {
		return IsPIC(unit) || program && slices.Contains(unit.Flags, "-fPIE") && !slices.ContainsFunc(unit.Flags, func(flag string) bool {
			return strings.HasPrefix(strings.ToLower(flag), "-fno-pi")
		})
	}
	for _, product := range f.options.Unpatched.Products {
		for _, before := range product.Units {
			if before.Object == now.Unit.Object {
				return fits(now.Unit) && !fits(before)
			}
		}
	}
	return false
}
