package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/rules/load"
)

const nameTheHost = "name the program that loads it with --host FILE"

func (p *macPass) reportSymbols(s *macLoad) {
	for _, by := range s.Fresh() {
		for b := range s.Bindings(by) {
			switch {
			case b.Outcome == dyld.Trusted:
				p.trust("", b.Name) // the library was counted as it was linked
			case b.Outcome > dyld.Unlikely:
			case b.Link != nil:
				p.reportNotExported(p.need(s, by, *b.Link), b.Name)
			default:
				p.reportNowhere(s, by, b)
			}
		}
	}
}

// reportNotExported takes a symbol that is not in the library that it was linked against. No other can supply it.
func (p *macPass) reportNotExported(n macNeed, symbol string) {
	s, name := n.in, n.library
	severity := finding.Warning
	if (s.isProgram() || s.inNamedHost() || s.file.named || s.file.isExtension()) && !n.by.StandIn {
		severity = finding.Error
	}
	if n.To == nil {
		c, _ := p.under(load.MissingSymbol).failure(s.context(), severity, name)
		c.Undefined(p.imageName(n.by), sourceName(symbol))
		c.Libraries.Add(name)
		c.Note(name + " is linked weakly and is not found, but these imports are not weak.")
		return
	}
	taken := "The loader takes " + p.imageName(n.To) + " (" + p.whyTried(n.Found()) + ")."
	for _, other := range p.copies(n.Name, n.by.Image) {
		if _, exported := other.image.Exports[symbol]; exported && other.image != n.To.Image {
			c, isNew := p.under(load.WrongCopy.Audit).failure(s.context(), severity, n.To.Path)
			c.Users.Add(p.imageName(n.by))
			if c.Symbols.Add(sourceName(symbol)); isNew {
				c.WrongCopy(name)
				c.Note(taken)
				c.Note(other.Display(p.host) + " has what that copy lacks.")
				c.Advice.Add("replace " + p.imageName(n.To) + " with the newer copy")
			}
			if user := p.byFile[n.by.Path]; user != nil && !other.Outside && n.Found().Rule != dyld.LibraryPath {
				p.edit(c, "link the other copy by its path", user, "-change", n.Name, fromLoader(user, other.Path))
			}
			return
		}
	}
	c, isNew := p.under(load.MissingSymbol).failure(s.context(), severity, n.To.Path)
	c.Undefined(p.imageName(n.by), sourceName(symbol))
	if c.Libraries.Add(name); isNew {
		c.Note(taken)
		c.Advice.Add("use the build of " + name + " that it was linked against")
		if other := p.exporter(symbol, n.by); other != nil {
			c.Note(p.display(other.Path) + " has a definition, but dyld looks only in the library that the linker found it in.")
		}
	}
}

// reportNowhere takes a symbol that names no library: one left to dynamic lookup, or to the program that loads a bundle.
func (p *macPass) reportNowhere(s *macLoad, by *dyld.Object, b dyld.Binding) {
	symbol := sourceName(b.Name)
	ofHost := loader.IsHostAPI(symbol)
	if ofHost && !s.isProgram() && !s.inNamedHost() && (!s.inOwnPython || !strings.HasPrefix(strings.TrimPrefix(symbol, "_"), "Py")) {
		return
	}
	other := p.exporter(b.Name, by)
	rule, key, severity := load.Underlinked.Audit, by.Path, finding.Warning
	certain := (b.Outcome == dyld.Undefined || ofHost) && !by.StandIn
	switch {
	case s.isProgram():
		// dyld tries a lazy one again after each dlopen.
		if rule = load.MissingSymbol; certain && !b.Lazy {
			severity = finding.Error
		}
	case s.inNamedHost() && certain && other == nil && !p.python.hasRequirements():
		severity = finding.Error
	case s.host == nil && other == nil && !s.file.isExtension():
		// Those in one folder are the modules of a host that is not there.
		key = path.Dir(by.Path)
	}
	c, isNew := p.under(rule).failure(s.context(), severity, key)
	c.Undefined(p.imageName(by), symbol)
	if other != nil {
		c.Libraries.Add(path.Base(other.Path))
		c.Note(p.display(other.Path) + " has a definition, but is not loaded.")
		c.Advice.Add("link it with " + p.display(other.Path))
	}
	if !isNew {
		return
	}
	if b.From == image.Anywhere {
		c.Note("It was linked with -undefined dynamic_lookup, so the linker did not ask for a definition.")
	}
	if s.host != nil {
		c.Note("The host is " + p.imageName(s.host.entry) + ".")
	} else if !s.isProgram() && !s.file.isExtension() {
		c.Advice.Add(nameTheHost)
	}
}

// exporter returns a shipped library that has a symbol, or nil.
func (p *macPass) exporter(symbol string, by *dyld.Object) *image.Image {
	for _, f := range p.shipped {
		if m := f.file.For(by.CPU); m != nil && m.Kind != image.Program {
			if _, exported := m.Exports[symbol]; exported {
				return m
			}
		}
	}
	return nil
}

// reportInit takes a file with the name of a Python extension.
func (p *macPass) reportInit(f *macFile) {
	if len(f.images) == 0 || !needsInit(f.binary) || f.isExtension() {
		return
	}
	m, other := f.images[0], ""
	for name := range m.Exports {
		if strings.HasPrefix(name, "_PyInit_") {
			other = max(other, sourceName(name))
		}
	}
	callsPython := slices.ContainsFunc(m.Imports, func(imported image.Import) bool { return strings.HasPrefix(imported.Name, "_PyModule") })
	if other != "" || callsPython {
		reportMissingInit(p.under(missingInit.Rule), &loadContext{file: f.binary, kind: plugin}, finding.Warning, other)
	}
}
