package link

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
)

var fortranName = rule{&diag.Rule{
	Name:    "fortran-name-mismatch",
	Command: diag.Check,
	Summary: "One side has the routine under its Fortran name, the other under its C name or another Fortran name.",
	Explanation: `Fortran compilers write a name in lower case and add an underscore, or the name of its module. C and
Fortran meet if the routine is declared bind(C), or if C spells it as CMake's FortranCInterface does. A
routine in a module is found only by code that uses the module.`,
}, diagnoseFortranName}

// The module procedures of gfortran, Flang and Intel's compilers.
var moduleProcedure = memo.Regexp(`^(?:__(\w+)_MOD_(\w+)|_QM([a-z0-9_]+)[PE]([a-z0-9_]+)|(\w+)_mp_(\w+)_)$`)

// fortranParts returns the name of a routine as a Fortran source has it, and its module if it has one.
func fortranParts(symbol string) (module, name string) {
	if m := moduleProcedure().FindStringSubmatch(symbol); m != nil {
		return m[1] + m[3] + m[5], m[2] + m[4] + m[6]
	}
	return "", strings.ToLower(strings.TrimRight(cxxname.Base(symbol), "_"))
}

func diagnoseFortranName(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || !p.hasFortran {
		return nil
	}
	fromFortran := p.unitOf(f) != nil && p.unitOf(f).Language == "Fortran"
	_, wanted := fortranParts(f.Symbol)
	misses := slices.DeleteFunc(slices.Clone(p.byFortranName(f)[wanted]), func(miss nearMiss) bool {
		// The language of a prebuilt library is not known, so its name must show it.
		inFortran := miss.Unit != nil && miss.Unit.Language == "Fortran" || miss.Unit == nil && strings.HasSuffix(miss.name, "_")
		return !fromFortran && !inFortran || miss.name == f.Symbol
	})
	if len(misses) == 0 {
		return nil
	}
	miss := slices.MinFunc(misses, func(a, b nearMiss) int { return strings.Compare(a.name, b.name) })
	reason, advice := "a Fortran routine is asked for by a C name", "declare it bind(C), or call it by the name that FortranCInterface gives"
	switch module, _ := fortranParts(miss.name); {
	case fromFortran && module != "":
		reason, advice = "a routine of the module "+module+" is called without it", "add \"use "+module+"\" where it is called"
	case fromFortran && miss.Unit != nil && miss.Unit.Language == "Fortran":
		reason, advice = "Fortran code asks for a routine by another name than it has", "give the caller the routine's interface, and compile both with the same options for underscores"
	case fromFortran:
		reason, advice = "Fortran code asks for a C function by a Fortran name", "declare it in an interface block with bind(C), and as extern \"C\" if it is C++"
	case cxxname.IsMangled(f.Symbol):
		reason, advice = "C++ code asks for a Fortran routine by a C++ name", "declare it extern \"C\" as "+miss.name+", or bind(C) on the Fortran side too"
	}
	return &cause{key: keyOf(reason, miss.Key(), lookup.NameOf(f.Origin.Target)), describe: func(g group) diagnostic {
		return diagnostic{
			reason: reason, at: p.edgeTo(f.Home.Target, miss.Target), fixes: []fix{newFix(advice)},
			notes: []string{p.uses(g), fmt.Sprintf("%s defines %s instead.", p.Providers.Describe(&miss.Provider), cxxname.Readable(miss.name))},
		}
	}}
}

func usesFortran(plan *build.Plan) bool {
	return slices.ContainsFunc(plan.Products, func(product *build.Product) bool {
		return slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return unit.Language == "Fortran" })
	})
}

func (p *pass) byFortranName(f *failure) map[string][]nearMiss {
	return memo.Get(&p.fortranNames, f.Home, func() map[string][]nearMiss {
		index := map[string][]nearMiss{}
		eachLibrary(p, f, func(_ string, definitions iter.Seq[nearMiss]) {
			for definition := range definitions {
				_, name := fortranParts(definition.name)
				index[name] = append(index[name], definition)
			}
		})
		return index
	})
}
