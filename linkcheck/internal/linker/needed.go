package linker

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// Only GNU ld opens the libraries that its inputs name in DT_NEEDED. It does not look in the -L
// directories for them, nor beside the library that needs them.

func (l *Link) loadIndirectLibraries() {
	tried := map[string]bool{}
	for i := 0; i < len(l.libraries); i++ {
		by := l.libraries[i]
		if !l.ChecksLibraries && !by.mode.copyNeeded {
			continue
		}
		for _, name := range by.Module().Needed {
			if onLine := l.onLine(name); !tried[name] && (onLine == nil || onLine.Dropped) {
				tried[name] = true
				l.loadIndirect(name, by, onLine)
			}
		}
	}
}

func (l *Link) onLine(name string) *Input {
	if in := l.bySONAME[name]; in != nil {
		return in
	}
	for _, in := range l.Inputs {
		if in.Module() != nil && (in.Spelled == name || strings.HasPrefix(in.Spelled, "-l") && filepath.Base(in.named) == name) {
			return in
		}
	}
	return nil
}

func (l *Link) loadIndirect(name string, by, dropped *Input) {
	var in *Input
	if dropped != nil {
		in = &Input{Path: dropped.Path, Spelled: name, File: dropped.File, named: dropped.named}
	} else {
		dirs := l.neededSearchDirs(by)
		if in = l.searchNeeded(name, dirs); in == nil {
			l.Missing = append(l.Missing, MissingNeeded{Name: name, By: by, Tried: dirs})
			if l.line.fatalWarnings && !l.Partial {
				l.report(Problem{Kind: NeededNotFound, Name: name, User: Place{Input: by}, Tried: dirs})
			}
			return
		}
	}
	in.NeededBy, in.mode.copyNeeded, in.position = by, by.mode.copyNeeded, int32(len(l.Inputs))
	if same := l.bySONAME[in.NeededName()]; same != nil && !same.Dropped {
		return
	}
	l.Partial = l.Partial || in.Module().Partial
	l.Inputs, l.bySONAME[in.NeededName()] = append(l.Inputs, in), in
	l.enterScope(in)
	l.addLibraryReferences(in)
	if dropped != nil {
		l.keepFromOptimiser(in)
	}
}

func (l *Link) neededSearchDirs(by *Input) []string {
	var dirs []string
	lib := "lib"
	if l.arch.Class == elf.ELFCLASS64 {
		lib = "lib64"
	}
	origin := by.named[:max(strings.LastIndexByte(by.named, '/'), 0)]
	tokens := strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin, "$LIB", lib, "${LIB}", lib)
	add := func(entries []string, root string) {
		for _, entry := range entries {
			if filepath.IsAbs(entry) {
				entry = root + entry
			}
			if dir := strings.TrimSuffix(l.line.abs(tokens.Replace(entry)), "/"); !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	add(l.line.rpathLink, "")
	add(l.line.rpath, l.sysroot)
	if !l.setting.Linker.Cross {
		if l.line.rpath == nil && l.line.rpathLink == nil {
			add(filepath.SplitList(l.setting.Getenv("LD_RUN_PATH")), "")
		}
		add(filepath.SplitList(l.setting.Getenv("LD_LIBRARY_PATH")), "")
	}
	if shared := by.Module(); shared.RunPath != nil {
		add(shared.RunPath, l.sysroot)
	} else {
		add(shared.RPath, l.sysroot)
	}
	add(l.setting.Files.ConfiguredDirs(l.sysroot), l.sysroot)
	if !l.line.noStandardDirs {
		for _, dir := range l.setting.Linker.SearchDirs {
			add([]string{l.underSysroot(dir)}, "")
		}
	}
	return dirs
}

// searchNeeded returns the first library of that name, but prefers one that ld thinks compatible.
func (l *Link) searchNeeded(name string, dirs []string) *Input {
	var fallback *Input
	for _, dir := range dirs {
		named := dir + "/" + name
		if filepath.IsAbs(name) {
			named = name
		}
		path, ok := l.setting.Files.Locate(named)
		if !ok {
			continue
		}
		file, _ := l.setting.Files.Open(path)
		if _, pending := file.(objfile.Pending); pending {
			file = &objfile.Module{Path: path, SONAME: name, Partial: true}
		}
		shared, ok := file.(*objfile.Module)
		if !ok || !l.arch.Accepts(shared.Arch) || shared.Truncation() != nil {
			continue
		}
		in := &Input{Path: path, Spelled: name, File: file, named: named}
		if l.looksCompatible(shared) {
			return in
		}
		if fallback == nil {
			fallback = in
		}
	}
	return fallback
}

// looksCompatible is false for a library that needs others but not libc, or another major version of
// a library on the line.
func (l *Link) looksCompatible(shared *objfile.Module) bool {
	usesLibc := len(shared.Needed) == 0
	for _, needed := range shared.Needed {
		usesLibc = usesLibc || strings.HasPrefix(needed, "libc.so")
		stem, _, versioned := strings.Cut(needed, ".so.")
		if !versioned || l.bySONAME[needed] != nil {
			continue
		}
		for soname := range l.bySONAME {
			if strings.HasPrefix(soname, stem+".so.") {
				return false
			}
		}
	}
	return usesLibc
}
