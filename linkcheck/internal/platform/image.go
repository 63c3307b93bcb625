package platform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/skim"
)

// member is a source, which is compiled there as surely as is says.
type member struct {
	unit  *build.Unit
	owner *graph.Target
	// object is nil unless it has been compiled here.
	object *objfile.Object
	is     truth
}

type definition struct {
	*member
	symbol *objfile.Symbol
}

// contents is what goes into a target's file from its own sources and its object libraries.
type contents struct {
	// members are compiled here, and extras only there.
	members, extras []*member
	defines         map[string]definition
	// defFiles list exports, and open is set if there may be sources that are not known.
	defFiles []string
	open     bool
}

var languages = map[string]string{".c": "C", ".m": "C", ".cc": "CXX", ".cpp": "CXX", ".cxx": "CXX", ".c++": "CXX", ".mm": "CXX", ".cu": "CUDA"}

func (p *port) contentsOf(target *graph.Target) *contents {
	return memo.Get(&p.contents, target, func() *contents {
		c := &contents{defines: map[string]definition{}}
		p.addSources(c, target, yes)
		sources, libraries := p.listfiles.WithInherited(target.Name, skim.Sources), p.listfiles.Own(target.Name, skim.Libraries)
		for _, input := range p.InputTargets(target) {
			if input != target && input.Type == graph.ObjectLibrary {
				p.addSources(c, input, min(sources.Keeps(input.Name), libraries.Keeps(input.Name)))
			}
		}
		for _, change := range []skim.Change{sources, libraries} {
			for _, name := range change.Gained() {
				if input := p.Plan.Graph.Find(name); p.Builds(input) && input.Type == graph.ObjectLibrary {
					p.addSources(c, input, change.There[name])
				}
			}
		}
		return c
	})
}

func (p *port) addSources(c *contents, target *graph.Target, reach truth) {
	sources, like := p.listfiles.WithInherited(target.Name, skim.Sources), build.Unit{}
	for _, unit := range p.ProductOf(target).Units {
		m := &member{unit: unit, owner: target, object: p.Objects.Peek(unit), is: min(reach, sources.Keeps(unit.Source))}
		if c.members, like = append(c.members, m), *unit; p.listfiles.Own(unit.Source, "HEADER_FILE_ONLY").Differs() {
			m.is = min(m.is, maybe)
		}
		if m.object == nil {
			continue
		}
		for i := range m.object.Symbols {
			s := &m.object.Symbols[i]
			if known, ok := c.defines[s.Name]; s.Kind != objfile.Undefined && (!ok || known.is < m.is) {
				c.defines[s.Name] = definition{m, s}
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(sources.There)) {
		if strings.EqualFold(filepath.Ext(path), ".def") {
			c.defFiles = append(c.defFiles, path)
		}
	}
	for _, path := range sources.Gained() {
		language := languages[strings.ToLower(filepath.Ext(path))]
		switch {
		case slices.ContainsFunc(c.members, func(m *member) bool { return m.unit.Source == path }):
		case language != "" && p.Objects.Text(path) != "":
			unit := like
			unit.Source, unit.Language = path, language
			c.extras = append(c.extras, &member{unit: &unit, owner: target, is: min(reach, sources.There[path])})
		case language != "" || hidesSymbols().MatchString(path) || skim.IsUnknown(path) && filepath.Ext(path) == "" || p.listfiles.Makes(path) && p.Plan.Graph.Find(path) == nil:
			c.open = true
		}
	}
}

// hidesSymbols matches the sources that cannot be read for their definitions.
var hidesSymbols = memo.Regexp(`(?i)\.(s|asm|o|obj|f\d*|swift)$`)

// reference is a member's use of a symbol.
type reference struct {
	user   *member
	symbol *objfile.Symbol
}

// pull is a reference that takes a member from an archive.
type pull struct {
	reference
	from  *graph.Target
	taken definition
	is    truth
}

// image is a program or a shared library as it would be linked there.
type image struct {
	target  *graph.Target
	closure *closure
	// members ends with those of archives, each of which has its pulls.
	members []*member
	pulls   map[*member][]pull
	needed  map[*member]truth
	// outside holds the references that no member meets.
	outside []reference
	// inside holds those from one target's sources to another's that are linked in whole.
	inside []pull
	// archives and libraries are the closure's static and shared ones.
	archives, libraries []*graph.Target
	lacksObjects        bool
	marks               *truth
}

func (p *port) image(target *graph.Target) *image {
	if im := p.images[target]; im != nil {
		return im
	}
	own := p.contentsOf(target)
	im := &image{target: target, closure: p.closure(target), members: slices.Clone(own.members), pulls: map[*member][]pull{}, needed: map[*member]truth{}}
	// It is known from here on, since the system's own edges may close a cycle.
	memo.Get(&p.images, target, func() *image { return im })
	for _, input := range append([]*graph.Target{target}, im.closure.built...) {
		if kind, _ := p.kindOf(input); kind == graph.StaticLibrary && input != target {
			im.archives = append(im.archives, input)
		} else if kind.IsLinked() && input != target {
			im.libraries = append(im.libraries, input)
		}
		im.lacksObjects = im.lacksObjects || slices.ContainsFunc(p.contentsOf(input).members, func(m *member) bool { return m.object == nil })
	}
	for i := 0; i < len(im.members); i++ {
		m := im.members[i]
		if m.object == nil || m.is == no {
			continue
		}
		for j := range m.object.Symbols {
			s := &m.object.Symbols[j]
			if s.Kind != objfile.Undefined {
				continue
			}
			ref := reference{m, s}
			if found, isOwn := own.defines[s.Name]; isOwn && found.owner != m.owner {
				im.inside = append(im.inside, pull{ref, found.owner, found, found.is})
			} else if !isOwn && !p.pull(im, ref) {
				im.outside = append(im.outside, ref)
			}
		}
	}
	return im
}

// pull reports whether an archive defines the symbol.
func (p *port) pull(im *image, ref reference) bool {
	for _, archive := range im.archives {
		found, ok := p.contentsOf(archive).defines[ref.symbol.Name]
		if !ok {
			continue
		}
		is := im.closure.reach[archive]
		if ref.symbol.Weak || len(p.librariesWith(im, ref.symbol.Name)) > 0 {
			is = maybe
		}
		if im.pulls[found.member] == nil {
			im.members = append(im.members, found.member)
		}
		im.pulls[found.member] = append(im.pulls[found.member], pull{ref, archive, found, is})
		return true
	}
	return false
}

// definitionIn returns a definition that a library's file may hold.
func (p *port) definitionIn(library *graph.Target, symbol string) (definition, bool) {
	if found, ok := p.contentsOf(library).defines[symbol]; ok {
		return found, true
	}
	im := p.image(library)
	for _, archive := range im.archives {
		if found, ok := p.contentsOf(archive).defines[symbol]; ok && im.pulls[found.member] != nil {
			return found, true
		}
	}
	return definition{}, false
}

func (p *port) librariesWith(im *image, symbol string) (libraries []*graph.Target) {
	for _, library := range im.libraries {
		if _, ok := p.definitionIn(library, symbol); ok {
			libraries = append(libraries, library)
		}
	}
	return libraries
}

// holds says whether a member is part of the image.
func (p *port) holds(im *image, m *member) truth {
	if im.pulls[m] == nil {
		return m.is
	}
	if is, known := im.needed[m]; known {
		return is
	}
	im.needed[m] = no // members may pull each other
	for _, by := range im.pulls[m] {
		if im.needed[m] = max(im.needed[m], min(m.is, by.is, p.makes(im, by.reference))); im.needed[m] == yes {
			break
		}
	}
	return im.needed[m]
}

// makes says whether the image has a reference there.
func (p *port) makes(im *image, ref reference) truth {
	held := p.holds(im, ref.user)
	if held == no {
		return no
	}
	there, name := p.sources.read(ref.user), cxxname.Base(ref.symbol.Name)
	if there == nil {
		return maybe
	}
	if there.Uses(name) == no {
		if here := p.onLinux.read(ref.user); here != nil && here.Uses(name) == no {
			return held // the compiler or another project's header makes the reference
		}
	}
	return min(held, there.Uses(name))
}

// mayGain reports whether a link may get a symbol from code that is compiled only there.
func (p *port) mayGain(im *image, ref reference) bool {
	parts := cxxname.Parts(ref.symbol.Name)
	defines := func(m *member) bool {
		declared, _ := p.sources.declared(m, parts)
		return declared.Defined != no
	}
	if im.closure.open || im.lacksObjects || defines(ref.user) {
		return true
	}
	return slices.ContainsFunc(append([]*graph.Target{im.target}, im.closure.built...), func(input *graph.Target) bool {
		c := p.contentsOf(input)
		if _, definesHere := c.defines[ref.symbol.Name]; definesHere {
			return false
		}
		return c.open || slices.ContainsFunc(c.extras, defines) || slices.ContainsFunc(c.members, func(m *member) bool {
			_, seems := p.Objects.Scanner.LooksDefinedIn(m.unit.Source, parts)
			return seems && m.is != no && defines(m)
		})
	})
}

func (p *port) failure(link *replay.Link, ref reference) *replay.Failure {
	user := replay.User{Path: ref.user.object.Path, Target: ref.user.owner, Object: ref.user.object}
	return &replay.Failure{Problem: linker.Problem{Kind: linker.Undefined, Symbol: ref.symbol.Name}, Link: link, Home: link, User: user, Origin: user}
}
