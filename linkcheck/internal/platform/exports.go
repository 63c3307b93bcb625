package platform

import (
	"debug/elf"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/coff/deffile"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/skim"
	"linkgraph/linkcheck/internal/sourcescan"
	"linkgraph/linkcheck/internal/ternary"
)

// madeByCompiler matches vtables, type information, thunks and guards, which each Windows compiler treats in its own way.
var madeByCompiler = memo.Regexp(`^_Z[TG]`)

// crossings finds the symbols that cannot get from a DLL or an archive into a link.
func (p *port) crossings(link *replay.Link, im *image) {
	for _, ref := range im.outside {
		libraries := p.librariesWith(im, ref.symbol.Name)
		if len(libraries) == 0 || ref.symbol.Weak || madeByCompiler().MatchString(ref.symbol.Name) {
			continue
		}
		problem, fails := p.crossing(libraries[0], ref)
		for _, other := range libraries[1:] {
			_, too := p.crossing(other, ref)
			fails = fails && too
		}
		if fails && p.makes(im, ref) == yes && !p.mayGain(im, ref) {
			problem.Failure = p.failure(link, ref)
			problem.Declared, _ = p.sources.declared(ref.user, cxxname.Parts(ref.symbol.Name))
			p.report(problem)
		}
	}
	p.localImports(link, im)
}

func (p *port) crossing(library *graph.Target, ref reference) (problem Problem, fails bool) {
	found, _ := p.definitionIn(library, ref.symbol.Name)
	// Each user may make its own copy of an inline function or a template.
	if _, built := p.kindOf(library); built != yes || p.isOpaque(library) || found.symbol.Untyped || found.symbol.Weak && cxxname.IsMangled(ref.symbol.Name) {
		return problem, false
	}
	im, parts := p.image(library), cxxname.Parts(ref.symbol.Name)
	listed, asData := p.listing(im, ref.symbol.Name)
	if listed && (!asData || p.System == MinGW) {
		return problem, false
	}
	problem = Problem{Kind: NotExported, Library: library, Provider: &lookup.Provider{Target: found.owner, Unit: found.unit, Symbol: found.symbol}}
	if p.System == MinGW {
		return problem, p.exportsAll(im) == no && p.marked(library, found, parts) == no
	}
	isData := !found.symbol.Type.IsCode()
	covered := im.pulls[found.member] == nil && (!isData || !isConstant(found))
	exported := ternary.Of(listed)
	if !listed && covered {
		exported = p.isOn(library, skim.ExportAll)
	}
	if exported == no {
		exported = p.marked(library, found, parts)
	}
	if isData && (exported != no || p.marksAny(im) == no) {
		if declared, ok := p.sources.declared(ref.user, parts); ok && declared.Import == no {
			problem.Kind = DataNotImported
			return problem, true
		}
	}
	problem.ExportAllHelps = exported == no && covered && p.marksAny(im) == no
	return problem, exported == no
}

// isConstant reports whether a variable is read-only, which WINDOWS_EXPORT_ALL_SYMBOLS leaves out.
func isConstant(found definition) bool {
	at := int(found.symbol.Section)
	if at == 0 || at >= len(found.object.Sections) {
		return false
	}
	section := found.object.Sections[at]
	return section.Flags&elf.SHF_WRITE == 0 || strings.HasPrefix(section.Name, ".data.rel.ro")
}

// marked says whether a symbol is dllexport where it is defined, which may be in a source that is compiled only there.
func (p *port) marked(library *graph.Target, found definition, parts []string) truth {
	if p.sources.siblingSees(found.member, parts, func(d sourcescan.Declaration) bool { return d.Export == yes }) {
		return yes
	}
	exported, seen := no, false
	for _, m := range slices.Concat([]*member{found.member}, p.contentsOf(library).extras, p.contentsOf(found.owner).extras) {
		if declared, _ := p.sources.declared(m, parts); m.is != no && declared.Defined != no {
			exported, seen = max(exported, declared.Export), true
			if p.sources.read(m).ExportsByPragma(parts[len(parts)-1]) {
				return maybe
			}
		}
	}
	if !seen {
		return maybe
	}
	return exported
}

// listing reports whether a .def file or an option may export a symbol, and whether that is surely as DATA.
func (p *port) listing(im *image, symbol string) (listed, asData bool) {
	name := cxxname.Base(symbol)
	if p.mayHaveOption(im, ".def", "export:"+symbol, "export:?"+name) {
		return true, false
	}
	for _, path := range p.contentsOf(im.target).defFiles {
		file := p.defFile(path)
		if file == nil {
			return true, false
		}
		for _, export := range file.Exports {
			// MSVC mangles names in its own way.
			if export.Name == symbol || cxxname.IsMangled(symbol) && strings.Contains(export.Name, name) {
				return true, export.Name == symbol && export.Data
			}
		}
	}
	return false, false
}

// defFile returns nil for one that cannot be read whole, as when the build makes it.
func (p *port) defFile(path string) *deffile.File {
	return memo.Get(&p.defFiles, path, func() *deffile.File {
		text, err := p.Objects.Read(path)
		if err != nil {
			return nil
		}
		if file, err := deffile.Parse(text, p.System == MinGW); err == nil && file.Unmodelled == "" {
			return file
		}
		return nil
	})
}

// exportsAll says whether MinGW's linker exports every symbol, as it does from a DLL that marks none.
func (p *port) exportsAll(im *image) truth {
	switch {
	case p.mayHaveOption(im, "export-all-symbols"):
		return maybe
	case im.target.Type == graph.Executable || p.mayHaveOption(im, "exclude-all-symbols"):
		return no
	}
	return p.marksAny(im).Not()
}

// marksAny says whether anything in a library is exported by name.
func (p *port) marksAny(im *image) truth {
	if im.marks != nil {
		return *im.marks
	}
	own := p.contentsOf(im.target)
	marks := no
	for _, path := range own.defFiles {
		if file := p.defFile(path); file == nil || len(file.Exports) > 0 {
			marks = max(marks, p.listfiles.WithInherited(im.target.Name, skim.Sources).There[path])
		}
	}
	for _, m := range slices.Concat(own.extras, im.members) {
		if marks == yes || m.is == no {
			continue
		}
		if reading := p.sources.read(m); reading == nil {
			marks = maybe
		} else if reading.Exports > marks {
			marks = max(marks, min(reading.Exports, p.holds(im, m)))
		}
	}
	im.marks = &marks
	return marks
}
