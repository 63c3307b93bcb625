package link

import (
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// diagnoseOtherInstances is diagnoseTemplate where the template has some instance.
func diagnoseOtherInstances(p *pass, f *failure) *cause {
	if len(nearMisses(p, f)) == 0 {
		return nil
	}
	return diagnoseTemplate(p, f)
}

func diagnoseTemplate(p *pass, f *failure) *cause {
	wanted, isInstance := cxxname.Instance(f.Symbol)
	if !f.LacksSymbol() || !isInstance || cxxname.IsClassData(f.Symbol) {
		return nil
	}
	misses := nearMisses(p, f)
	instances := lists.Distinct(misses, func(miss nearMiss) string { name, _ := cxxname.Instance(miss.name); return name })
	unit, at := p.compiledText(f)
	if slices.Contains(instances, wanted) || len(misses) == 0 && unit == nil {
		return nil
	}
	if unit == nil {
		return &cause{key: keyOf("template", misses[0].Key()), describe: func(g group) diagnostic {
			return diagnostic{
				reason: "a template is not instantiated for these arguments", at: p.edgeTo(f.Home.Target, misses[0].Target), libraries: lists.Unique([]string{misses[0].Path}),
				notes: []string{p.uses(g), p.Providers.Describe(&misses[0].Provider) + " has only " + readable(instances) + "."},
				fixes: []fix{newFix("include the template's definition, or use an instance that the library has")},
			}
		}}
	}
	return &cause{key: keyOf("template", at.file), describe: func(g group) diagnostic {
		shown := p.Plan.Relative(at.file)
		compiled, _ := p.ObjectAt(unit.Object)
		d := diagnostic{
			reason: "a template is defined in " + shown + ", which does not instantiate it for this use", at: definitionOf(compiled.Product.Target),
			notes: []string{p.uses(g)}, places: p.related(at, "the template"),
			fixes: []fix{newFix("move the definition into the header, or instantiate " + wanted + " explicitly in " + shown)},
		}
		if len(instances) > 0 {
			d.notes = append(d.notes, "It has only "+readable(instances)+".")
		}
		return d
	}}
}

// compiledText finds a source in the link whose text defines the symbol's name, though its object lacks the symbol.
func (p *pass) compiledText(f *failure) (*build.Unit, sourceLine) {
	found := memo.Get(&p.texts, [2]string{f.Home.Target.Name, f.Symbol}, func() (found definingUnit) {
		for _, product := range p.Prerequisites(f.Home.Target) {
			for _, unit := range product.Units {
				if line := p.Sources.DefinitionIn(unit.Source, f.Symbol); line > 0 && p.Objects.Peek(unit) != nil {
					return definingUnit{unit, line}
				}
			}
		}
		return found
	})
	if found.unit == nil {
		return nil, sourceLine{}
	}
	return found.unit, sourceLine{found.unit.Source, found.line}
}

type definingUnit struct {
	unit *build.Unit
	line int
}
