package packaging

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/headers"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

var declaredNotExported = &diag.Rule{
	Name:    "declared-not-exported",
	Command: diag.Package,
	Summary: "An installed header declares a function or variable that no library of the package exports.",
	Explanation: `A user who calls it compiles, and then does not link. Either no source defines it, or a shared library hides
it. The compiler reads the headers with the user's options and names each symbol, so inline functions, templates, private
members and the branches for other platforms do not count. Neither does a header of which nothing is defined and that the
build never reads, nor a name outside the library's prefix among others like it.`,
}

// offered is what the package gives its users to link against.
type offered struct {
	// by gives a library for each symbol, and overloads the signatures of each qualified name.
	by        map[string]*install.File
	overloads map[string]map[string]bool
	// twins are the archives that have a shared library's symbols.
	twins []*install.File
	// named gives a library for each qualified name.
	named map[string]*install.File
}

func qualifiedName(symbol string) string {
	return strings.ReplaceAll(strings.Join(cxxname.Parts(symbol), "::"), " ", "")
}

func (p *pass) offering() *offered {
	if p.offered != nil {
		return p.offered
	}
	o := &offered{by: map[string]*install.File{}, overloads: map[string]map[string]bool{}, named: map[string]*install.File{}}
	for _, archives := range []bool{false, true} {
		shared := maps.Clone(o.by)
		for _, file := range p.libraries {
			if p.IsArchive(file) != archives {
				continue
			}
			if slices.ContainsFunc(p.Survey(file).Strong, func(symbol objfile.Symbol) bool { return shared[symbol.Name] != nil }) {
				o.twins = append(o.twins, file)
				continue
			}
			library.EachOffered(p.Binary(file), func(symbol string) { o.add(symbol, file) })
		}
	}
	p.offered = o
	return o
}

func (o *offered) add(symbol string, file *install.File) {
	if o.by[symbol] != nil {
		return
	}
	name := qualifiedName(symbol)
	if o.overloads[name] == nil {
		o.overloads[name], o.named[name] = map[string]bool{}, file
	}
	o.by[symbol], o.overloads[name][cxxname.Readable(symbol)] = file, true
}

// suspects returns the declarations of each name that has more of them than definitions.
func (o *offered) suspects(declarations []*headers.Declaration) (suspects []*headers.Declaration) {
	declared, defined := map[string][]string{}, map[string]int{}
	for _, d := range declarations {
		if d.Defined {
			defined[d.Name]++
		} else if !slices.Contains(declared[d.Name], d.Signature) {
			declared[d.Name], suspects = append(declared[d.Name], d.Signature), append(suspects, d)
		}
	}
	return slices.DeleteFunc(suspects, func(d *headers.Declaration) bool {
		return len(declared[d.Name]) <= len(o.overloads[d.Name])+defined[d.Name]
	})
}

func (p *pass) warnOfDeclarations(reading *headers.Reading) error {
	for _, file := range p.libraries {
		if doubt := p.Doubt(file); doubt != "" {
			return errors.New("what the libraries define is not known: " + doubt)
		}
	}
	o := p.offering()
	if len(o.by) == 0 {
		return nil
	}
	tallies := map[string]*tally{}
	for _, d := range reading.Declarations {
		memo.Get(&tallies, d.File, func() *tally { return &tally{} }).count(d, o)
	}
	asked := slices.DeleteFunc(o.suspects(reading.Declarations), func(d *headers.Declaration) bool { return !p.isPromised(d, tallies[d.File]) })
	symbols, err := reading.Symbols(p.ctx, asked)
	type warning struct {
		declarations []*headers.Declaration
		symbols      []string
		hider        *install.File
	}
	var warnings diag.Groups[warning]
	for _, d := range asked {
		names := lists.Sorted(symbols[d])
		if len(names) == 0 || slices.ContainsFunc(names, p.isAvailable) {
			continue
		}
		hider := p.hiderOf(names[0])
		w, _ := warnings.Get(diag.Key{Cause: d.File + " " + cmp.Or(hider, &install.File{}).Name})
		w.declarations, w.symbols, w.hider = append(w.declarations, d), append(w.symbols, names[0]), hider
	}
	for _, w := range warnings.List {
		p.warn(declaredNotExported, p.describeDeclared(w.declarations[0], lists.Unique(w.symbols), w.hider))
	}
	return err
}

// tally counts a header's declarations by whether a library has their names.
type tally struct{ offered, lacking int }

func (t *tally) count(d *headers.Declaration, o *offered) {
	switch {
	case d.Defined:
	case o.overloads[d.Name] != nil:
		t.offered++
	default:
		t.lacking++
	}
}

var otherPlatform = memo.Regexp(`(?i)(^|_|::)(win32|win64|winrt|w32|darwin|macos|osx|ios|android|emscripten)(_|::|$)`)

// isPromised tells the package's own interface from that of another platform or library, which its headers may have too.
func (p *pass) isPromised(d *headers.Declaration, t *tally) bool {
	switch {
	case p.hiderOf(d.Name) != nil:
		return true
	case otherPlatform().MatchString(d.Name):
		return false
	case t.offered >= t.lacking:
		return true
	}
	outermost, _, _ := strings.Cut(d.Name, "::")
	return hasPrefix(outermost, p.ownPrefixes()) && (t.offered > 0 || p.buildReads(p.header(d.File)))
}

// buildReads reports whether a source of an installed library includes the header.
func (p *pass) buildReads(header *install.File) bool {
	if p.included == nil {
		p.included = map[string]bool{}
		for _, file := range p.libraries {
			for _, unit := range cmp.Or(file.Product, &build.Product{}).Units {
				paths, _ := p.Plan.History.Headers(unit)
				for _, path := range paths {
					p.included[filepath.Clean(path)] = true
				}
			}
		}
	}
	return p.included[header.Origin]
}

// isAvailable also takes a symbol of a dependency, and one that a library expects of its user.
func (p *pass) isAvailable(symbol string) bool {
	if p.offering().by[symbol] != nil {
		return true
	}
	if p.linked == nil {
		for _, c := range p.Consumers {
			for _, in := range cmp.Or(c.Link, &linker.Result{}).Inputs {
				if p.At(in.Path) == nil {
					p.linked = append(p.linked, in.Path)
				}
			}
		}
		p.linked = lists.Unique(p.linked)
	}
	return slices.ContainsFunc(p.linked, func(path string) bool { return p.offers(path, symbol) }) ||
		slices.ContainsFunc(p.libraries, func(file *install.File) bool { return p.Survey(file).LeavesToUser[symbol] })
}

// hiderOf returns a shared library that defines a symbol and does not export it, or nil.
func (p *pass) hiderOf(symbol string) *install.File {
	inTwin := slices.ContainsFunc(p.offering().twins, func(file *install.File) bool { return p.offers(file.Path, symbol) })
	for _, file := range p.libraries {
		module, shared := p.Binary(file).(*objfile.Module)
		switch {
		case !shared || module.SONAME == "":
		case file.Product != nil && slices.ContainsFunc(p.project.Providers.Compiled()[symbol], func(by lookup.Provider) bool {
			return by.Target == file.Product.Target || by.Target.Type != graph.SharedLibrary && slices.Contains(p.Build.InputTargets(file.Product.Target), by.Target)
		}), file.Product == nil && (inTwin || module.DefinesLocally(symbol)):
			return file
		}
	}
	return nil
}

func (p *pass) describeDeclared(first *headers.Declaration, symbols []string, hider *install.File) (found finding.Finding) {
	header := p.header(first.File)
	found.Symbols, found.Files = symbols, []string{header.Name}
	them, label := pronoun(len(symbols)), "never defined"
	if hider != nil {
		label, found.Libraries = "hidden", []string{filepath.Base(hider.Name)}
		found.Message = subject(symbols) + " declared in " + header.Name + ", and hidden in " + hider.Name
		advise(&found, "export "+them+" as the header's other declarations are, or take "+them+" out of the installed header")
	} else {
		found.Message = subject(symbols) + " declared in " + header.Name + ", and never defined"
		advise(&found, "define "+them+" in a library, or remove or guard the declaration")
	}
	if len(symbols) > 1 {
		found.Notes = []string{"They are " + listSymbols(symbols) + "."}
	}
	p.pointAtHeader(&found, header, first.Line, first.Base, label)
	return found
}

func (p *pass) pointAtHeader(found *finding.Finding, header *install.File, line int, item, label string) {
	p.pointAtLine(found, cmp.Or(p.textOf(header), header.Origin), line, item, label)
	if p.textOf(header) == "" {
		p.relate(found, header.Rule, "that file is installed here")
	}
}
