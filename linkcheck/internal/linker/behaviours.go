// Package linker replays a link by the rules of GNU ld, gold, lld or mold, without writing anything.
// It knows nothing of CMake. Its output is the same description that objfile gives of a real file.
package linker

import (
	"cmp"
	"slices"
)

// Kind is a family of linkers, named as -fuse-ld= names it.
type Kind string

// The linkers that are modelled.
const (
	BFD  Kind = "bfd"
	Gold Kind = "gold"
	LLD  Kind = "lld"
	Mold Kind = "mold"
)

// Kinds lists them all.
var Kinds = []Kind{BFD, Gold, LLD, Mold}

// Title is the name that people use.
func (k Kind) Title() string {
	if k == BFD {
		return "GNU ld"
	}
	return string(k)
}

// Version is a major and minor version. The zero Version stands for the newest.
type Version [2]int

// Identity is one installed linker.
type Identity struct {
	Kind    Kind
	Version Version
	// SearchDirs are built in. A leading "=" stands for the sysroot.
	SearchDirs []string
	Sysroot    string
	// Cross is set for a GNU ld that targets another system, and so ignores this one's environment.
	Cross bool
	// WritesRPath is set when -rpath gives DT_RPATH unless --enable-new-dtags is passed.
	WritesRPath bool
}

// behaviour is one way in which linkers differ.
type behaviour uint

const (
	// Archives.
	remembersArchives behaviour = iota // a later reference can pull from an earlier archive
	ranksProviders                     // all inputs are seen first; strong beats weak, then order decides
	needsArchiveIndex
	commonPullsMember
	weakDefinitionPullsStrong
	loadsWholeArchiveOnce
	rejectsForeignLibrary // -l stops at a library for another CPU instead of skipping it

	// Shared libraries.
	followsNeeded
	dropsUnneededAtOnce // --as-needed decides when the library is met, not at the end
	neededByLiveCodeOnly
	weakReferenceKeepsLibrary
	checksLibraryUndefined
	checksOnlyWhenAllNeededKnown
	checksDroppedLibraries
	checksFirstReferrerOnly
	trustsSystemLibraries
	ignoresReferenceVersions
	libraryCanUseNonDefaultVersion
	rejectsHiddenForLibrary
	rejectsHiddenForLibraryWhenChecking
	rejectsSharedAfterBstatic
	rejectsSharedInStaticProgram

	// Symbols.
	allowsHiddenUndefined
	allowsVersionedUndefined
	rejectsUndefinedVersion // by default: a version script may not name a missing symbol
	honoursNoUndefinedVersion
	libraryReferenceStrengthens // a weak reference fails if a library has a strong one
	ignoresDeadDuplicates
	keepsDeadImports
	keepsStartStopSections
	keepsWholeGroups

	// Relocations, scripts and bytecode.
	rejectsTextRelocations
	routesDirectCallsThroughPLT
	rejectsLocalExecOnARM
	searchesBesideScript
	readsGCCBytecode
	readsBitcodeItself
)

type span struct {
	kind         Kind
	from, before Version // zero means open-ended
}

func all(kind Kind) span                    { return span{kind: kind} }
func from(kind Kind, major, minor int) span { return span{kind: kind, from: Version{major, minor}} }
func before(kind Kind, major, minor int) span {
	return span{kind: kind, before: Version{major, minor}}
}

// behaviours is measured on GNU ld 2.40 and 2.46, gold 1.16, lld 14 and 22, and mold 1.10 and 2.40.
// Where two versions differ, the boundary between them is an estimate; see Identity.measured.
var behaviours = map[behaviour][]span{
	remembersArchives:         {all(LLD), all(Mold)},
	ranksProviders:            {all(Mold)},
	needsArchiveIndex:         {all(BFD), all(Gold)},
	commonPullsMember:         {all(BFD), before(LLD, 15, 0), all(Mold)},
	weakDefinitionPullsStrong: {from(Mold, 2, 35)},
	loadsWholeArchiveOnce:     {before(Mold, 2, 0)},
	rejectsForeignLibrary:     {all(LLD)},

	followsNeeded:                       {all(BFD)},
	dropsUnneededAtOnce:                 {all(BFD)},
	neededByLiveCodeOnly:                {all(LLD)},
	weakReferenceKeepsLibrary:           {from(Mold, 2, 0)},
	checksLibraryUndefined:              {all(BFD), all(Gold), all(LLD), from(Mold, 2, 34)},
	checksOnlyWhenAllNeededKnown:        {all(Mold)},
	checksDroppedLibraries:              {all(Gold), all(LLD)},
	checksFirstReferrerOnly:             {all(Gold)},
	trustsSystemLibraries:               {all(Gold)},
	ignoresReferenceVersions:            {all(Mold)},
	libraryCanUseNonDefaultVersion:      {before(Mold, 2, 34)},
	rejectsHiddenForLibrary:             {all(BFD)},
	rejectsHiddenForLibraryWhenChecking: {from(LLD, 18, 0)},
	rejectsSharedAfterBstatic:           {all(BFD), all(LLD)},
	rejectsSharedInStaticProgram:        {all(Gold)},

	allowsHiddenUndefined:       {from(Mold, 2, 0)},
	allowsVersionedUndefined:    {all(Mold)},
	rejectsUndefinedVersion:     {from(LLD, 16, 0)},
	honoursNoUndefinedVersion:   {all(BFD), all(Gold), all(LLD)},
	libraryReferenceStrengthens: {all(BFD)},
	ignoresDeadDuplicates:       {},
	keepsDeadImports:            {all(Gold), all(LLD), all(Mold)},
	keepsStartStopSections:      {all(BFD), all(Gold), before(LLD, 13, 0), all(Mold)},
	keepsWholeGroups:            {all(BFD), all(LLD)},

	rejectsTextRelocations:      {all(LLD)},
	routesDirectCallsThroughPLT: {all(Gold), all(Mold)},
	rejectsLocalExecOnARM:       {all(Gold), all(LLD), all(Mold)},
	searchesBesideScript:        {all(BFD), all(Gold), all(LLD), from(Mold, 2, 0)},
	readsGCCBytecode:            {all(BFD), all(Gold), all(Mold)},
	readsBitcodeItself:          {all(LLD)},
}

type behaviourSet uint64

func (id *Identity) behaviours() behaviourSet {
	version := cmp.Or(id.Version, Version{1 << 30})
	var set behaviourSet
	for b, spans := range behaviours {
		for _, s := range spans {
			if s.kind == id.Kind && !version.less(s.from) && (s.before == Version{} || version.less(s.before)) {
				set |= 1 << b
			}
		}
	}
	return set
}

func (v Version) less(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (set behaviourSet) has(b behaviour) bool { return set&(1<<b) != 0 }
