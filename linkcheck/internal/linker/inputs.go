package linker

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// Scripts name scripts two or three deep at most; these bounds stop one that names itself.
const (
	maxScriptDepth = 16
	maxScripts     = 1 << 14
	maxInputs      = 1 << 20
)

var emulations = map[string]objfile.Arch{
	"elf_x86_64":   {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_X86_64},
	"elf_i386":     {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_386},
	"aarch64linux": {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_AARCH64},
}

var scriptFormats = map[string]string{"elf64-x86-64": "elf_x86_64", "elf32-i386": "elf_i386", "elf64-littleaarch64": "aarch64linux"}

// step is an input or the edge of a group.
type step struct {
	kind  itemKind
	input *Input
}

func (l *Link) setSearchDirs() {
	dirs := l.line.SearchDirs
	if l.does.has(rootsOnlyOwnDirs) {
		dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return strings.HasPrefix(dir, "=") })
	}
	if !l.line.noStandardDirs {
		dirs = slices.Concat(dirs, l.setting.Linker.SearchDirs)
	}
	for _, dir := range dirs {
		l.addSearchDir(dir)
	}
}

func (l *Link) addSearchDir(dir string) {
	if dir = l.line.abs(l.underSysroot(dir)); !slices.Contains(l.SearchDirs, dir) {
		l.SearchDirs = append(l.SearchDirs, dir)
	}
}

func (l *Link) underSysroot(path string) string {
	for _, mark := range []string{"=", "$SYSROOT"} {
		if rest, ok := strings.CutPrefix(path, mark); ok {
			return l.sysroot + rest
		}
	}
	return path
}

func (l *Link) openInputs() {
	for _, it := range l.line.items {
		l.openItem(it, "", 0)
	}
	for i, in := range l.Inputs {
		in.position = int32(i)
	}
}

func (l *Link) openItem(it item, script string, depth int) {
	spelled, named := it.name, l.line.abs(it.name)
	var tried []string
	switch {
	case l.err != nil:
		return
	case it.kind == groupStart || it.kind == groupEnd:
		l.steps = append(l.steps, step{kind: it.kind})
		return
	case it.kind == libraryItem:
		spelled = "-l" + it.name
		named, tried = l.searchLibrary(it)
	case script != "" || it.kind == scriptItem:
		named, tried = l.searchFile(it.name, script)
	default:
		tried = []string{named}
	}
	path, ok := l.setting.Files.Locate(named)
	if !ok {
		l.notFound(spelled, script, tried)
		return
	}
	file, err := l.setting.Files.Open(path)
	if err != nil {
		l.unreadable(path, err)
		return
	}
	in := &Input{Path: path, Spelled: spelled, File: file, Script: script, named: named, mode: it.mode}
	if other, ok := file.(*objfile.Other); ok {
		l.openScript(in, other, depth)
	} else if l.admit(in) {
		l.Inputs, l.steps = append(l.Inputs, in), append(l.steps, step{input: in})
	}
}

func (l *Link) notFound(name, script string, tried []string) {
	l.Partial = true
	if l.setting.MayAppear == nil || !l.setting.MayAppear(tried) {
		p := Problem{Kind: NotFound, Name: name, Tried: tried}
		if script != "" {
			p.Other.Input = &Input{Path: script}
		}
		l.report(p)
	}
}

func (l *Link) badInput(path, why string) {
	l.Partial = true
	l.report(Problem{Kind: BadInput, Name: path, Detail: why})
}

func (l *Link) unreadable(path string, err error) {
	if format, ok := errors.AsType[*objfile.FormatError](err); ok {
		l.badInput(format.Path, format.Cause)
	} else if errors.Is(err, fs.ErrNotExist) {
		l.badInput(path, "is a thin archive with a member that is gone: "+err.Error())
	} else if l.err == nil {
		l.err = err
	}
}

func archOf(file objfile.File) objfile.Arch {
	switch file := file.(type) {
	case *objfile.Object:
		return file.Arch
	case *objfile.Shared:
		return file.Arch
	case *objfile.Archive:
		return file.Arch()
	case *objfile.Other:
		if script, err := ldscript.Parse(file.Text); err == nil {
			return emulations[scriptFormats[script.Format]]
		}
	}
	return objfile.Arch{}
}

func (l *Link) fits(path string, arch objfile.Arch) bool {
	if l.arch == (objfile.Arch{}) {
		l.arch = arch
	}
	if !l.arch.Accepts(arch) {
		l.badInput(path, fmt.Sprintf("is for %s, but the link is for %s", arch, l.arch))
	}
	return l.arch.Accepts(arch)
}

// admit applies the checks that a linker makes on opening a file.
func (l *Link) admit(in *Input) bool {
	switch file := in.File.(type) {
	case objfile.Pending:
		l.Partial = true
	case *objfile.Archive:
		l.Partial = l.Partial || file.Partial
		if file.NoIndex && l.does.has(needsArchiveIndex) && !in.mode.wholeArchive {
			l.badInput(in.Path, "is an archive with no index; ranlib adds one")
			return false
		}
	case *objfile.Shared:
		if err := file.Truncation(); err != nil {
			l.unreadable(in.Path, err)
			return false
		}
		l.Partial = l.Partial || file.Partial
		if in.mode.static && l.does.has(rejectsSharedAfterBstatic) || l.line.fullyStatic && l.does.has(rejectsSharedInStaticProgram) {
			l.report(Problem{Kind: SharedInStaticLink, User: Place{Input: in}})
		}
		return l.fits(in.Path, file.Arch)
	}
	return true
}

func (l *Link) openScript(in *Input, file *objfile.Other, depth int) {
	if file.Format != "" {
		l.badInput(in.Path, "is a "+file.Format+" file")
		return
	}
	if file.Text == "" && l.does.has(rejectsEmptyFile) {
		l.badInput(in.Path, "is empty")
		return
	}
	if l.scripts++; depth == maxScriptDepth || l.scripts > maxScripts || len(l.Inputs) > maxInputs {
		l.err = fmt.Errorf("%s: linker scripts name each other more than %d deep or %d times", in.Path, maxScriptDepth, maxScripts)
		return
	}
	script, err := ldscript.Parse(file.Text)
	if err != nil {
		if strings.Contains(file.Text, "SECTIONS") { // too rich a language to call it wrong
			l.unmodelled("the linker script " + in.Path)
		} else {
			l.badInput(in.Path, "is not an object, a library or a linker script ("+err.Error()+")")
		}
		return
	}
	if !l.does.has(takesSearchDirFromInput) && !slices.ContainsFunc(l.line.items, func(it item) bool { return it.kind == scriptItem }) {
		script.SearchDirs = nil
	}
	l.applyScript(in.Path, script)
	for _, list := range script.Lists {
		if list.Group {
			l.steps = append(l.steps, step{kind: groupStart})
		}
		for _, input := range list.Inputs {
			it := item{name: input.Name, mode: in.mode}
			it.mode.asNeeded = it.mode.asNeeded || input.AsNeeded
			if name, ok := strings.CutPrefix(input.Name, "-l"); ok {
				it.kind, it.name = libraryItem, name
			}
			l.openItem(it, in.named, depth+1)
		}
		if list.Group {
			l.steps = append(l.steps, step{kind: groupEnd})
		}
	}
}

func (l *Link) applyScript(path string, script *ldscript.Script) {
	for _, dir := range script.SearchDirs {
		l.addSearchDir(dir)
	}
	for _, name := range script.Defines {
		l.symbols.named(name).synthetic = true
	}
	for _, name := range script.Externs {
		l.addRoot(name)
	}
	if l.entry == "" {
		l.entry = script.Entry
	}
	if script.Versions != nil {
		if l.versions == nil {
			l.versions = &ldscript.VersionScript{}
		}
		l.versions.Merge(script.Versions)
	}
	if script.Unmodelled != "" {
		l.unmodelled(script.Unmodelled + " in the linker script " + path)
	}
}

func (l *Link) libraryCandidates(it item) []string {
	names := []string{"lib" + it.name + ".so", "lib" + it.name + ".a"}
	if exact, ok := strings.CutPrefix(it.name, ":"); ok {
		names = []string{exact}
	} else if it.mode.static {
		names = names[1:]
	}
	candidates := make([]string, 0, len(names)*len(l.SearchDirs))
	for _, dir := range l.SearchDirs {
		for _, name := range names {
			candidates = append(candidates, dir+"/"+name)
		}
	}
	return candidates
}

// searchLibrary returns "" if -lname is not found.
func (l *Link) searchLibrary(it item) (found string, tried []string) {
	tried = l.libraryCandidates(it)
	for _, candidate := range tried {
		if path, ok := l.setting.Files.Locate(candidate); ok {
			file, err := l.setting.Files.Open(path)
			if err != nil || l.does.has(rejectsForeignLibrary) || l.arch.Accepts(archOf(file)) {
				return candidate, tried
			}
		}
	}
	return "", tried
}

// searchFile finds a file that a script or an option names. It returns "" if there is none.
func (l *Link) searchFile(name, script string) (found string, tried []string) {
	switch rooted := l.underSysroot(name); {
	case rooted != name:
		tried = []string{rooted}
	case filepath.IsAbs(name) && l.inSysroot(script):
		tried = []string{l.sysroot + name}
	case filepath.IsAbs(name):
		tried = []string{name}
	default:
		if script != "" && l.does.has(searchesBesideScript) {
			tried = append(tried, filepath.Dir(script)+"/"+name)
		}
		tried = append(tried, l.line.abs(name))
		for _, dir := range l.SearchDirs {
			tried = append(tried, dir+"/"+name)
		}
	}
	for _, candidate := range tried {
		if _, ok := l.setting.Files.Locate(candidate); ok {
			return candidate, tried
		}
	}
	return "", tried
}

func (l *Link) inSysroot(script string) bool {
	if l.sysroot == "" || script == "" {
		return false
	}
	if l.does.has(rootsOnlyOwnDirs) && slices.ContainsFunc(l.line.items, func(it item) bool { return it.kind == pathItem && l.line.abs(it.name) == script }) {
		return false
	}
	path, _ := l.setting.Files.Locate(script)
	root, _ := l.setting.Files.Locate(l.sysroot + "/.")
	return strings.HasPrefix(path, root+"/")
}
