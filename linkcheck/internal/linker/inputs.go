package linker

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

var emulations = map[string]objfile.Arch{
	"elf_x86_64":   {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_X86_64},
	"elf_i386":     {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_386},
	"aarch64linux": {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_AARCH64},
	"i386pep":      {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_X86_64, Windows: true},
	"i386pe":       {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_386, Windows: true},
	"arm64pe":      {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_AARCH64, Windows: true},
	"thumb2pe":     {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_ARM, Windows: true},
}

// step is an input or the edge of a group.
type step struct {
	kind  itemKind
	input *Input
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
		if l.does.has(readsLibraryOnce) && script == "" && slices.ContainsFunc(l.Inputs, func(in *Input) bool { return in.Spelled == spelled && in.Script == "" }) {
			return
		}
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
		if !l.arch.Windows || !l.openWindowsInput(in, other) {
			l.openScript(in, other, depth)
		}
	} else if (!l.arch.Windows || l.admitsForWindows(in)) && l.admit(in) {
		l.Inputs, l.steps = append(l.Inputs, in), append(l.steps, step{input: in})
	}
}

func (l *Link) notFound(name, script string, tried []string) {
	l.Partial = true
	p := Problem{Kind: NotFound, Name: name, Tried: tried}
	if l.setting.MayAppear != nil && l.setting.MayAppear(tried) {
		if !slices.ContainsFunc(tried, l.hasLib64Twin) {
			return
		}
		p.Doubt = "a custom build step may yet put it there too"
	}
	if script != "" {
		p.Other.Input = &Input{Path: script}
	}
	l.report(p)
}

// hasLib64Twin is true where the step that should make a file has run, and chose the other folder.
func (l *Link) hasLib64Twin(path string) (there bool) {
	if twin := fspath.Lib64Twin(path); twin != "" {
		_, there = l.setting.Files.Locate(twin)
	}
	return there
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
	if other, ok := file.(*objfile.Other); ok {
		if script, err := ldscript.Parse(other.Text); err == nil {
			return emulations[scriptFormats[script.Format]]
		}
	}
	return objfile.ArchOf(file)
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
		if l.does.has(ignoresArchiveIndex) {
			in.File = file.ByMembers()
		}
		if file.NoIndex && l.does.has(needsArchiveIndex) && !in.mode.wholeArchive {
			l.badInput(in.Path, "is an archive with no index; ranlib adds one")
			return false
		}
	case *objfile.Module:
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
