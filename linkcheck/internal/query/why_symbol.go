package query

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

// knownSymbols yields, with repeats, the names that the project defines and those that the link has met.
func (q question) knownSymbols() iter.Seq[string] {
	return func(yield func(string) bool) {
		going := true
		emit := func(name string) { going = going && yield(name) }
		for name := range q.Providers.Compiled() {
			emit(name)
		}
		for _, in := range q.link.Inputs() {
			library.EachOffered(in.File, emit)
			if object, ok := in.File.(*objfile.Object); ok {
				for i := range object.Symbols {
					emit(object.Symbols[i].Name)
				}
			}
		}
		if q.ld != nil {
			for reference := range q.ld.References() {
				emit(reference.Symbol.Name)
			}
		}
	}
}

var withoutSpaces = strings.NewReplacer(" ", "", "(void)", "()", "[abi:cxx11]", "")

// symbolsNamed returns the raw names that a raw or demangled name stands for.
func (q question) symbolsNamed(name string) []string {
	wanted := withoutSpaces.Replace(name)
	qualified, _, _ := strings.Cut(name, "(")
	qualified, _, _ = strings.Cut(qualified, "<")
	// A mangled name holds its last identifier as it is, which spares most from being demangled.
	hint := strings.TrimSpace(qualified[strings.LastIndexAny(qualified, ": ~")+1:])
	if strings.Contains(name, "operator") || strings.HasPrefix(name, "std::") {
		hint = ""
	}
	matches := map[string]bool{}
	for symbol := range q.knownSymbols() {
		if symbol == name {
			return []string{symbol}
		}
		if !cxxname.IsMangled(symbol) || !strings.Contains(symbol, hint) || matches[symbol] {
			continue
		}
		readable := withoutSpaces.Replace(cxxname.Readable(symbol))
		plain := !strings.HasPrefix(symbol, "_ZT") && !strings.HasPrefix(symbol, "_ZG") && withoutSpaces.Replace(strings.Join(cxxname.Parts(symbol), "::")) == wanted
		if plain || readable == wanted || readable == wanted+"const" || strings.HasPrefix(readable, wanted+"(") {
			matches[symbol] = true
		}
	}
	if bare, called := strings.CutSuffix(name, "()"); called && len(matches) == 0 && bare != "" {
		return q.symbolsNamed(bare)
	}
	if len(matches) == 0 && len(q.definersOf(name)) > 0 {
		return []string{name}
	}
	return slices.Sorted(maps.Keys(matches))
}

// definersOf returns the project's targets and the libraries it names that define a symbol, nearest first.
func (q question) definersOf(symbol string) []lookup.Provider {
	if q.Plan.ForWindows {
		symbol = strings.TrimPrefix(symbol, objfile.ImportPrefix)
	}
	found := slices.Concat(q.Providers.Compiled()[symbol], q.Providers.Prebuilt(symbol))
	if len(found) == 0 {
		found = slices.Clone(q.Providers.Uncompiled(symbol))
	}
	distance := func(p lookup.Provider) int {
		if p.Target == q.root {
			return 0
		}
		return cmp.Or(len(q.route(p.Target)), len(q.Plan.Graph.Targets()))
	}
	slices.SortStableFunc(found, func(a, b lookup.Provider) int { return distance(a) - distance(b) })
	return found
}

func (q question) aboutSymbol(name string) []Answer {
	const mostOverloads = 20
	symbols := q.symbolsNamed(name)
	// Those that the link holds come first.
	absent := func(symbol string) int {
		if q.ld != nil && q.resolve(symbol).Referrer.Input != nil {
			return 0
		}
		return 1
	}
	for i, symbol := range symbols {
		if pointer := objfile.ImportPrefix + symbol; q.Plan.ForWindows && absent(pointer) < absent(symbol) {
			symbols[i] = pointer
		}
	}
	slices.SortStableFunc(symbols, func(a, b string) int { return absent(a) - absent(b) })
	var answers []Answer
	for _, symbol := range symbols[:min(len(symbols), mostOverloads)] {
		answers = append(answers, q.describeSymbol(symbol))
	}
	if more := len(symbols) - len(answers); more > 0 {
		last := &answers[len(answers)-1]
		last.Notes = append(last.Notes, fmt.Sprintf("%s also matches %s; give the parameters to choose one.", name, prose.Count(more, "other symbol")))
	}
	return answers
}

// resolve also finds a symbol that libraries ask for only by version.
func (q question) resolve(symbol string) linker.Resolution {
	resolution := q.ld.Resolve(symbol, "")
	if resolution.Referrer.Input == nil {
		for reference := range q.ld.References() {
			if reference.Symbol.Name == symbol {
				return linker.Resolution{Place: reference.Provider, Referrer: reference.User}
			}
		}
	}
	return resolution
}

func (q question) describeSymbol(symbol string) Answer {
	a := Answer{Kind: "symbol", Name: symbol, Status: inLink}
	shown := cxxname.Readable(symbol)
	var place linker.Place
	var users []string
	if q.ld != nil {
		place = q.resolve(symbol).Place
		for reference := range q.ld.References() {
			if reference.Symbol.Name == symbol && !slices.Contains(users, q.placeName(reference.User)) {
				users = append(users, q.placeName(reference.User))
			}
		}
	}
	if len(users) > 0 {
		a.Notes = append(a.Notes, "Used by "+prose.List(users, 4)+".")
	} else if q.ld != nil && !q.ld.Partial && place.Object == nil {
		a.Notes = append(a.Notes, "Nothing in the link refers to it.")
	}
	if place.Input == nil {
		q.describeAbsent(&a, shown)
		return a
	}
	a.Summary = fmt.Sprintf("%s is in the link of %s: %s defines it", shown, q.root.Name, q.placeName(place))
	if a.Chain = q.route(q.Libraries.TargetOf(place.Input)); place.Input.NeededBy != nil {
		a.Status = byNeeded
		a.Summary = fmt.Sprintf("%s reaches %s only through DT_NEEDED: %s defines it", shown, q.root.Name, q.placeName(place))
	} else if len(a.Chain.Stops()) > 0 {
		a.Chain = nil
	}
	if len(a.Chain) == 0 && isLibraryFile(place.Input) && place.Input.NeededBy == nil {
		a.Notes = append(a.Notes, "No edge brings "+filepath.Base(place.Input.Path)+": "+q.originOf(&a, place.Input)+".")
	}
	if place.Object != nil {
		q.addPulls(&a, place)
	}
	return a
}

// describeAbsent says who defines a symbol that the link does not, and what keeps it out.
func (q question) describeAbsent(a *Answer, shown string) {
	a.Status, a.Summary = notInLink, fmt.Sprintf("%s is not defined in the link of %s", shown, q.root.Name)
	definers := q.definersOf(a.Name)
	if len(definers) == 0 {
		for _, in := range q.inputsWhere(func(in *linker.Input) bool { return q.Libraries.Defines(in.Path, a.Name) }) {
			definers = append(definers, lookup.Provider{Target: q.Libraries.TargetOf(in), Path: in.Path})
		}
	}
	if q.isPartial() {
		a.Status, a.Summary = undecided, fmt.Sprintf("whether %s is in the link of %s is not known yet", shown, q.root.Name)
	}
	if len(definers) == 0 {
		a.Notes = append(a.Notes, "Nothing that the project compiles or names is known to define it.")
		return
	}
	first := definers[0]
	a.Chain = q.route(first.Target)
	a.Notes = append(a.Notes, "Defined by "+prose.List(lists.Distinct(definers, func(p lookup.Provider) string { return q.Providers.Describe(&p) }), 4)+".")
	switch stops := a.Chain.Stops(); {
	case len(stops) > 0:
		a.Notes = append(a.Notes, stopNote(stops[0]))
	case len(a.Chain) == 0 && first.Target != nil && first.Target != q.root:
		a.Notes = append(a.Notes, "No edge leads to "+first.Target.Name+".")
	case q.isPartial():
	case q.link == nil:
		a.Status, a.Summary = inLink, fmt.Sprintf("%s is within reach of %s", shown, q.root.Name)
	case first.Symbol != nil && first.Target.Type == graph.SharedLibrary && !q.LinkOf(first.Target).Module.Defines(a.Name):
		a.Notes = append(a.Notes, first.Target.Name+" does not export it.")
	case first.Target != nil && first.Target.Type == graph.ObjectLibrary && !slices.Contains(q.InputTargets(q.root), first.Target):
		a.Notes = append(a.Notes, "An object library's objects go only into the target that links it directly.")
	default:
		a.Notes = append(a.Notes, "That library is on the link line, but the linker had no reference to the symbol when it read it.")
	}
}
