package linker

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

type outputKind uint8

const (
	fixedProgram outputKind = iota
	pieProgram
	sharedObject
	relocatable
)

// setting is an option that may be left to the linker's default.
type setting uint8

const (
	unset setting = iota
	on
	off
)

func (s setting) or(fallback bool) bool { return s == on || s == unset && fallback }

// mode is the state that applies to the inputs after an option.
type mode struct {
	asNeeded, wholeArchive, static, copyNeeded bool
}

type itemKind uint8

const (
	pathItem itemKind = iota
	libraryItem
	scriptItem // -T
	groupStart
	groupEnd
)

type item struct {
	kind itemKind
	name string
	mode mode
}

// Line is a parsed linker command line.
type Line struct {
	Dir    string
	Output string
	SONAME string
	// SearchDirs are the -L directories.
	SearchDirs     []string
	VersionScripts []string
	// Doubtful lists the options that not every linker takes.
	Doubtful []Option
	// ArchivesObjects is set if the objects under --whole-archive stand for an archive of them.
	ArchivesObjects bool

	kind                   outputKind
	items                  []item
	mode                   mode
	saved                  []mode
	emulation, interpreter string
	sysroot, entry         string
	rpath, rpathLink       []string
	plugins                []string

	undefined, required, wrapped []string
	definitions                  []string // --defsym
	excludeLibs                  []string
	dynamicLists, exportedNames  []string

	objectUndefined, libraryUndefined setting // whether they are errors
	undefinedVersion, textRelocations setting // whether they are errors
	newTags, startStopGC              setting
	fullyStatic, noStandardDirs       bool
	gcSections, exportDynamic         bool
	symbolic, symbolicFunctions       bool
	multipleDefinitions, onlyWarns    bool
	fatalWarnings, noDefaultLibs      bool
	resolvesWeakNow                   bool // -z nodynamic-undefined-weak
	warnBackrefs                      bool

	fatBitcode bool
	// These are --pack-dyn-relocs=relr and -z pack-relative-relocs.
	packs, packsForGlibc bool

	windows windowsOptions

	unknown []string
}

type windowsOptions struct {
	exportAll, excludeAll, killAt bool
	autoImport, stdcallFixup      setting
	excludeSymbols                []string
	subsystem                     string
}

// Option is an option to ask a linker about.
type Option struct {
	// Spelled is how the line has it, without a value that names a file or a symbol.
	Spelled string
	// Words can be given to a linker in an empty folder.
	Words []string
	// Known is set if the model knows what value it takes.
	Known bool

	name string
}

// ParseLine reads the arguments that a compiler driver passes to the linker, run in dir.
func ParseLine(args []string, dir string) *Line {
	line := &Line{Dir: dir, items: make([]item, 0, len(args))}
	asked := func(name, value string) bool { return !universal[name] && !universal[name+"="+value] }
	if at := slices.Index(args, "-m"); at >= 0 && at+1 < len(args) && emulations[args[at+1]].Windows {
		asked = func(name, _ string) bool { return !slices.Contains(universalOnWindows, name) }
	}
	afterUnknown := -1 // how many words were left after the last unknown option
	for len(args) > 0 {
		arg := args[0]
		if args = args[1:]; len(arg) < 2 || arg[0] != '-' {
			line.add(pathItem, arg)
			continue
		}
		name, value, joined := splitOption(arg)
		option, known := options[name]
		if !known {
			line.unknown = append(line.unknown, arg)
			if afterUnknown != len(args)+1 { // or it may be the last one's value
				line.doubt(Option{Spelled: arg, Words: []string{arg}})
			}
			if !joined {
				afterUnknown = len(args)
			}
			continue
		}
		words := []string{arg}
		if option.takesValue && !joined && len(args) > 0 {
			value, words, args = args[0], append(words, args[0]), args[1:]
		}
		if asked(name, value) {
			line.doubt(knownOption(name, words, joined))
		}
		if option.apply != nil {
			option.apply(line, value)
		}
	}
	line.respell()
	return line
}

// respell gives the symbols that options name as the objects' are given.
func (l *Line) respell() {
	arch := emulations[l.emulation]
	for _, names := range [][]string{l.undefined, l.required} {
		for i := range names {
			names[i] = arch.SourceName(names[i])
		}
	}
	if l.entry = arch.SourceName(l.entry); arch.Underscores() && len(l.definitions) > 0 {
		l.unknown = append(l.unknown, "--defsym for 32-bit Windows")
	}
}

// ForWindows reports whether the output is a PE file.
func (l *Line) ForWindows() bool { return emulations[l.emulation].Windows }

// Kinds lists the linkers that can make the output.
func (l *Line) Kinds() []Kind {
	if l.ForWindows() {
		return WindowsKinds
	}
	return Kinds
}

// knownOption gives the same question for every target, whatever file or symbol the option names.
func knownOption(name string, words []string, joined bool) Option {
	option := Option{Spelled: strings.Join(words, " "), Words: words, Known: true, name: name}
	if slices.Contains(namesSomething, name) && (joined || len(words) > 1) {
		if option.Spelled, _, _ = strings.Cut(words[0], "="); joined {
			option.Words = []string{option.Spelled + "=probe"}
		} else {
			option.Words = []string{option.Spelled, "probe"}
		}
	}
	return option
}

func (l *Line) doubt(option Option) {
	if !slices.ContainsFunc(l.Doubtful, func(other Option) bool { return other.Spelled == option.Spelled }) {
		l.Doubtful = append(l.Doubtful, option)
	}
}

// FatalWarnings reports whether an option that the linker only warns of fails the link.
func (l *Line) FatalWarnings() bool { return l.fatalWarnings }

// Sysroot returns the folder that stands for "/" in the linker's searches, or "".
func (l *Line) Sysroot(id *Identity) string {
	if root := strings.TrimRight(cmp.Or(l.sysroot, id.Sysroot), "/"); root != "" {
		return l.abs(root)
	}
	return ""
}

// splitOption handles --name=value, -name=value and -Xvalue.
func splitOption(arg string) (name, value string, joined bool) {
	name, value, joined = strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if _, known := options[name]; (known && len(name) > 1) || arg[1] == '-' || len(arg) == 2 {
		return name, value, joined
	}
	if short := arg[1:2]; options[short].takesValue {
		return short, arg[2:], true
	}
	return name, value, joined
}

func (l *Line) add(kind itemKind, name string) {
	l.items = append(l.items, item{kind: kind, name: name, mode: l.mode})
}

// abs does not clean the path: ".." after a symbolic link is for the file system to resolve.
func (l *Line) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return l.Dir + "/" + path
}

// IsProgram reports whether the output is an executable.
func (l *Line) IsProgram() bool { return l.kind == fixedProgram || l.kind == pieProgram }
