package tidy

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// linkFacts is how one sound link resolves its symbols.
type linkFacts struct {
	link *replay.Link
	ld   *linker.Link
	// uses holds each pair of inputs of which the first takes a symbol from the second.
	uses map[[2]*linker.Input]bool
	// rivals is set if an archive's member won a symbol that another input defines too.
	rivals bool
	// overlaps says, by path, whether a library shares a definition with anything else in the process.
	overlaps map[string]bool
}

// factsOf returns nil unless the link is known to work and its output to load.
func (s *survey) factsOf(link *replay.Link) *linkFacts {
	return memo.Get(&s.links, link, func() *linkFacts {
		ld := link.Replay()
		if ld == nil || ld.Partial || len(ld.Problems)+len(ld.Missing)+len(ld.Unmodelled) > 0 ||
			link.Process == nil || link.Process.Partial || len(link.Process.Missing) > 0 {
			return nil
		}
		facts := &linkFacts{link: link, ld: ld, uses: map[[2]*linker.Input]bool{}}
		for reference := range ld.References() {
			if user, provider := reference.User.Input, reference.Provider.Input; user != nil && provider != nil && user.Path != provider.Path {
				facts.uses[[2]*linker.Input{user, provider}] = true
			}
		}
		for _, pull := range ld.Pulls() {
			facts.rivals = facts.rivals || pull.Symbol != "" && len(s.itemsOf(pull.Member.Input)) > 0 && slices.ContainsFunc(ld.Inputs, func(in *linker.Input) bool {
				return in.Path != pull.Member.Input.Path && len(s.itemsOf(in)) > 0 && isLibrary(in) && s.mayDefine(in.Path, pull.Symbol)
			})
		}
		return facts
	})
}

func isLibrary(in *linker.Input) bool {
	_, archive := in.File.(*objfile.Archive)
	return archive || in.Module() != nil
}

// itemsOf returns the nodes of the graph that may have put an input on a link line.
func (s *survey) itemsOf(in *linker.Input) reach {
	return memo.Get(&s.items, in, func() reach {
		names := []string{in.Spelled, strings.TrimPrefix(in.Spelled, "-l")}
		if in.Script != "" {
			name := stem(strings.TrimPrefix(filepath.Base(in.Script), "lib"))
			names = append(names, name, "-l"+name)
		}
		items := reach{s.TargetAt(in.Path): true, s.TargetAt(in.Script): true}
		for _, name := range names {
			if item := s.graph.Find(name); item != nil && item.Type.IsRaw() {
				items[item] = true
			}
		}
		delete(items, nil)
		return items
	})
}

func (s *survey) harmsLink(t *graph.Target) bool {
	v := view{root: t}
	kept, lost := s.compare(v)
	for other := range lost {
		if other.Type == graph.RawFlag || other.Type == graph.ObjectLibrary || !s.isFresh(other) || s.usesSymbolOf(t, other) || s.setsLanguage(t, other, kept) {
			return true
		}
	}
	if slices.ContainsFunc(s.lostRequirements(v, kept, lost), func(r requirement) bool { return r.isForLinking() || r.property == "TARGET" }) {
		return true
	}
	return s.LinkOf(t) != nil && s.harmsReplay(s.factsOf(s.LinkOf(t)), lost)
}

// harmsReplay reports whether a link may resolve or load otherwise without the lost items.
func (s *survey) harmsReplay(facts *linkFacts, lost reach) bool {
	if facts == nil || facts.rivals {
		return true
	}
	for _, in := range facts.ld.Inputs {
		items := s.itemsOf(in)
		if in.Pulled > 0 && items.meets(lost) {
			return true
		}
		// A stale library may need something else once it is compiled again.
		for item := range items {
			if !s.isFresh(item) {
				return true
			}
		}
	}
	for pair := range facts.uses {
		if s.breaksUse(pair[0], pair[1], lost) {
			return true
		}
	}
	return s.harmsProcess(facts, lost)
}

// setsLanguage reports whether an archive may be why t is linked with a language's runtime.
func (s *survey) setsLanguage(t, other *graph.Target, kept reach) bool {
	has := func(t *graph.Target, language string) bool {
		product := s.ProductOf(t)
		return product != nil && slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return unit.Language == language })
	}
	return other.Type == graph.StaticLibrary && slices.ContainsFunc([]string{"CXX", "CUDA", "HIP"}, func(language string) bool {
		for archive := range kept {
			if archive.Type == graph.StaticLibrary && has(archive, language) {
				return false
			}
		}
		return has(other, language) && !has(t, language)
	})
}

// breaksUse reports whether one input may no longer find what it takes from another.
func (s *survey) breaksUse(user, provider *linker.Input, lost reach) bool {
	users, providers := s.itemsOf(user), s.itemsOf(provider)
	switch {
	case len(providers) == 0 || !isLibrary(provider):
		return false
	case !isLibrary(user):
		return providers.meets(lost)
	case user.Module() != nil && provider.Module() != nil && slices.Contains(user.Module().Needed, provider.NeededName()):
		return false // the user's own link is judged too
	case providers.meets(lost):
		return true
	case provider.Module() != nil && !provider.AsNeeded():
		return false
	}
	// Order matters here, and without a chain of edges it is right only by luck.
	for item := range users {
		if s.accepted.reach(s.graph, view{root: item, outside: true}).meets(providers) {
			return false
		}
	}
	return len(users) > 0
}
