package rules

import (
	"linkgraph/linkcheck/internal/cxxname"
)

var undefinedSymbol = &Rule{
	Name:     "undefined-symbol",
	Summary:  "No library in the project, on the link's search path or among the compiler's runtimes offers the symbol.",
	diagnose: unexplained,
}

// unexplained accepts any failure, and so comes last.
func unexplained(q *inquiry, f *failure) *cause {
	return &cause{key: f.origin.path + "\x00" + nameOf(f.origin.target), describe: func(g group) account {
		told := account{
			reason: "nothing defines " + g.subject(), at: definitionOf(f.origin.target),
			notes: []string{q.uses(g), chain(q.path(f.link.Target, f.origin.target))},
		}
		if definers := q.projectDefinitions()[f.Symbol]; len(definers) > 0 {
			told.reason = g.subject() + g.verb(" is", " are") + " in nothing that can be linked"
			told.notes = append(told.notes, q.definedBy(&definers[0])+" defines "+cxxname.Readable(f.Symbol)+", but does not offer it to this link.")
			told.remedies = []Remedy{remedy("move the definition into a library that both targets link")}
			return told
		}
		told.notes = append(told.notes, q.hint(f))
		told.remedies = []Remedy{remedy("define " + g.verb("it", "them") + ", or install and link the library that does")}
		return told
	}}
}

func (q *inquiry) hint(f *failure) string {
	switch {
	case f.Symbol == "main":
		return "None of the program's sources has a main function."
	case cxxname.IsClassData(f.Symbol):
		return "A vtable and its typeinfo are emitted with the class's first virtual function that is not inline; that function has no definition."
	}
	for _, product := range q.ingredients(f.homeTarget()) {
		for _, unit := range product.Units {
			if object := q.Compiled(unit); object != nil && object.DefinesLocally(f.Symbol) {
				return q.Tree.Relative(unit.Source) + " defines " + cxxname.Readable(f.Symbol) + ", but as static."
			}
		}
	}
	return ""
}
