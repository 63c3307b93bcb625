package linker

import (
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

	// special lists the options that only some linkers have.
	special []string
	unknown []string
	// perhapsValues are those of unknown that follow another, whose value they may be.
	perhapsValues []string
}

// ParseLine reads the arguments that a compiler driver passes to the linker, run in dir.
func ParseLine(args []string, dir string) *Line {
	line := &Line{Dir: dir, items: make([]item, 0, len(args))}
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
			if afterUnknown == len(args)+1 {
				line.perhapsValues = append(line.perhapsValues, arg)
			}
			if !joined {
				afterUnknown = len(args)
			}
			continue
		}
		if option.takesValue && !joined && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		if _, ok := missingFrom[name]; ok {
			line.special = append(line.special, name)
		}
		if option.apply != nil {
			option.apply(line, value)
		}
	}
	return line
}

// UnknownOptions returns the options that the model does not know, and about which the linker can be asked.
func (l *Line) UnknownOptions() []string {
	return slices.DeleteFunc(slices.Clone(l.unknown), func(option string) bool { return slices.Contains(l.perhapsValues, option) })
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
