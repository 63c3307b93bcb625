// Package compiler runs a build tree's own compile commands so that they write nothing to the tree, and
// says which parts of a command or a source can bear on an object's symbols.
package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// Command is a compile command without the options that name its outputs or write other files.
type Command struct {
	Source string

	dir      string
	launcher []string
	driver   string
	dialect  dialect
	options  []option
}

type dialect uint8

const (
	gnu dialect = iota // GCC, Clang and those that take their options
	nvcc
	nasm
)

// option is one option with its value, which is a path if the role is search or forcedInclude.
type option struct {
	role        role
	name, value string
	// separate is set if the value is a word of its own, and viaClang if -Xclang precedes each word.
	separate, viaClang bool
}

// role is what an option can change.
type role uint8

const (
	codegen role = iota
	macro
	search
	forcedInclude
	warning
	// passive options change no symbol: debug information, and the spelling of paths in it.
	passive
	precompiled
	dropped
)

var roles = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{dropped, regexp.MustCompile(`^(-[cHov]|-M(M?D|[PFTQJ].*)|-Wp,-M.*|--?save-temps.*|-gsplit-dwarf.*|-ftest-coverage|-fprofile-note=.*|-fdump-.*|-fopt-info.*|` +
		`-fstack-usage|-fcallgraph-info.*|-ftime-(trace|report).*|-f(save-)?optimization-record.*|-aux-info|-dump(dir|base|base-ext)|--?serialize-diagnostics|` +
		`-fdiagnostics-(color|format|add-output|set-output|urls).*|-fcolor-diagnostics|-fmessage-length=.*|-Wa,(-a[a-z]*(=.*)?|--MD.*)|-fproc-stat-report.*|` +
		`--?save-stats.*|-index-store-path|-fcrash-diagnostics-dir.*|-fmodules-cache-path=.*|-dependency-file|--?keep(-dir.*)?|--?time|--dependency-output|` +
		`--generate-dependencies-with-compile|-fmodules-ts|-fmodule-(mapper|output|file)=.*|-fdeps-.*|@.*\.modmap)$`)},
	{precompiled, regexp.MustCompile(`^-include-pch$`)},
	{macro, regexp.MustCompile(`^-[DU]`)},
	{search, regexp.MustCompile(`^(-I|-isystem|-iquote|-idirafter)`)},
	{forcedInclude, regexp.MustCompile(`^(-include|-imacros)$`)},
	// -w and -Wno- also silence errors, such as that for a narrowing conversion.
	{codegen, regexp.MustCompile(`^(-W[apl],|-Wno-|-w$)`)},
	{warning, regexp.MustCompile(`^(-W.*|-pedantic.*)$`)},
	{passive, regexp.MustCompile(`^(-g(\d|gdb\d?|dwarf.*|z.*|line-.*|mlt|column-info|no-.*|record-.*|strict-dwarf|(gnu-)?pubnames|lldb)?|-f(debug|file|macro)-prefix-map=.*|-pipe)$`)},
}

var (
	takesValue = strings.Fields(`-o -MF -MT -MQ -MJ -D -U -I -isystem -iquote -idirafter -include -imacros -include-pch -x -B -target -arch
		-isysroot --sysroot -specs --param -mllvm -Xassembler -Xpreprocessor -Xcompiler -Xptxas -Xcudafe -ccbin -gencode --config -aux-info -dumpdir
		-dumpbase -dumpbase-ext --serialize-diagnostics -serialize-diagnostics -index-store-path -dependency-file -keep-dir --keep-dir -time --time --dependency-output`)
	joinedValue = memo.Regexp(`^(-[DUI]|-isystem=?|-iquote|-idirafter)(.+)$`)
	// GCC looks for a profile under the name of the object.
	readsProfile = memo.Regexp(`^-f(profile-use|branch-probabilities)($|=)`)
	knownSource  = memo.Regexp(`\.(?i:c|cc|cpp|cxx|c\+\+|m|mm|cu|hip|s|sx|asm|nasm|cppm|ixx|mpp)$`)
)

// Parse reads the command that compiles a unit. An error says why linkgraph cannot run it.
func Parse(from *build.Command, unit *build.Unit) (*Command, error) {
	if unit.Language == "" && !knownSource().MatchString(unit.Source) || slices.Contains([]string{"Fortran", "Swift", "ISPC"}, unit.Language) {
		return nil, fmt.Errorf("linkgraph does not compile %s", cmp.Or(unit.Language, "this language"))
	}
	c := &Command{Source: unit.Source, dir: from.Dir, launcher: build.OwnLauncher(from.Launcher), driver: from.Args[0]}
	switch name := filepath.Base(c.driver); {
	case strings.HasPrefix(name, "nvcc"):
		c.dialect = nvcc
	case strings.HasPrefix(name, "nasm") || strings.HasPrefix(name, "yasm"):
		c.dialect = nasm
	}
	foundSource := false
	for args := from.Args[1:]; len(args) > 0; {
		var o option
		o, args = c.nextOption(args)
		switch {
		case !strings.HasPrefix(o.name, "-") && c.abs(o.name) == filepath.Clean(unit.Source):
			foundSource = true
		case readsProfile().MatchString(o.name) && !strings.HasSuffix(o.name, ".profdata"):
			return nil, errors.New("its code depends on a profile that is named after the object")
		case o.role != dropped:
			c.options = append(c.options, o)
		}
	}
	if !foundSource {
		return nil, errors.New("its compile command does not name it")
	}
	return c, nil
}

func (c *Command) nextOption(args []string) (o option, rest []string) {
	next := func() (word string) {
		if len(args) > 1 && args[0] == "-Xclang" {
			o.viaClang, args = true, args[1:]
		}
		word, args = args[0], args[1:]
		return word
	}
	o.name = next()
	if len(args) > 0 && (slices.Contains(takesValue, o.name) || c.dialect == nasm && o.name == "-MD") {
		o.value, o.separate = next(), true
	} else if m := joinedValue().FindStringSubmatch(o.name); m != nil {
		o.name, o.value = m[1], m[2]
	}
	// Clang writes a module's interface unit under this name for its language.
	if o.name == "-x" && o.value == "c++-module" {
		o.value = "c++"
	}
	o.role = roleOf(o.name)
	// A forced include that is not in the working folder is sought on the include path.
	if o.role == search || o.role == forcedInclude && exists(c.abs(o.value)) {
		o.value = c.abs(o.value)
	}
	if name, list, joined := strings.Cut(o.name, "="); name == "-Xcompiler" {
		words := slices.DeleteFunc(strings.FieldsFunc(cmp.Or(list, o.value), func(r rune) bool { return r == ' ' || r == ',' }), func(word string) bool { return roleOf(word) == dropped })
		if len(words) == 0 {
			o.role = dropped
		} else if joined || o.separate {
			o.name, o.value, o.separate = name, strings.Join(words, ","), true
		}
	}
	return o, args
}

var knownRoles memo.Table[string, role]

// roleOf remembers its answers, since a tree's commands repeat a few dozen options thousands of times.
func roleOf(name string) role {
	return knownRoles.Get(name, func() role {
		for _, r := range roles {
			if r.pattern.MatchString(name) {
				return r.role
			}
		}
		return codegen
	})
}

func (c *Command) abs(path string) string {
	// A folder that starts with "=" or "$SYSROOT" is under the sysroot.
	if filepath.IsAbs(path) || strings.HasPrefix(path, "=") || strings.HasPrefix(path, "$") {
		return path
	}
	return filepath.Join(c.dir, path)
}

func (o option) words() []string {
	switch {
	case !o.separate && o.viaClang:
		return []string{"-Xclang", o.name + o.value}
	case !o.separate:
		return []string{o.name + o.value}
	case o.viaClang:
		return []string{"-Xclang", o.name, "-Xclang", o.value}
	}
	return []string{o.name, o.value}
}

func (c *Command) withRole(wanted ...role) []option {
	return slices.DeleteFunc(slices.Clone(c.options), func(o option) bool { return !slices.Contains(wanted, o.role) })
}

func wordsOf(options []option) (words []string) {
	for _, o := range options {
		words = append(words, o.words()...)
	}
	return words
}

// strictOptions make warnings fatal, or choose the C that has no // comments.
var strictOptions = []string{"-Werror", "-pedantic-errors", "-ansi", "-std=c89", "-std=c90", "-std=iso9899:1990", "-std=iso9899:199409"}

// Strict reports whether a comment, an indent or an unused macro can stop the compile.
func (c *Command) Strict() bool {
	return slices.ContainsFunc(c.options, func(o option) bool {
		return slices.Contains(strictOptions, o.name) || strings.HasPrefix(o.name, "-Werror=") && layoutWarning().MatchString(o.name)
	})
}

var layoutWarning = memo.Regexp(`=(all|extra|most|pedantic|cpp|#warnings|comments?|.*macro.*|.*fallthrough.*|misleading-indentation)$`)

// codegen returns the options that decide what becomes of a preprocessed text. Warnings are among them
// only where they can stop the compile.
func (c *Command) codegen() []option {
	fatal := func(o option) bool { return strings.HasPrefix(o.name, "-Werror") || o.name == "-pedantic-errors" }
	if slices.ContainsFunc(c.options, fatal) {
		return c.withRole(codegen, warning)
	}
	return c.withRole(codegen)
}

// Words returns all that can bear on the object, for use as a key.
func (c *Command) Words() []string {
	return slices.Concat([]string{c.Source, c.dir, c.driver}, c.launcher, wordsOf(c.codegen()), wordsOf(c.withRole(macro, search, forcedInclude)))
}

// SearchDirs returns the folders that the command adds to the include path.
func (c *Command) SearchDirs() []string {
	return lists.Distinct(c.withRole(search), func(o option) string { return o.value })
}

// ForcedIncludes returns the headers that the command includes before the source. One that is sought on the
// include path is relative.
func (c *Command) ForcedIncludes() []string {
	return lists.Distinct(c.withRole(forcedInclude), func(o option) string { return o.value })
}

// AssemblerDirs returns the folders in which .include and .incbin look for a file.
func (c *Command) AssemblerDirs() []string {
	dirs := append([]string{c.dir}, c.SearchDirs()...)
	for _, o := range c.options {
		if list, ok := strings.CutPrefix(o.name, "-Wa,-I"); ok {
			dir, _, _ := strings.Cut(strings.TrimPrefix(list, ","), ",")
			dirs = append(dirs, c.abs(dir))
		}
	}
	return dirs
}

// KeepDebugInfo makes the options for debug information count as those that can change a symbol.
func (c *Command) KeepDebugInfo() {
	for i, o := range c.options {
		if o.role == passive && strings.HasPrefix(o.name, "-g") {
			c.options[i].role = codegen
		}
	}
}

// IsAssembly reports whether the ends of the source's lines matter.
func (c *Command) IsAssembly() bool {
	return slices.Contains([]string{".s", ".sx", ".asm"}, strings.ToLower(filepath.Ext(c.Source)))
}

// Preprocesses reports whether one preprocessed text is all that the compiler reads. CUDA and HIP are
// preprocessed once for the host and once for each GPU, and plain assembly not at all.
func (c *Command) Preprocesses() bool {
	forGPU := func(o option) bool {
		return o.name == "-x" && (o.value == "cuda" || o.value == "cu" || o.value == "hip")
	}
	return c.dialect == gnu && !slices.Contains([]string{".s", ".asm", ".cu", ".hip"}, filepath.Ext(c.Source)) && !slices.ContainsFunc(c.options, forGPU)
}

// Codegen returns the options that decide what becomes of a preprocessed text.
func (c *Command) Codegen() []string { return wordsOf(c.codegen()) }
