package linker

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// object is an object file that is part of the link.
type object struct {
	*objfile.Object
	input   *Input
	symbols []*symbol // parallel to Object.Symbols
	// discarded is set for each COMDAT group of which an earlier copy was kept.
	discarded []bool
	// live is nil without --gc-sections.
	live []bool
	// bytecode is set when the linker hands the object to the compiler for optimisation.
	bytecode bool
	// doubtful is set when optimisation may remove some or all of it.
	doubtful bool
	// surviving says which symbols the optimised code uses. It is nil if that is not known.
	surviving []bool
	late      bool // taken after optimisation
	excluded  bool // by --exclude-libs
	// pulledFor is the symbol for which an archive member was taken.
	pulledFor *symbol
}

func (o *object) place() Place {
	if o == nil {
		return Place{}
	}
	return Place{Input: o.input, Object: o.Object}
}

func (o *object) isDiscarded(section uint32) bool {
	return section != 0 && o.Sections[section].Group != 0 && o.discarded[o.Sections[section].Group-1]
}

func (o *object) isLive(section uint32) bool {
	return section == 0 || !o.isDiscarded(section) && (o.live == nil || o.live[section])
}

// readsBytecode reports whether this link will optimise the object, and whether it can read it at all.
func (l *Link) readsBytecode(file *objfile.Object) (optimised, readable bool) {
	plugin := func(name string) bool {
		return slices.ContainsFunc(l.line.plugins, func(path string) bool { return strings.Contains(path, name) })
	}
	switch file.IR {
	case objfile.GCCSlim, objfile.GCCFat:
		optimised = l.does.has(readsGCCBytecode) && !l.optimised && plugin("liblto_plugin")
		return optimised, optimised || file.IR == objfile.GCCFat && (!l.optimised || l.does.has(rescansFatMembers) || !plugin("liblto_plugin"))
	case objfile.Bitcode:
		optimised = l.does.has(readsBitcodeItself) || !l.optimised && plugin("LLVMgold")
		return optimised, optimised
	case objfile.LLVMFat:
		return l.does.has(readsBitcodeItself) && l.line.fatBitcode || !l.does.has(readsBitcodeItself) && !l.optimised && plugin("LLVMgold"), true
	}
	return false, true
}

func (l *Link) addObject(in *Input, file *objfile.Object, pulledFor *symbol) {
	if l.arch.Windows && file.IR != objfile.NoIR {
		l.Partial = true // bytecode shows neither its exports nor how it will import
		l.unmodelled("link-time optimisation for Windows")
		return
	}
	bytecode, readable := l.readsBytecode(file)
	if !readable && !l.optimised && file.IR == objfile.Bitcode {
		l.badInput(file.Path, "is LLVM bitcode, which "+l.setting.Linker.Kind.Title()+" reads only when Clang links with -flto")
	}
	if !readable || !l.fits(file.Path, file.Arch) {
		return
	}
	l.checkFormat(in, file, bytecode)
	o := &object{
		Object: file, input: in, bytecode: bytecode, pulledFor: pulledFor, late: l.optimised,
		excluded: l.excludes(in) && (!bytecode || l.does.has(excludesBytecode)),
		symbols:  make([]*symbol, len(file.Symbols)), discarded: make([]bool, len(file.Groups)),
	}
	l.objects = append(l.objects, o)
	for i, group := range file.Groups {
		s := l.symbols.intern(group.Signature, "", group.Hash)
		o.discarded[i], s.signsGroup = s.signsGroup, true
	}
	// Definitions come first: a reference may pull a member that refers back to this object.
	for i := range file.Symbols {
		if given := &file.Symbols[i]; given.Weak && l.arch.Windows {
			o.symbols[i] = l.addWeakExternal(o, given)
		} else if given.Kind != objfile.Undefined {
			o.symbols[i] = l.define(o, given)
		}
	}
	for i := range file.Symbols {
		if given := &file.Symbols[i]; given.Kind == objfile.Undefined && o.symbols[i] == nil {
			o.symbols[i] = l.refer(o, given)
		} else if given.Kind == objfile.Common && l.pullsOnReference() {
			l.pullIfWanted(o.symbols[i])
		}
	}
}

// checkFormat looks for what the model, or else the linker, cannot read in an object.
func (l *Link) checkFormat(in *Input, file *objfile.Object, bytecode bool) {
	name, linker := filepath.Base(file.Path), l.setting.Linker.Kind.Title()
	switch {
	case file.Unread != "":
		l.unmodelled("the section " + file.Unread + " of " + name)
	case file.NamesLibraries && l.does.has(addsDependentLibraries):
		l.unmodelled("the libraries that " + name + " asks for by itself")
	case bytecode && !file.IR.IsLLVM() && l.does.has(losesRepeatedBytecode) && l.repeats(in) && slices.ContainsFunc(l.line.plugins, oldPlugin().MatchString):
		l.unmodelled("what mold keeps of " + filepath.Base(in.Path) + ", which holds the bytecode of GCC before 13 and is on the line twice")
	case !file.Compact || bytecode || l.does.has(readsCREL):
	case l.does.has(rejectsCREL):
		l.badInput(file.Path, "has CREL relocations, which "+linker+" cannot read")
	default:
		l.unmodelled("the output for " + name + ", whose CREL relocations this " + linker + " ignores")
	}
}

// With such a plugin mold starts again, told by name which members to leave out. That takes both copies.
var oldPlugin = memo.Regexp(`/(\d|1[0-2])(\.[\d.]+)?/liblto_plugin`)

func (l *Link) repeats(in *Input) bool {
	_, isArchive := in.File.(*objfile.Archive)
	return isArchive && slices.ContainsFunc(l.Inputs, func(other *Input) bool { return other != in && other.Path == in.Path })
}

const strong = 3

func strength(definition *objfile.Symbol) int {
	switch {
	case definition == nil:
		return 0
	case definition.Weak:
		return 1
	case definition.Kind == objfile.Common:
		return 2
	}
	return strong
}

func (l *Link) overrides(given, current *objfile.Symbol) bool {
	if l.does.has(ranksProviders) {
		return rankOf(given, false) < rankOf(current, false)
	}
	return strength(given) > strength(current)
}

func (l *Link) define(o *object, given *objfile.Symbol) *symbol {
	// name@@V answers to both name@V and name.
	versions := []string{given.Version}
	if given.Version != "" && !given.NonDefault {
		versions = append(versions, "")
	}
	var s *symbol
	for _, version := range versions {
		s = l.symbols.intern(given.Name, version, given.Hash)
		if l.line.multipleDefinitions && l.does.has(ignoresPermittedDuplicates) && strength(given) == strong && strength(s.definition) == strong {
			continue
		}
		if s.definition == nil && s.referrer != nil && strength(given) == strong && !o.isDiscarded(given.Section) {
			l.checkAbsoluteRival(o, s)
		}
		s.visibility = max(s.visibility, given.Visibility)
		if !o.isDiscarded(given.Section) && l.overrides(given, s.definition) {
			if s.definition, s.owner = given, o; given.Kind == objfile.Common {
				l.open = append(l.open, s) // it may have been struck off for a weak definition
			}
		}
		if l.does.has(excludesLosingDefinitions) {
			s.excluded = s.excluded || o.excluded && (!o.isDiscarded(given.Section) || !l.does.has(ignoresDiscardedCopies))
		} else if s.owner == o {
			s.excluded = o.excluded && !s.synthetic
		}
		s.settled = s.rivalled
		l.noteRoot(s)
	}
	return s
}

// checkAbsoluteRival takes a symbol that an object is about to define.
func (l *Link) checkAbsoluteRival(o *object, s *symbol) {
	if !l.does.has(absoluteLibrarySymbolsClash) || l.line.multipleDefinitions || len(l.libraries) == 0 {
		return
	}
	if library := l.provider(s); library != nil && l.definitionIn(library, s).Absolute && !l.definitionIn(library, s).Weak {
		l.report(Problem{Kind: Duplicate, Symbol: s.name, User: o.place(), Other: Place{Input: library}})
	}
}

func (l *Link) referredSymbol(given *objfile.Symbol) *symbol {
	if target, ok := l.wrapped[given.Name]; ok && given.Kind == objfile.Undefined {
		return l.symbols.named(target)
	}
	return l.symbols.intern(given.Name, given.Version, given.Hash)
}

func (l *Link) refer(o *object, given *objfile.Symbol) *symbol {
	s := l.referredSymbol(given)
	if s.name != given.Name && l.does.has(wrapsAfterResolving) {
		l.addReference(o, given, l.symbols.named(given.Name)).wrapped = true
	}
	return l.addReference(o, given, s)
}

func (l *Link) addReference(o *object, given *objfile.Symbol, s *symbol) *symbol {
	if given.Visibility != objfile.Default && l.does.has(libraryErasesMemberOffer) && !s.defined() && l.provider(s) != nil {
		s.lazy = nil
	}
	s.visibility = max(s.visibility, given.Visibility)
	l.mergeObjectReference(s, given)
	s.settled = s.rivalled
	if s.referrer == nil || !s.wanted && !given.Weak {
		s.referrer, s.referenceType = o, given.Type
	}
	if !given.Weak {
		if s.wanted = true; l.pullsOnReference() {
			l.pullIfWanted(s)
		}
	}
	return s
}

func (l *Link) checkDuplicates() {
	if l.line.multipleDefinitions {
		return
	}
	for _, o := range l.objects {
		for i := range o.Symbols {
			given, s := &o.Symbols[i], o.symbols[i]
			if given.Kind != objfile.Defined || given.Weak || s.owner == o || s.owner == nil || o.isDiscarded(given.Section) ||
				given.Unique || s.definition.Unique || given.Absolute && s.definition.Absolute ||
				l.does.has(ignoresDeadDuplicates) && !o.isLive(given.Section) {
				continue
			}
			p := Problem{Kind: Duplicate, Symbol: s.name, User: o.place(), Other: s.owner.place()}
			overlooks := l.does.has(overlooksBytecodeDuplicates) || l.does.has(hiddenReplacesBytecode) && s.visibility != objfile.Default && l.libraryMentions(s)
			if overlooks && (o.bytecode || s.owner.bytecode) || !o.bytecode && o.doubtful || !s.owner.bytecode && s.owner.doubtful {
				p.Doubt = "link-time optimisation may keep only one of them"
			}
			if l.Partial && (o.pulledFor != nil || s.owner.pulledFor != nil) {
				continue // what is not compiled yet decides which members are taken
			}
			l.report(p)
		}
	}
}
