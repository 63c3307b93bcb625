package audit

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/system"
	"linkgraph/linkcheck/internal/rules/load"
)

// macNeed is one object's link to a library, in one load.
type macNeed struct {
	dyld.Link
	in *macLoad
	by *dyld.Object
	// library is what findings call it.
	library string
	// elsewhere is set for an absolute path that leads out of the subject.
	elsewhere bool
}

func (p *macPass) need(s *macLoad, by *dyld.Object, link dyld.Link) macNeed {
	file := p.installed(link.Name)
	n := macNeed{link, s, by, cmp.Or(link.Name, `""`), path.IsAbs(file) && !p.contains(p.realPath(file))}
	// However a name starts, one file is meant. But a path that leads elsewhere is the fault itself.
	if strings.HasPrefix(file, "@") || path.IsAbs(file) && !n.elsewhere {
		n.library = dyld.Leaf(file)
	}
	return n
}

// dependsOnProgram is true if the search would go elsewhere with a known host.
func (n macNeed) dependsOnProgram() bool {
	return slices.ContainsFunc(n.Tried, func(place dyld.Place) bool { return strings.HasPrefix(place.Path, dyld.ExecutablePath) })
}

// fallsBack is true of a library that is not where it was meant to be, and whose name one of macOS happens to have.
func fallsBack(link dyld.Link) bool { return link.System != "" && link.Found().Rule == dyld.Fallback }

func (p *macPass) reportLinks(s *macLoad) {
	for _, by := range s.Fresh() {
		for _, link := range by.Links {
			if link.System != "" {
				p.trust(link.System)
			}
			switch n := p.need(s, by, link); {
			case link.Missing || fallsBack(link):
				p.reportMissing(n)
			case p.byFile[by.Path] != nil:
				p.reportFragile(n)
			}
		}
	}
}

func (p *macPass) reportMissing(n macNeed) {
	name, copies := n.library, p.copies(n.Name, n.by.Image)
	shipped := len(copies) > 0 && !copies[0].Outside
	refused := slices.IndexFunc(n.Tried, func(place dyld.Place) bool { return place.Refused != nil && !errors.Is(place.Refused, errOutside) })
	severity, doubt := p.missingSeverity(n, shipped || refused >= 0)
	for _, place := range n.Tried {
		if place.Absolute && place.Owner != nil && stopsLoad(n.Link) {
			p.explained[macEntry{p.byFile[place.Owner.Path], place.Entry}] = true
		}
	}
	switch {
	case n.Weak && (system.Owns(n.Name) || !shipped && refused < 0 && fallsBack(n.Link)):
	case p.options.HostLibraries.Matches(path.Base(name)) && refused < 0:
		c, _ := p.under(load.HostDriver.Audit).failure(n.in.context(), finding.Note, name)
		c.FromMachine(name)
	case doubt == requiredPackage:
		p.under(load.MissingLibrary.Audit).reportRequired(n.in.context(), loader.Failure{Name: name})
	case refused >= 0:
		p.reportUnusable(n, severity, n.Tried[refused])
	default:
		r := p.under(load.MissingLibrary.Audit)
		// A library that stops a program and is nowhere to be had is the same fault for a plugin.
		if len(copies) == 0 && stopsLoad(n.Link) && p.causes.Has(r.key(finding.Error, name)) {
			severity, doubt = finding.Error, ""
		}
		c, isNew := r.failure(n.in.context(), severity, name)
		if c.NotFound(name); isNew {
			c.Searched = p.placesTried(n)
			c.Note(doubt)
			p.explainPlaces(c, n)
		}
		if !stopsLoad(n.Link) && (isNew || c.effect == "") && severity == finding.Warning {
			c.effect = "may fail"
		}
		c.Users.Add(p.imageName(n.by))
		for _, symbol := range importsNamed(n.by.Image, n.Name) {
			c.Symbols.Add(sourceName(symbol))
		}
		p.explainAbsence(c, n, copies)
	}
}

// missingSeverity follows that of ELF, except that dyld takes a library that is loaded already only for its install name.
func (p *macPass) missingSeverity(n macNeed, shipped bool) (_ finding.Severity, doubt string) {
	s := n.in
	_, fromFile := dyld.CutWord(n.Name, dyld.LoaderPath)
	switch {
	case !shipped && !n.elsewhere && !p.options.SelfContained && len(p.Requires) > 0:
		return finding.Warning, requiredPackage
	case n.Weak && !shipped:
		return finding.Note, "It is linked weakly, so the load goes on without it."
	case n.Weak:
		return finding.Warning, "It is linked weakly, so the load goes on without it."
	case !n.Missing:
		return finding.Warning, "dyld falls back on " + n.System + " of macOS, which is another build. It does not for a file made with SDK 14 or later."
	case system.Owns(n.Name):
		return finding.Warning, "A clean macOS is not known to have it."
	case slices.ContainsFunc(n.Tried, p.mayBeInstalled) && !p.standsAlone(s.file):
		return finding.Warning, "A Mac that has it there will load it; --self-contained rules that out."
	case s.isProgram() || s.inNamedHost() && !s.file.isExtension():
		return finding.Error, ""
	case fromFile && (shipped || strings.Contains(n.Name, "/.dylibs/") || p.Kind != artifact.Wheel || !p.python.hasRequirements()):
		return finding.Error, ""
	case n.dependsOnProgram():
		return finding.Warning, "@executable_path is the folder of the program that loads it, which is not known."
	case s.file.isExtension():
		if excuse := p.extensionExcuse(n, shipped); excuse != "" {
			return finding.Warning, excuse
		}
		return finding.Error, ""
	case s.file.named || p.options.SelfContained && !shipped || n.elsewhere && p.standsAlone(s.file):
		return finding.Error, ""
	}
	return finding.Warning, "No program here is known to load " + p.display(s.file.path) + "; one that does may supply the library."
}

// mayBeInstalled is true of a place that the files name, and that some Macs have filled.
func (p *macPass) mayBeInstalled(place dyld.Place) bool {
	return place.Absolute && place.Rule != dyld.Fallback && installer(place.Path) != "" && !p.contains(p.realPath(place.Path))
}

// standsAlone reports whether a file is meant for any Mac, whatever else is installed there.
func (p *macPass) standsAlone(f *macFile) bool {
	return p.Kind == artifact.Wheel || p.prefix != "" || p.isMoved(f)
}

func (p *macPass) isMoved(f *macFile) bool {
	return p.options.SelfContained || p.options.Target != "" || strings.Contains(f.path, ".app/Contents/")
}

func (p *macPass) extensionExcuse(n macNeed, shipped bool) string {
	name, knownHost := n.library, n.in.host != nil
	if path.Base(name) == "Python" || isInterpreterLibrary(path.Base(name)) {
		name = "libpython"
	}
	if knownHost && (!shipped || name == "libpython") || strings.HasPrefix(n.Name, "@") && strings.Contains(name, "/") && !shipped && !p.python.hasRequirements() {
		return ""
	}
	var siblings []string
	for _, other := range p.loaded {
		if other.file.isExtension() && other.faultless() && slices.ContainsFunc(other.Fresh(), func(o *dyld.Object) bool { return o.InstallName == n.Name }) {
			siblings = append(siblings, moduleName(other.file.binary))
			// Importing another package loads its extensions.
			if top := p.python.packageOf(other.file.path); top != p.python.packageOf(n.in.file.path) {
				siblings = append(siblings, path.Base(top))
			}
		}
	}
	// Loading a copy first helps only if it has the very name.
	if n.To != nil && n.To.InstallName != n.Name {
		return ""
	}
	if !path.IsAbs(name) {
		name = path.Base(name)
	}
	return p.python.excuse(n.in.file.path, name, shipped, siblings)
}

func (s *macLoad) faultless() bool {
	return !slices.ContainsFunc(s.Fresh(), func(o *dyld.Object) bool { return slices.ContainsFunc(o.Links, stopsLoad) })
}

func (p *macPass) reportUnusable(n macNeed, severity finding.Severity, place dyld.Place) {
	file, _ := p.RealPathInAnyCase(p.installed(place.Path))
	c, isNew := p.under(load.UnusableLibrary.Audit).failure(n.in.context(), severity, file)
	c.Users.Add(p.imageName(n.by))
	c.Libraries.Add(n.library)
	if p.host.blamed.Add(file); !isNew {
		return
	}
	c.CannotUse(n.library)
	c.Searched = p.placesTried(n)
	c.Note(p.display(file) + " " + place.Refused.Error() + ".")
	if other, _ := p.readFile(file); other != nil && other.For(n.by.CPU) == nil {
		c.Advice.Add("build " + p.display(file) + " for " + string(n.by.CPU) + " too, and join the builds with lipo -create")
		return
	}
	data, _ := p.Bytes(file)
	c.ExplainContent(data, p.argument(file))
	c.Advice.Add("replace " + p.display(file) + " with a sound copy")
}

func (p *macPass) placesTried(n macNeed) []string {
	var tried diag.Set
	for _, place := range n.Tried {
		text := p.display(p.installed(place.Path)) + " (" + p.whyTried(place) + ")"
		if place.Refused != nil {
			text += ": the file there " + place.Refused.Error()
		}
		tried.Add(text)
	}
	return tried.Names
}

func (p *macPass) whyTried(place dyld.Place) string {
	if place.Owner != nil {
		return string(place.Rule) + " of " + p.imageName(place.Owner)
	}
	return string(place.Rule)
}

// imageName allows for a stand-in from --search, whose path is this machine's whatever the subject.
func (p *macPass) imageName(object *dyld.Object) string {
	if object.StandIn && p.byFile[object.Path] == nil {
		return object.Path
	}
	return p.display(object.Path)
}
