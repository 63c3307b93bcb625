// Package linker replays a link by the rules of GNU ld, gold, lld or mold, without writing anything.
// It knows nothing of CMake. Its output is the same description that objfile gives of a real file.
package linker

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
	// Absent is set if it is not installed, and so could not be asked.
	Absent bool
}

// behaviour is one way in which linkers differ.
type behaviour uint

const (
	// Archives.
	remembersArchives     behaviour = iota // a later reference can pull from an earlier archive
	ranksProviders                         // all inputs are seen first; strong beats weak, then order decides
	ranksObjectsAsMembers                  // so an earlier or stronger member is pulled though an object has the symbol
	needsArchiveIndex
	ignoresArchiveIndex
	commonPullsMember
	readsFileOnce    // a second mention is ignored, even under --whole-archive
	readsLibraryOnce // so is a second -l of the same name
	weakImportPullsMember
	pullsDefaultVersionByName // name@V does not pull the member that has name@@V
	rejectsForeignLibrary     // -l stops at a library for another CPU instead of skipping it

	// Shared libraries.
	followsNeeded
	refusesToCopyNeeded  // --copy-dt-needed-entries fails if there is anything to copy
	readsRunPathVariable // LD_RUN_PATH stands in for -rpath
	dropsUnneededAtOnce  // --as-needed decides when the library is met, not at the end
	bindsToLibraryAtOnce // a library once used stays needed, even if an object overrides it
	weakReferenceKeepsLibrary
	checksLibraryUndefined
	checksOnlyWhenAllNeededKnown
	checksDroppedLibraries
	checksFirstReferrerOnly
	trustsSystemLibraries
	ignoresReferenceVersions
	bindsDefaultVersionLate // so that name@V does not keep the library that has name@@V
	libraryCanUseNonDefaultVersion
	rejectsHiddenForLibrary
	rejectsHiddenForLibraryWhenChecking
	rejectsHiddenAfterLibrary   // only if the definition comes later on the line
	absoluteLibrarySymbolsClash // with a later object's definition
	rejectsSharedAfterBstatic
	rejectsSharedInStaticProgram

	// Symbols.
	allowsHiddenUndefined
	wrapsLibraryReferences
	wrapsAfterResolving      // so a wrapped reference still pulls the original
	aliasInheritsVisibility  // --defsym a=b
	bindsHiddenToLibrary     // and then rejects it, even if the reference is weak
	libraryBlocksHiddenPull  // no later member is taken for a hidden reference that a library defines
	libraryErasesMemberOffer // so a hidden reference that follows both finds neither
	retriesHiddenInArchives  // after it has taken the library that offers the symbol
	copiesHiddenVariables    // from a library into a program, which then counts as defining them
	allowsVersionedUndefined
	allowsUndefinedInOwnVersion // name@V, if the version script has V
	rejectsUndefinedVersion     // by default: a version script may not name a missing symbol
	honoursNoUndefinedVersion
	checksLocalNamesInScript
	nodeHidesSymver          // a node's local patterns apply to what .symver puts in it
	nodeHidesOldSymver       // to name@V only
	excludesBeforeVersioning // so what --exclude-libs hides may have a version that no script defines
	versionsOnlyVisible      // and so may a hidden symbol
	scriptExportsFromProgram
	exportsUniqueSymbols        // even from a program
	libraryOverridesLocal       // a program exports what a library names, unless the script has "local: *"
	excludesLosingDefinitions   // --exclude-libs hides a symbol even if another object overrides the member
	ignoresDiscardedCopies      // but not for a COMDAT copy that is discarded
	libraryReferenceStrengthens // a weak reference fails if a library has a strong one
	firstObjectSetsBinding      // whatever libraries said before it
	forcedSymbolIsReference     // -u counts as a strong one, and does not only pull a member
	judgesEachReference         // a weak reference never fails, and the first one binds an unresolved import
	libraryDataBeatsCommon      // if it is initialised
	resolvedImportsAreStrong
	ignoresDeadDuplicates
	ignoresPermittedDuplicates  // under -z muldefs, even their visibility
	importsDeadSymbols          // even under --gc-sections
	inlinesAbsoluteImports      // a library's absolute symbol is used by value
	letsLibrariesServeEachOther // even where an object's hidden reference cannot use the definition
	keepsHiddenSymver           // --gc-sections keeps name@V although the version script hides it
	forcesStrongImport          // -u makes a weak reference strong
	importsForcedSymbols        // those named by -u
	importsWhatLibrariesMention
	importsStrongAliases        // of a library's weak variables
	importsWrappedMemberSymbols // weakly, though nothing uses them and the member is not taken
	importsIdleWrappers         // __wrap_name, if name is defined
	copiesTakeDefinitionBinding // a variable copied into a program, though every reference is weak
	copiesAreStrong             // and even if the definition is weak too
	keepsStartStopSections
	keepsWholeGroups
	collectsOverriddenByDefsym
	keepsPersonalityRoutines    // even if no live function has one
	keepsExceptionTables        // even those of dead functions, unless in a group
	keepsHiddenRivals           // a hidden definition stays if a later library has one too
	collectsBeforeVersionScript // what a library names stays, though the script makes it local
	marksRootsAtOnce            // a definition that is exported or seen by a library when read stays, whatever follows

	// Thread-local against ordinary symbols.
	rejectsTLSMismatch
	rejectsSomeTLSMismatches    // depending on the relocation
	rejectsReplacedTLSReference // an ordinary definition may not follow a thread-local reference

	// Relocations, scripts and bytecode.
	refusesToCopyProtected
	refusesProtectedAddress // of a function
	placesCommonsFirst
	rejectsTextRelocations
	overlooksGlobalTextPointers // in a PIE
	rejectsAbsoluteNull         // an absolute reference to a missing weak symbol fails a PIE
	rejectsRelativeNull         // and so does a relative one, on x86-64
	routesDirectCallsThroughPLT
	rejectsLocalExecOnARM
	overlooksRelativeOnARM
	readsCREL
	rejectsCREL          // the others link as if there were no relocations
	packsWithoutVersion  // --pack-dyn-relocs=relr adds no need of GLIBC_ABI_DT_RELR
	neverAddsRELRVersion // nor does -z pack-relative-relocs
	addsDependentLibraries
	misreadsAsNeededScript // if -l finds it, and it names no format
	searchesBesideScript
	rootsOnlyOwnDirs        // neither -L=dir nor a script named by its path is taken under the sysroot
	takesSearchDirFromInput // and not only from a -T script
	rejectsEmptyFile
	acceptsEmptyVersionScript
	skipsByteOrderMark // in a version script or a dynamic list
	readsGCCBytecode
	pullsAgainAfterOptimising // a member goes if the reference to it does
	rescansAfterOptimising    // from the first bytecode on, and for machine code only
	rescansFatMembers         // as machine code; before, the plugin claims them and nothing comes of it
	overlooksBytecodeDuplicates
	losesRepeatedBytecode
	hiddenReplacesBytecode // with no duplicate, if a library defines the symbol too
	excludesBytecode       // --exclude-libs reaches what the compiler makes of it
	readsBitcodeItself

	// Links for Windows.
	queuesMembers // lld's way, from which most of its other differences follow; see windows.go
	findsPrefixedLib
	keepsStandIns           // a weak external serves plain references too
	importsLocalDefinitions // __imp_name is met by name, with a warning
	importsStandIns         // even if name is a weak external; before, that went by the order of a hash table
	prefersDllexport        // to the .def file's entry for the same name
	rejectsUnusedReferences // even if no relocation that is kept uses them
	readsExcludeDirective

	behaviourCount
)

type span struct {
	kind         Kind
	from, before Version // zero means open-ended
}

func all(kind Kind) span                    { return span{kind: kind} }
func from(kind Kind, major, minor int) span { return span{kind: kind, from: Version{major, minor}} }
func only(kind Kind, major int) span {
	return span{kind: kind, from: Version{major, 0}, before: Version{major + 1, 0}}
}
func before(kind Kind, major, minor int) span {
	return span{kind: kind, before: Version{major, minor}}
}

// behaviours says which linkers have each one. See measured for the versions that were tested.
var behaviours = map[behaviour][]span{
	remembersArchives:         {all(LLD), all(Mold)},
	ranksProviders:            {all(Mold)},
	ranksObjectsAsMembers:     {from(Mold, 2, 40)},
	ignoresArchiveIndex:       {from(LLD, 15, 0), all(Mold)},
	needsArchiveIndex:         {all(BFD), all(Gold)},
	commonPullsMember:         {all(BFD), before(LLD, 15, 0)},
	readsFileOnce:             {before(Mold, 2, 0)},
	readsLibraryOnce:          {from(Mold, 2, 0)},
	weakImportPullsMember:     {before(Mold, 2, 0)},
	pullsDefaultVersionByName: {all(LLD), all(Mold)},
	rejectsForeignLibrary:     {all(LLD)},

	followsNeeded:                       {all(BFD)},
	refusesToCopyNeeded:                 {all(Gold)},
	readsRunPathVariable:                {all(BFD)},
	dropsUnneededAtOnce:                 {all(BFD)},
	bindsToLibraryAtOnce:                {all(Gold)},
	weakReferenceKeepsLibrary:           {from(Mold, 2, 33)},
	checksLibraryUndefined:              {all(BFD), all(Gold), all(LLD), from(Mold, 2, 38)},
	checksOnlyWhenAllNeededKnown:        {all(Mold)},
	checksDroppedLibraries:              {all(Gold), all(LLD)},
	checksFirstReferrerOnly:             {all(Gold)},
	trustsSystemLibraries:               {all(Gold)},
	ignoresReferenceVersions:            {all(Mold)},
	bindsDefaultVersionLate:             {before(Mold, 2, 0)},
	libraryCanUseNonDefaultVersion:      {before(Mold, 2, 34)},
	rejectsHiddenForLibrary:             {all(BFD)},
	rejectsHiddenForLibraryWhenChecking: {from(LLD, 19, 0), from(Mold, 2, 41)},
	rejectsHiddenAfterLibrary:           {only(LLD, 18)},
	absoluteLibrarySymbolsClash:         {all(BFD)},
	rejectsSharedAfterBstatic:           {all(BFD), all(LLD)},
	rejectsSharedInStaticProgram:        {all(Gold)},

	allowsHiddenUndefined:       {from(Mold, 2, 0)},
	wrapsLibraryReferences:      {all(BFD), all(Gold)},
	wrapsAfterResolving:         {all(LLD)},
	aliasInheritsVisibility:     {all(BFD), all(Gold), all(Mold)},
	bindsHiddenToLibrary:        {before(Mold, 2, 0)},
	libraryBlocksHiddenPull:     {all(Gold)},
	libraryErasesMemberOffer:    {all(LLD)},
	retriesHiddenInArchives:     {from(Mold, 2, 0)},
	copiesHiddenVariables:       {all(Gold)},
	allowsVersionedUndefined:    {all(Mold)},
	allowsUndefinedInOwnVersion: {all(Gold)},
	rejectsUndefinedVersion:     {from(LLD, 17, 0)},
	honoursNoUndefinedVersion:   {all(BFD), all(Gold), before(LLD, 16, 0), from(LLD, 17, 0)},
	checksLocalNamesInScript:    {all(LLD)},
	nodeHidesSymver:             {all(BFD)},
	nodeHidesOldSymver:          {all(LLD)},
	excludesBeforeVersioning:    {all(Gold), all(LLD)},
	versionsOnlyVisible:         {all(Gold)},
	scriptExportsFromProgram:    {all(Mold)},
	exportsUniqueSymbols:        {all(Gold)},
	libraryOverridesLocal:       {before(Mold, 2, 0)},
	excludesLosingDefinitions:   {all(BFD), all(Gold), all(Mold)},
	ignoresDiscardedCopies:      {all(BFD)},
	libraryReferenceStrengthens: {all(BFD)},
	firstObjectSetsBinding:      {all(LLD)},
	forcedSymbolIsReference:     {all(BFD), all(LLD)},
	judgesEachReference:         {all(Mold)},
	libraryDataBeatsCommon:      {all(BFD)},
	resolvedImportsAreStrong:    {before(Mold, 2, 30)},
	ignoresDeadDuplicates:       {before(Mold, 2, 37)},
	ignoresPermittedDuplicates:  {all(BFD)},
	importsDeadSymbols:          {all(Mold)},
	inlinesAbsoluteImports:      {before(Mold, 2, 30)},
	letsLibrariesServeEachOther: {from(LLD, 18, 0)},
	keepsHiddenSymver:           {all(BFD)},
	forcesStrongImport:          {all(LLD)},
	importsForcedSymbols:        {all(BFD)},
	importsWhatLibrariesMention: {all(Gold)},
	importsStrongAliases:        {all(BFD)},
	importsWrappedMemberSymbols: {before(LLD, 15, 0)},
	importsIdleWrappers:         {all(LLD)},
	copiesTakeDefinitionBinding: {all(BFD), all(Gold)},
	copiesAreStrong:             {all(Gold)},
	keepsStartStopSections:      {all(BFD), all(Gold), before(LLD, 13, 0), all(Mold)},
	keepsWholeGroups:            {all(BFD), all(LLD)},
	collectsOverriddenByDefsym:  {all(LLD), all(Mold)},
	keepsPersonalityRoutines:    {all(Gold), all(LLD), all(Mold)},
	keepsExceptionTables:        {all(Gold), all(LLD)},
	keepsHiddenRivals:           {all(BFD)},
	collectsBeforeVersionScript: {all(BFD)},
	marksRootsAtOnce:            {all(Gold)},

	rejectsTLSMismatch:          {all(BFD), all(Gold)},
	rejectsSomeTLSMismatches:    {all(LLD)},
	rejectsReplacedTLSReference: {before(LLD, 15, 0)},

	refusesToCopyProtected:      {from(BFD, 2, 39), all(Gold), all(LLD), all(Mold)},
	refusesProtectedAddress:     {all(BFD), all(LLD)},
	placesCommonsFirst:          {all(LLD)},
	rejectsTextRelocations:      {all(LLD)},
	overlooksGlobalTextPointers: {before(LLD, 15, 0)},
	rejectsAbsoluteNull:         {all(BFD)},
	rejectsRelativeNull:         {all(BFD), all(LLD), all(Mold)},
	routesDirectCallsThroughPLT: {all(Gold), all(Mold)},
	rejectsLocalExecOnARM:       {all(Gold), all(LLD), all(Mold)},
	overlooksRelativeOnARM:      {all(Gold)},
	readsCREL:                   {from(LLD, 19, 0), from(Mold, 2, 38)},
	rejectsCREL:                 {all(BFD)},
	packsWithoutVersion:         {all(LLD), before(Mold, 2, 0)},
	neverAddsRELRVersion:        {before(Mold, 2, 0)},
	addsDependentLibraries:      {all(LLD)},
	misreadsAsNeededScript:      {{kind: Mold, from: Version{2, 0}, before: Version{2, 41}}},
	searchesBesideScript:        {all(BFD), all(Gold), all(LLD), from(Mold, 2, 31)},
	rootsOnlyOwnDirs:            {all(Gold)},
	takesSearchDirFromInput:     {all(BFD), all(LLD)},
	acceptsEmptyVersionScript:   {all(Mold)},
	skipsByteOrderMark:          {all(BFD)},
	rejectsEmptyFile:            {all(Gold), all(Mold)},
	readsGCCBytecode:            {all(BFD), all(Gold), all(Mold)},
	pullsAgainAfterOptimising:   {all(Mold)},
	rescansAfterOptimising:      {all(BFD)},
	rescansFatMembers:           {from(BFD, 2, 43)},
	overlooksBytecodeDuplicates: {before(Mold, 2, 40)},
	losesRepeatedBytecode:       {from(Mold, 2, 0)},
	hiddenReplacesBytecode:      {all(BFD)},
	excludesBytecode:            {all(BFD), all(LLD), all(Mold)},
	readsBitcodeItself:          {all(LLD)},
}

// windowsBehaviours stands in for behaviours in a link for Windows.
var windowsBehaviours = map[behaviour][]span{
	remembersArchives:       {all(LLD)},
	queuesMembers:           {all(LLD)},
	needsArchiveIndex:       {all(BFD), all(LLD)},
	readsFileOnce:           {all(LLD)},
	rejectsForeignLibrary:   {all(LLD)},
	findsPrefixedLib:        {all(BFD)},
	forcedSymbolIsReference: {all(BFD), all(LLD)},
	keepsStandIns:           {all(LLD)},
	importsLocalDefinitions: {all(LLD)},
	prefersDllexport:        {before(LLD, 17, 0)},
	importsStandIns:         {from(LLD, 22, 0)},
	rejectsUnusedReferences: {all(LLD)},
	readsExcludeDirective:   {from(BFD, 2, 40), from(LLD, 15, 0)},
	addsDependentLibraries:  {all(LLD)},
	searchesBesideScript:    {all(BFD)},
	takesSearchDirFromInput: {all(BFD)},
	skipsByteOrderMark:      {all(BFD)},
}

type behaviourSet [behaviourCount]bool

func (l *Line) behaviours(id *Identity) behaviourSet {
	if l.ForWindows() {
		return behavioursIn(windowsBehaviours, id.Kind, id.Version)
	}
	return behavioursOf(id.Kind, id.Version)
}

func behavioursOf(kind Kind, version Version) behaviourSet {
	return behavioursIn(behaviours, kind, version)
}

func behavioursIn(table map[behaviour][]span, kind Kind, version Version) behaviourSet {
	version = version.orNewest()
	var set behaviourSet
	for b, spans := range table {
		for _, s := range spans {
			set[b] = set[b] || s.kind == kind && !version.less(s.from) && (s.before == Version{} || version.less(s.before))
		}
	}
	return set
}

func (set *behaviourSet) has(b behaviour) bool { return set[b] }
