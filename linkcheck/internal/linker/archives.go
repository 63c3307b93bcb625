package linker

import (
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// Linkers take archive members in one of three ways. GNU ld and gold scan each archive when they meet
// it, and again only inside a group. lld remembers every archive, and takes a member the moment a
// reference appears. For mold, see ranking.go.

func (l *Link) pullsOnReference() bool {
	return l.does.has(remembersArchives) && !l.does.has(ranksProviders)
}

func (l *Link) resolveInOrder() {
	l.readSteps(l.steps)
	if at := slices.IndexFunc(l.objects, func(o *object) bool { return o.bytecode }); at >= 0 && l.does.has(rescansAfterOptimising) {
		l.optimised = true
		l.readSteps(l.steps[l.rescanStart(l.objects[at].input):])
	}
}

// rescanStart finds the step after the last file that is not an archive, up to the first with bytecode.
func (l *Link) rescanStart(first *Input) int {
	start := 0
	for i, st := range l.steps {
		if st.input == nil || st.input.position > first.position {
			continue
		}
		if _, isArchive := st.input.File.(*objfile.Archive); !isArchive {
			start = i + 1
		}
	}
	return start
}

func (l *Link) readSteps(steps []step) {
	var groups []int
	taken := map[*objfile.Archive][]bool{}
	for i, st := range steps {
		switch {
		case st.kind == groupStart:
			groups = append(groups, i)
		case st.kind == groupEnd:
			if last := len(groups) - 1; last >= 0 {
				l.rescan(steps[groups[last]:i])
				groups = groups[:last]
			} else if l.optimised { // the second reading began inside this group
				l.rescan(steps[:i])
			}
		case l.optimised:
			l.revisit(st.input)
		default:
			l.addInput(st.input, taken)
		}
	}
	if len(groups) > 0 { // a group left open ends with the line
		l.rescan(steps[groups[0]:])
	}
}

func (l *Link) addInput(in *Input, taken map[*objfile.Archive][]bool) {
	switch file := in.File.(type) {
	case *objfile.Object:
		l.addObject(in, file, nil)
	case *objfile.Module:
		l.addLibrary(in)
	case *objfile.Other:
		l.wantExports(in)
	case *objfile.Archive:
		if taken[file] == nil || in.mode.wholeArchive {
			taken[file] = make([]bool, file.Len())
		}
		in.taken = taken[file]
		switch {
		case in.mode.wholeArchive:
			for member := range file.Len() {
				l.take(in, int32(member), nil)
			}
		case l.does.has(remembersArchives):
			l.remember(in, file)
		default:
			l.scan(in, file)
		}
	}
}

func (l *Link) take(in *Input, member int32, pulledFor *symbol) {
	if in.taken[member] {
		return
	}
	in.taken[member] = true
	in.Pulled++
	if pulledFor != nil && l.does.has(queuesMembers) {
		pulledFor.queued, l.windows.queue = true, append(l.windows.queue, queued{in, member, pulledFor})
	} else if file := l.member(in, member); file != nil {
		l.addObject(in, file, pulledFor)
	}
}

func (l *Link) member(in *Input, member int32) *objfile.Object {
	archive, _ := in.File.(*objfile.Archive)
	file, err := archive.Member(int(member))
	if err != nil {
		l.unreadable(in.Path, err)
	}
	return file
}

// indexed yields the symbols that an index entry would define, if the link has heard of them.
func (l *Link) indexed(entry *objfile.IndexEntry) [2]*symbol {
	found := [2]*symbol{l.symbols.find(entry.Name, entry.Version, entry.Hash)}
	if entry.Version != "" && !entry.NonDefault {
		found[1] = l.symbols.find(entry.Name, "", entry.Hash)
	} else if found[0] == nil && l.arch.Windows {
		found[1] = l.importedBy(entry)
	}
	return found
}

// lacks reports whether the link would take this member for the symbol now.
func (l *Link) lacks(s *symbol, in *Input, member int32) bool {
	if s == nil || s.synthetic || s.queued || l.standsIn(s) {
		return false
	}
	if s.definition != nil {
		return s.definition.Kind == objfile.Common && l.does.has(commonPullsMember) && !l.yieldsToLibrary(s) &&
			l.memberStrength(in, member, s) > strength(s.definition)
	}
	if s.visibility != objfile.Default && l.does.has(libraryBlocksHiddenPull) && l.definingLibrary(s) != nil {
		return false
	}
	return (s.binding == strongly || s.forced && !l.does.has(forcedSymbolIsReference)) && l.provider(s) == nil
}

func (l *Link) memberStrength(in *Input, member int32, s *symbol) int {
	if file := l.member(in, member); file != nil {
		return strength(file.Definition(s.name))
	}
	return 0
}

func (l *Link) rescan(group []step) {
	for before := -1; before != len(l.objects)+len(l.libraries) && !l.does.has(remembersArchives); {
		before = len(l.objects) + len(l.libraries)
		for _, st := range group {
			if st.input != nil {
				l.revisit(st.input)
			}
		}
	}
}

func (l *Link) revisit(in *Input) {
	if archive, ok := in.File.(*objfile.Archive); ok {
		l.scan(in, archive)
	} else if in.Dropped {
		l.addLibrary(in)
	}
}

func (l *Link) remember(in *Input, archive *objfile.Archive) {
	index := archive.Index()
	for i := range index {
		entry := &index[i]
		l.symbols.intern(entry.Name, entry.Version, entry.Hash)
		if entry.Version != "" && !entry.NonDefault {
			l.symbols.named(entry.Name)
		}
		for _, s := range l.indexed(entry) {
			if s == nil || s.version != "" && !entry.NonDefault && l.does.has(pullsDefaultVersionByName) {
				continue
			}
			if s.lazy == nil || s.definition != nil && l.pullsOnReference() {
				s.lazy, s.member = in, entry.Member
			}
			if l.pullsOnReference() {
				l.pullIfWanted(s)
			}
		}
	}
}

func (l *Link) pullIfWanted(s *symbol) {
	if s.lazy != nil && l.lacks(s, s.lazy, s.member) {
		l.take(s.lazy, s.member, s)
	}
}

// doubtStaleIndexEntries covers a member that lld took for a symbol and that did not define it, as GCC's
// bytecode does not. If the archive came before the reference, lld may leave the address 0 and go on.
func (l *Link) doubtStaleIndexEntries() {
	for i := range l.Problems {
		p := &l.Problems[i]
		if p.Kind != Undefined || p.Doubt != "" || p.User.Input == nil || !l.pullsOnReference() {
			continue
		}
		if s := l.symbols.find(p.Symbol, p.Version, objfile.Hash(p.Symbol)); s != nil && s.staysLazy() && s.lazy.position <= p.User.Input.position {
			p.Doubt = "lld may link it with a null address, since an earlier archive's index lists it"
		}
	}
}

// staysLazy takes an undefined symbol. It reports whether an earlier archive's member was taken for it in vain.
func (s *symbol) staysLazy() bool {
	return s.lazy != nil && s.lazy.taken[s.member] && (s.referrer == nil || s.lazy.position <= s.referrer.input.position)
}
