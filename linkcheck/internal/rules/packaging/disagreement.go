package packaging

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

var pkgConfigDisagrees = &diag.Rule{
	Name:    "pkg-config-disagrees",
	Command: diag.Package,
	Summary: "A .pc file and an exported target give a user different libraries to link.",
	Explanation: `Both stand for one library, and both link here, so one of them lacks a library that some users need or
lists one that none does. The C and C++ runtimes are not compared, and neither is a library that an archive lists and
takes nothing from.`,
}

func (p *pass) warnOfDisagreement() {
	targets := map[*install.File][]*consumer.Consumer{}
	sound := func(c *consumer.Consumer) bool {
		return c.Link != nil && len(c.Link.Problems) == 0 && len(c.Libraries) == 1 && !c.Extra && !c.Link.Partial
	}
	for _, c := range p.Consumers {
		if c.Kind == consumer.CMake && sound(c) {
			targets[c.Libraries[0]] = append(targets[c.Libraries[0]], c)
		}
	}
	for _, c := range p.Consumers {
		if c.Kind != consumer.PkgConfig || !sound(c) || len(targets[c.Libraries[0]]) == 0 {
			continue
		}
		// An interface target that leads to the library is one more to choose from.
		size := func(target *consumer.Consumer) int { return len(p.onlyIn(c, target)) + len(p.onlyIn(target, c)) }
		nearest := slices.MinFunc(targets[c.Libraries[0]], func(a, b *consumer.Consumer) int { return size(a) - size(b) })
		if size(nearest) > 0 {
			p.warn(pkgConfigDisagrees, p.describeDisagreement(c, nearest))
		}
	}
}

// onlyIn returns the libraries that one consumer links and another does not.
func (p *pass) onlyIn(c, other *consumer.Consumer) []string {
	// The two may reach one library by different names, or as an archive and a shared library.
	named := func(in *linker.Input) string {
		path, _ := p.RealPath(in.Path)
		name := library.BareName(path)
		if in.NeededBy != nil || in.Script != "" || strings.HasSuffix(path, ".o") || name == "gcc" || loader.IsCoreRuntime("lib"+name+".so") {
			return ""
		}
		return name
	}
	has := lists.Distinct(other.Link.Inputs, named)
	return lists.Distinct(c.Link.Inputs, func(in *linker.Input) string {
		idle := (c.Static || other.Static) && (in.Dropped || in.Module() == nil && in.Pulled == 0)
		if name := named(in); name != "" && !idle && !slices.Contains(has, name) {
			return "-l" + name
		}
		return ""
	})
}

func (p *pass) describeDisagreement(c, target *consumer.Consumer) (found finding.Finding) {
	found.Message, found.Targets, found.Files = c.Name+" and "+target.Name+" disagree about what to link", []string{c.Name, target.Name}, []string{c.File.Name}
	for _, pair := range [][2]*consumer.Consumer{{target, c}, {c, target}} {
		if only := p.onlyIn(pair[0], pair[1]); len(only) > 0 {
			found.Libraries, found.Notes = append(found.Libraries, only...), append(found.Notes, "Only "+pair[0].Name+" gives "+prose.List(only, 4)+".")
		}
	}
	p.pointAtField(&found, c.File, found.Libraries[0], "Libs")
	return found
}
