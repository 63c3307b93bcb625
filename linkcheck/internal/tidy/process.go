package tidy

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

var (
	linkerMade = []string{"_init", "_fini", "_end", "_edata", "__bss_start"}
	lookUps    = []string{"dlopen", "dlmopen", "dlsym", "dlvsym"}
)

// harmsProcess reports whether the output may behave otherwise once loaded: a library that leaves the
// process, or moves later in it, must make no difference by being there. Whether --as-needed is the
// default depends on the distribution, so this must hold with and without what it dropped.
func (s *survey) harmsProcess(facts *linkFacts, lost reach) bool {
	moved := s.sharedAmong(facts.ld, lost)
	everything := s.loaded(facts, loading{dropped: true})
	for _, dropped := range []bool{false, true} {
		staying := s.loaded(facts, loading{dropped: dropped, planned: true})
		for name, library := range s.loaded(facts, loading{dropped: dropped}) {
			leaves := staying[name] == nil
			if (leaves || slices.Contains(moved, name)) && s.overlaps(facts, name, everything) {
				return true
			}
			if leaves && (!s.isInert(library) || s.isWanted(facts, library, staying)) {
				return true
			}
		}
	}
	return false
}

// loading says whether to make the accepted changes, and to load what --as-needed dropped.
type loading struct{ planned, dropped bool }

// loaded follows DT_NEEDED from the output, whose own name is "".
func (s *survey) loaded(facts *linkFacts, how loading) map[string]*objfile.Module {
	found := map[string]*objfile.Module{"": facts.link.Module}
	for queue := []*objfile.Module{facts.link.Module}; len(queue) > 0; queue = queue[1:] {
		var unlinked []string
		if how.planned {
			unlinked = s.unlinked(queue[0])
		}
		for name, library := range s.neededBy(queue[0], facts.link, how.dropped) {
			if found[name] == nil && !slices.Contains(unlinked, name) {
				found[name], queue = library, append(queue, library)
			}
		}
	}
	return found
}

// neededBy returns a file's direct dependencies by name. One that is not found has no path.
func (s *survey) neededBy(file *objfile.Module, within *replay.Link, dropped bool) map[string]*objfile.Module {
	needed, own := map[string]*objfile.Module{}, s.LinkOf(s.TargetAt(file.Path))
	for _, name := range file.Needed {
		needed[name] = &objfile.Module{}
		for _, link := range []*replay.Link{own, within} {
			if link != nil && link.Process != nil && link.Process.Loaded(name) != nil {
				needed[name] = link.Process.Loaded(name).Module
			}
		}
	}
	if ld := own.Replay(); dropped && ld != nil {
		for _, in := range ld.Inputs {
			if in.Dropped && len(s.itemsOf(in)) > 0 && needed[in.NeededName()] == nil {
				needed[in.NeededName()] = in.Module()
			}
		}
	}
	return needed
}

// unlinked returns the DT_NEEDED entries that the accepted changes take from one of the project's outputs.
func (s *survey) unlinked(output *objfile.Module) []string {
	target := s.TargetAt(output.Path)
	ld := s.LinkOf(target).Replay()
	if ld == nil {
		return nil
	}
	_, lost := s.compare(view{root: target})
	return s.sharedAmong(ld, lost)
}

// sharedAmong returns the DT_NEEDED names of the shared libraries that some items put on a link line.
func (s *survey) sharedAmong(ld *linker.Link, items reach) []string {
	var names []string
	for _, in := range ld.Inputs {
		if in.Module() != nil && s.itemsOf(in).meets(items) {
			names = append(names, in.NeededName())
		}
	}
	return names
}

// overlaps reports whether a library defines something that the link or another library does too.
func (s *survey) overlaps(facts *linkFacts, name string, all map[string]*objfile.Module) bool {
	return memo.Get(&facts.overlaps, name, func() bool {
		for export := range all[name].Exports() {
			if isInline(&export) || export.Absolute || slices.Contains(linkerMade, export.Name) {
				continue
			}
			for other, library := range all {
				// The parts of one runtime, such as libc and libm, repeat symbols under one version.
				if other != name && slices.ContainsFunc(library.Definitions(nil, export.Name, export.Hash), func(rival objfile.Symbol) bool {
					return export.Version == "" || rival.Version != export.Version
				}) {
					return true
				}
			}
		}
		return false
	})
}

// isWanted reports whether something that stays may use a library: by an import, weak or undeclared,
// or by looking symbols up at run time, for itself or for a plugin.
func (s *survey) isWanted(facts *linkFacts, library *objfile.Module, staying map[string]*objfile.Module) bool {
	if slices.ContainsFunc(facts.link.Link.Args, func(arg string) bool { return strings.Contains(arg, "no-as-needed") }) {
		return true
	}
	for _, user := range staying {
		for _, imported := range user.Imports() {
			if slices.Contains(lookUps, imported.Name) || library.Defines(imported.Name) && !definedByAny(staying, imported.Name) {
				return true
			}
		}
	}
	return false
}

func definedByAny(libraries map[string]*objfile.Module, name string) bool {
	for _, library := range libraries {
		if library.Defines(name) {
			return true
		}
	}
	return false
}
