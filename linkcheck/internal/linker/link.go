package linker

import (
	"slices"

	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// Link is one replayed link, with the symbol table that explains it.
type Link struct {
	Result

	line    *Line
	setting Setting
	does    behaviourSet
	arch    objfile.Arch
	sysroot string
	err     error

	steps   []step
	symbols *table
	objects []*object
	wrapped map[string]string
	roots   []*symbol     // named on the command line or by a script
	kept    []liveSection // roots found while reading
	entry   string
	// optimised is set once the compiler has had the bytecode, and takes no more.
	optimised bool
	// compiled is nil unless the compiler was really asked.
	compiled *optimised
	scripts  int // how many were opened
	versions *ldscript.VersionScript
	exports  *ldscript.VersionScript // the dynamic lists

	// open holds every symbol for which a member could still be taken, among the table's first sifted.
	open   []*symbol
	sifted int

	// libraries holds the shared libraries in scope, by their position there.
	libraries []*Input
	scope     objfile.Scope
	bySONAME  map[string]*Input
	needs     map[string]bool // DT_NEEDED entries of the libraries kept so far
	scratch   []objfile.Symbol
	// imports gathers those of the output.
	imports []objfile.Symbol

	windows windowsLink
}

// Replay predicts the link. An error means that an input could not be read, not that the link fails.
func Replay(line *Line, setting Setting) (*Link, error) {
	l := replay(line, setting, line.behaviours(setting.Linker))
	if l.err == nil {
		l.doubtUnmeasuredVersion()
	}
	return l, l.err
}

// Release gives the link's memory to later replays. Only its Output may be used afterwards.
func (l *Link) Release() {
	l.symbols.release()
	l.symbols = nil
}

func replay(line *Line, setting Setting, does behaviourSet) *Link {
	l := newLink(line, setting, does)
	l.symbols = newTable()
	if line.ForWindows() {
		l.replayForWindows()
		return l
	}
	l.ChecksLibraries = l.does.has(checksLibraryUndefined) && line.libraryUndefined.or(line.IsProgram())
	l.checkOptions()
	l.openInputs()
	l.readSymbolLists()

	l.addCommandLineSymbols()
	if l.does.has(ranksProviders) {
		l.resolveByRank()
	} else {
		l.resolveInOrder()
	}
	if l.does.has(followsNeeded) {
		l.internalise()
		l.loadIndirectLibraries()
	}
	l.yieldCommons()
	l.inheritVisibility()
	// From here on every symbol has its final definition.
	l.optimise()
	l.markLiveSections()
	l.markUsedSymbols()
	l.noteSurvivors()
	l.dropUnneededLibraries()
	l.doubtOptimisedReferences()

	l.checkDuplicates()
	l.checkObjectReferences()
	l.checkThreadLocals()
	l.checkCopyNeeded()
	l.checkLibraryReferences()
	l.dropLibrariesReachedForChecks()
	l.checkVersionScript()
	l.checkRelocations()
	l.checkProtected()
	l.checkStaticData()
	l.predictOutput()
	l.doubtStaleIndexEntries()
	l.qualifyProblems()
	return l
}

func newLink(line *Line, setting Setting, does behaviourSet) *Link {
	l := &Link{
		line: line, does: does, setting: setting, arch: emulations[line.emulation], entry: line.entry,
		bySONAME: map[string]*Input{}, needs: map[string]bool{}, scope: objfile.Scope{Index: setting.Index},
	}
	l.sysroot = line.Sysroot(setting.Linker)
	l.setSearchDirs()
	return l
}

func (l *Link) report(p Problem) { l.Problems = append(l.Problems, p) }

func (l *Link) unmodelled(what string) {
	if !slices.Contains(l.Unmodelled, what) {
		l.Unmodelled = append(l.Unmodelled, what)
	}
}

func (l *Link) checkOptions() {
	for _, option := range l.line.Doubtful {
		if slices.Contains(l.setting.Rejected, option.Spelled) || l.setting.Linker.Absent && slices.Contains(missingFrom[option.name], l.setting.Linker.Kind) {
			l.report(Problem{Kind: BadOption, Name: option.Spelled})
		}
	}
	for _, option := range l.line.unknown {
		l.unmodelled("the linker option " + option)
	}
	if l.line.kind == relocatable {
		l.unmodelled("a partial link (-r)")
	}
	if l.line.warnBackrefs && l.line.fatalWarnings {
		l.unmodelled("--warn-backrefs with --fatal-warnings")
	}
}

func (l *Link) qualifyProblems() {
	for i := range l.Problems {
		if p := &l.Problems[i]; p.Doubt == "" && len(l.Unmodelled) > 0 && p.Kind != BadOption {
			p.Doubt = "linkgraph does not model " + l.Unmodelled[0]
		}
	}
}

// Plan returns the files that the line names, found but not read. It tells what a link must wait for.
// lacking is set if one is not found.
func Plan(line *Line, setting Setting) (paths []string, lacking bool) {
	l := newLink(line, setting, line.behaviours(setting.Linker))
	paths = make([]string, 0, len(line.items))
	locate := func(path string) bool {
		found, ok := setting.Files.Locate(path)
		if ok {
			paths = append(paths, found)
		}
		return ok
	}
	for _, it := range line.items {
		switch it.kind {
		case libraryItem:
			lacking = !slices.ContainsFunc(l.libraryCandidates(it), locate) || lacking
		case pathItem, scriptItem:
			lacking = !locate(line.abs(it.name)) || lacking
		}
	}
	for _, path := range slices.Concat(line.VersionScripts, line.dynamicLists) {
		lacking = !locate(line.abs(path)) || lacking
	}
	return paths, lacking
}
