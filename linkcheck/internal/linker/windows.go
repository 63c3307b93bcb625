package linker

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/coff/deffile"
	"linkgraph/linkcheck/internal/objfile"
)

// A link for Windows reads its line, searches and takes members much as one for ELF does, but has no shared
// libraries: a DLL is reached through its import library, which is an archive. Every reference must be met in the
// link itself, and --gc-sections excuses none.

// WindowsKinds lists the linkers that can make a Windows file.
var WindowsKinds = []Kind{BFD, LLD}

// windowsLink is what only such a link keeps.
type windowsLink struct {
	// listed holds the exports that the .def files ask for.
	listed     []request
	name       string // what a .def file calls the output
	unexported []string
	// dlls are named on the line in place of import libraries.
	dlls []*Input
	// queue holds the members that lld will read once it is through with the line.
	queue []queued
	// unmarked is why a symbol that nothing asks for is not exported, unless all are.
	unmarked HiddenBy
}

type queued struct {
	in        *Input
	member    int32
	pulledFor *symbol
}

func (l *Link) replayForWindows() {
	l.checkOptions()
	l.checkWindowsOptions()
	l.openInputs()
	l.readSymbolLists()

	l.addCommandLineSymbols()
	l.readSteps(l.steps)
	if l.does.has(queuesMembers) {
		l.readQueue()
	} else {
		l.importFromDLLs()
	}
	l.importAutomatically()
	l.fixUpStdcalls()

	l.checkDuplicates()
	l.doubtReplacedImports()
	l.checkWindowsReferences()
	l.predictImage()
	l.qualifyProblems()
}

func (l *Link) checkWindowsOptions() {
	if !slices.Contains(WindowsKinds, l.setting.Linker.Kind) {
		l.Partial = true
		l.report(Problem{Kind: BadOption, Name: "-m " + l.line.emulation})
	}
	if l.line.fatalWarnings && l.line.exportDynamic && !l.does.has(queuesMembers) {
		l.report(Problem{Kind: BadOption, Name: "--export-dynamic"})
	}
	if len(l.line.wrapped) > 0 && l.does.has(queuesMembers) {
		l.unmodelled("lld's --wrap for Windows")
	}
}

func (l *Link) windowsLibraryNames(it item) []string {
	patterns := "lib%.dll.a %.dll.a lib%.a %.lib lib%.lib lib%.dll %.dll"
	if it.mode.static {
		patterns = "lib%.a %.lib"
	}
	names := strings.Fields(patterns)
	if !l.does.has(findsPrefixedLib) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "lib%.lib" })
	}
	for i := range names {
		names[i] = strings.Replace(names[i], "%", it.name, 1)
	}
	return names
}

// openWindowsInput takes a file that is no object and no archive. It reports whether that is a DLL or a .def file.
func (l *Link) openWindowsInput(in *Input, file *objfile.Other) bool {
	switch extension := strings.ToLower(filepath.Ext(in.named)); {
	case file.Format == "PE":
		if dll, err := file.AsImage(); err != nil {
			l.badInput(in.Path, "cannot be read as a DLL: "+err.Error())
		} else {
			l.openDLL(in, dll)
		}
	case extension == ".def":
		l.readDefFile(in, file.Text)
	case extension == ".res" && l.does.has(queuesMembers): // not yet turned into an object, and without symbols
	case l.does.has(queuesMembers):
		l.badInput(in.Path, "is not an object, a library or a .def file")
	default:
		return false
	}
	return true
}

func (l *Link) openDLL(in *Input, dll *objfile.Module) {
	if !l.fits(in.Path, dll.Arch) {
		return
	}
	if dll.Program {
		l.unmodelled("the program " + filepath.Base(in.Path) + " on a link line")
	}
	l.Partial = l.Partial || dll.Partial
	in.File, l.Inputs = objfile.ImportLibrary(in.Path, dll), append(l.Inputs, in)
	if l.does.has(queuesMembers) {
		l.steps = append(l.steps, step{input: in})
	} else {
		l.windows.dlls = append(l.windows.dlls, in)
	}
}

func (l *Link) readDefFile(in *Input, text string) {
	file, err := deffile.Parse(text, !l.does.has(queuesMembers))
	if err != nil {
		l.refuseList(in.Path, "is no module-definition file: "+err.Error())
		l.Partial = true
		return
	}
	if strings.HasPrefix(text, "\ufeff") && !l.does.has(skipsByteOrderMark) {
		l.refuseList(in.Path, "starts with a byte-order mark")
	}
	if file.Unmodelled != "" {
		l.Partial = true
		l.unmodelled(file.Unmodelled + " in " + filepath.Base(in.Path))
	}
	w := &l.windows
	if l.does.has(queuesMembers) && len(w.listed) > 0 {
		l.unmodelled("several .def files with lld") // it reads only the last, unless CMake has merged them
	}
	w.name, w.unexported, in.exports = file.Name, append(w.unexported, file.Unexported...), file.Exports
	for _, export := range file.Exports {
		w.listed = append(w.listed, request{export, Place{Input: in}})
	}
	l.steps = append(l.steps, step{input: in})
}

// wantExports makes references of a .def file's names, where GNU ld meets it on the line.
func (l *Link) wantExports(in *Input) {
	for _, export := range in.exports {
		if !l.does.has(queuesMembers) {
			l.symbols.named(export.Symbol).binding = strongly
		}
	}
}

// admitsForWindows is false for a file that the link passes over, or that has been dealt with.
func (l *Link) admitsForWindows(in *Input) bool {
	arch := objfile.ArchOf(in.File)
	isELF := arch != objfile.Arch{} && !arch.Windows
	switch file := in.File.(type) {
	case *objfile.Module:
		if arch.Windows {
			l.openDLL(in, file)
			return false
		}
	case *objfile.Archive:
		if isELF && !l.does.has(queuesMembers) && !in.mode.wholeArchive {
			l.Inputs = append(l.Inputs, in)
			return false
		}
	case *objfile.Object:
		if isELF && !l.does.has(queuesMembers) {
			l.Partial = true
			l.unmodelled("the ELF object " + filepath.Base(in.Path) + " in a link for Windows")
			return false
		}
	}
	if !l.does.has(readsFileOnce) {
		return true
	}
	first := slices.IndexFunc(l.Inputs, func(other *Input) bool { return other.Path == in.Path })
	if first >= 0 && in.mode.wholeArchive {
		l.Inputs[first].mode.wholeArchive = true
	}
	return first < 0
}

// readQueue reads what the line has asked for, and then what the exports and -u need.
func (l *Link) readQueue() {
	l.drainQueue()
	for before := -1; before != len(l.objects); l.drainQueue() {
		before = len(l.objects)
		for _, r := range l.requests() {
			if !r.forwards() {
				l.want(l.symbols.named(r.Symbol))
			}
		}
	}
	exports := len(l.requests())
	for _, name := range l.line.undefined {
		if s := l.find(name); s != nil && s.lazy != nil {
			l.want(s)
		}
	}
	if l.drainQueue(); len(l.requests()) > exports {
		l.unmodelled("a dllexport that only -u brings in, on which lld may crash")
	}
}

func (l *Link) want(s *symbol) {
	s.binding = strongly
	l.pullIfWanted(s)
}

func (l *Link) drainQueue() {
	for w := &l.windows; len(w.queue) > 0; {
		next := w.queue[0]
		w.queue = w.queue[1:]
		if file := l.member(next.in, next.member); file != nil {
			l.addObject(next.in, file, next.pulledFor)
		}
	}
}
