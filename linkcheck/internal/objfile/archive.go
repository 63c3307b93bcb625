package objfile

import (
	"cmp"
	"iter"
	"slices"
	"sync"
)

// Archive is a static library, on disk or predicted.
type Archive struct {
	Path string
	// Names lists the members of an archive on disk.
	Names []string
	// Thin is set for an archive on disk whose members are files of their own.
	Thin bool
	// NoIndex is set for an archive that has members but was never given an index.
	NoIndex bool
	// Partial is set for a predicted archive of which some members are not compiled yet.
	Partial bool
	// ListsAliases is set for a predicted archive that LLVM's archiver indexes.
	ListsAliases bool

	members []func() (*Object, error)
	index   func() []IndexEntry

	byHashOnce    sync.Once
	byHash        *chainedHashes
	byMembersOnce sync.Once
	byMembers     *Archive // nil if the index serves
}

// IndexEntry says which member defines a symbol.
type IndexEntry struct {
	Name, Version string
	Hash          uint32
	NonDefault    bool
	Member        int32
}

// NewArchive predicts the archive that holds these objects.
func NewArchive(path string, objects []*Object, partial bool) *Archive {
	a := &Archive{Path: path, Partial: partial}
	for _, object := range objects {
		a.members = append(a.members, func() (*Object, error) { return object, nil })
	}
	a.index = sync.OnceValue(a.indexFromMembers)
	return a
}

// Unindex takes out of a predicted archive's index the members that its archiver cannot read.
func (a *Archive) Unindex(unread func(*Object) bool) {
	a.index = sync.OnceValue(func() []IndexEntry {
		return slices.DeleteFunc(a.indexFromMembers(), func(entry IndexEntry) bool {
			member, _ := a.Member(int(entry.Member))
			return unread(member)
		})
	})
}

// WithMembers returns an archive that has this one's index, but gets its members from open. It returns
// nil if the index may not speak for them all.
func (a *Archive) WithMembers(open func(i int) (*Object, error)) *Archive {
	twin := &Archive{Path: a.Path, index: a.index}
	for i := range a.Len() {
		twin.members = append(twin.members, sync.OnceValues(func() (*Object, error) { return open(i) }))
	}
	if a.NoIndex || !twin.indexesEveryMember() {
		return nil
	}
	return twin
}

// ByMembers returns the archive as it is to a linker that reads the members and not the index.
func (a *Archive) ByMembers() *Archive {
	a.byMembersOnce.Do(func() {
		if !a.indexesEveryMember() {
			a.byMembers = &Archive{Path: a.Path, Partial: a.Partial, members: a.members}
			a.byMembers.index = sync.OnceValue(a.indexFromMembers)
		}
	})
	return cmp.Or(a.byMembers, a)
}

// indexesEveryMember is false where ar could not read some member, as happens to bytecode. It opens only
// the members that the index does not mention.
func (a *Archive) indexesEveryMember() bool {
	listed := make([]bool, a.Len())
	for _, entry := range a.Index() {
		if listed[entry.Member] = true; entry.Name == slimMark {
			return false
		}
	}
	for i := range listed {
		if listed[i] {
			continue
		}
		if member, err := a.Member(i); err != nil || slices.ContainsFunc(member.Symbols, func(s Symbol) bool { return a.lists(member, &s) }) {
			return false
		}
	}
	return true
}

// Len returns the number of members.
func (a *Archive) Len() int { return len(a.members) }

// Member reads a member on first use.
func (a *Archive) Member(i int) (*Object, error) { return a.members[i]() }

// Index lists the defined symbols in the order a linker meets them.
func (a *Archive) Index() []IndexEntry { return a.index() }

// Arch returns that of the first member, by which linkers judge an archive.
func (a *Archive) Arch() Arch {
	if len(a.members) > 0 {
		if first, err := a.Member(0); err == nil {
			return first.Arch
		}
	}
	return Arch{}
}

// EntriesLike yields, in order, the positions in Index of the names that may have this hash.
func (a *Archive) EntriesLike(hash uint32) iter.Seq[int32] {
	a.byHashOnce.Do(a.hashIndex)
	return a.byHash.numbers(hash)
}

func (a *Archive) hashIndex() {
	index := a.Index()
	a.byHash = hashList(len(index), func(i int) uint32 { return index[i].Hash })
}

// Definers lists the members that define a name.
func (a *Archive) Definers(name string) []int32 {
	var members []int32
	for at := range a.EntriesLike(Hash(name)) {
		if entry := &a.Index()[at]; entry.Name == name {
			members = append(members, entry.Member)
		}
	}
	return members
}

// Definer returns the first member that defines a name, or nil.
func (a *Archive) Definer(name string) *Object {
	for _, i := range a.Definers(name) {
		if member, err := a.Member(int(i)); err == nil {
			return member
		}
	}
	return nil
}

// StrongDefiner returns the first member whose definition of a name is neither weak nor common.
func (a *Archive) StrongDefiner(name string) (int32, bool) {
	for _, i := range a.Definers(name) {
		if member, err := a.Member(int(i)); err == nil {
			if s := member.Definition(name); s != nil && s.Kind == Defined && !s.Weak {
				return i, true
			}
		}
	}
	return 0, false
}

// lists reports whether an archiver puts a symbol in the index.
func (a *Archive) lists(member *Object, s *Symbol) bool {
	if member.Arch.Windows && s.Weak && member.IR.HasMachineCode() {
		return s.Alias && a.ListsAliases
	}
	return s.Kind != Undefined
}

func (a *Archive) indexFromMembers() []IndexEntry {
	size := 0
	for i := range a.members {
		if member, err := a.Member(i); err == nil {
			size += len(member.Symbols)
		}
	}
	index := make([]IndexEntry, 0, size)
	for i := range a.members {
		member, err := a.Member(i)
		if err != nil {
			continue
		}
		for _, s := range member.Symbols {
			if a.lists(member, &s) {
				index = append(index, IndexEntry{Name: s.Name, Version: s.Version, Hash: s.Hash, NonDefault: s.NonDefault, Member: int32(i)})
			}
		}
	}
	return index
}
