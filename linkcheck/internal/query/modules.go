package query

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Use is one undefined symbol of a program or shared library, and what provides it.
type Use struct {
	Symbol string
	Weak   bool
	// Provider is a SONAME or a file name. It is empty if nothing provides the symbol.
	Provider string
	// ProviderTarget is empty if no target stands for the provider.
	ProviderTarget string
	// Indirect is set if the provider is reached only through DT_NEEDED, and NotFound if ld will not find it.
	Indirect, NotFound bool
}

// Module is a program or shared library within one link.
type Module struct {
	Name        string
	Target      *graph.Target
	FromSources bool
	Uses        []Use
}

// imports matches undefined symbols with their providers.
type imports struct{ lookup.Project }

// Modules lists the link's own output, and then the shared libraries in it that the project names.
func Modules(project lookup.Project, link *replay.Link) []Module {
	q, ld := imports{project}, link.Replay()
	if ld == nil {
		return nil
	}
	modules := []Module{q.ownModule(link, ld)}
	listed := map[string]bool{}
	for _, in := range ld.Inputs {
		u := q.UserAt(linker.Place{Input: in})
		if u.Module == nil || u.Target == nil || u.Target.Type == graph.RawName || in.Dropped || listed[in.Path] {
			continue
		}
		listed[in.Path] = true
		module := Module{Name: q.FileName(in.Path), Target: u.Target, FromSources: u.Module.Partial, Uses: q.usesInSources(u.Target, link)}
		for _, imported := range u.Module.Imports() {
			use := q.use(imported.Name, imported.Weak, ld.Resolve(imported.Name, imported.Version).Place, link)
			if use.Provider == "" {
				q.findIndirectly(&use, u, ld)
			}
			if (use.Provider != "" || !ld.Partial) && (!use.Weak || !u.Module.Partial) {
				module.Uses = append(module.Uses, use)
			}
		}
		troubled := slices.ContainsFunc(module.Uses, func(use Use) bool { return use.NotFound || use.Provider == "" && !use.Weak })
		if len(module.Uses) > 0 && (in.NeededBy == nil || q.Builds(u.Target) || troubled) {
			modules = append(modules, module)
		}
	}
	return modules
}

// OwnModules yields the first of Modules for each link. Listing the rest would repeat every library
// once for each link that has it.
func OwnModules(ctx context.Context, project lookup.Project, links []*replay.Link) iter.Seq[Module] {
	return func(yield func(Module) bool) {
		q := imports{project}
		for _, link := range links {
			ld := link.Replay()
			if ld == nil {
				continue
			}
			if ctx.Err() != nil || !yield(q.ownModule(link, ld)) {
				return
			}
		}
	}
}

func (q imports) ownModule(link *replay.Link, ld *linker.Link) Module {
	own := Module{Name: q.FileName(link.Output), Target: link.Target, FromSources: ld.Partial}
	for reference := range ld.References() {
		if reference.User.Object == nil || reference.Provider.Object != nil && !reference.Provider.Object.IsImport() {
			continue
		}
		// Before compiling, the references of the start files alone would only be noise.
		if !ld.Partial || reference.Provider.Input != nil && q.UserAt(reference.User).Target != nil {
			own.Uses = append(own.Uses, q.use(reference.Symbol.Name, reference.Symbol.Weak, reference.Provider, link))
		}
	}
	own.Uses = append(own.Uses, q.usesInSources(link.Target, link)...)
	return own
}

func (q imports) use(symbol string, weak bool, provider linker.Place, link *replay.Link) Use {
	use := Use{Symbol: symbol, Weak: weak}
	switch in := provider.Input; {
	case provider.Object != nil && provider.Object.IsImport():
		target := q.Libraries.TargetOf(in)
		use.Symbol, use.Provider, use.ProviderTarget = strings.TrimPrefix(symbol, objfile.ImportPrefix), filepath.Base(in.Path), lookup.NameOf(target)
		if dll := q.ProductOf(target); dll != nil {
			use.Provider = filepath.Base(dll.Output)
		}
	case provider.Object != nil:
		use.Provider, use.ProviderTarget = filepath.Base(link.Output), link.Target.Name
	case in != nil:
		use.Provider, use.ProviderTarget, use.Indirect = in.NeededName(), lookup.NameOf(q.Libraries.TargetOf(in)), in.NeededBy != nil
	}
	return use
}

// findIndirectly looks among the library's own DT_NEEDED entries, which the link did not open.
func (q imports) findIndirectly(use *Use, u replay.User, ld *linker.Link) {
	for _, needed := range u.Module.Needed {
		if file := q.Libraries.WithSONAME(needed, u); file != nil && file.Defines(use.Symbol) {
			use.Provider, use.ProviderTarget, use.Indirect = needed, lookup.NameOf(q.Libraries.ProviderTarget(file, u)), true
			use.NotFound = isMissing(ld, needed)
			return
		}
	}
}

func isMissing(ld *linker.Link, name string) bool {
	return slices.ContainsFunc(ld.Missing, func(m linker.MissingNeeded) bool { return m.Name == name })
}

// usesInSources lists what a target's uncompiled sources name from the third-party libraries it links.
func (q imports) usesInSources(target *graph.Target, within *replay.Link) []Use {
	own, outer := q.LinkOf(target).Replay(), within.Replay()
	if own == nil || !own.Partial {
		return nil
	}
	var uses []Use
	for _, in := range own.Inputs {
		provider := q.Libraries.TargetOf(in)
		if in.Module() == nil || in.NeededBy != nil || provider == nil || provider.Type == graph.RawName && !isMissing(outer, in.NeededName()) || q.Builds(provider) {
			continue
		}
		onLine := slices.ContainsFunc(outer.Inputs, func(other *linker.Input) bool { return other.Path == in.Path && other.NeededBy == nil })
		for _, mention := range q.Sources.Mentioned(target, in.Module()) {
			uses = append(uses, Use{
				Symbol: mention.Name, Provider: in.NeededName(), ProviderTarget: provider.Name,
				Indirect: !onLine, NotFound: isMissing(outer, in.NeededName()),
			})
		}
	}
	return uses
}
