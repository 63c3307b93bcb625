package linker

import (
	"debug/elf"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

func (l *Link) hasBytecode() bool {
	return slices.ContainsFunc(l.objects, func(o *object) bool { return o.bytecode })
}

// doubtOptimisedReferences finds the references from bytecode that are sure to survive. Only symbol
// tables are read, so a reference is sure only if all that its object defines is sure to stay. With
// optimisation it must also not depend on other bytecode, from which a constant could rule it out.
func (l *Link) doubtOptimisedReferences() {
	var waiting []*object
	optimised := l.hasBytecode()
	// Machine code can go too, if only bytecode leads to it.
	collects, repulls := optimised && l.line.gcSections && !l.Partial && l.compiled == nil, optimised && l.does.has(pullsAgainAfterOptimising)
	keep := func(o *object) {
		o.doubtful = false
		for i, s := range o.symbols {
			// A weak reference does not prove a strong one, nor, once optimised, that its library is still needed.
			given := &o.Symbols[i]
			proves := given.Kind == objfile.Undefined && (!given.Weak || !optimised || !s.wanted && o.input != nil)
			s.certain = s.certain || proves && (o.bytecode || !collects || s.liveWithoutBytecode)
		}
	}
	for _, o := range l.code() {
		if o.doubtful = o.bytecode || o.late || repulls && o.pulledFor != nil; o.doubtful {
			waiting = append(waiting, o)
		} else {
			keep(o)
		}
	}
	for progress := true; progress; {
		progress = false
		rest := waiting[:0]
		for _, o := range waiting {
			if l.survivesWhole(o) {
				keep(o)
				progress = true
			} else {
				rest = append(rest, o)
			}
		}
		waiting = rest
	}
}

func (l *Link) survivesWhole(o *object) bool {
	if !o.bytecode {
		return o.pulledFor.certain || o.pulledFor.forced || o.pulledFor.library != nil
	}
	unoptimised := l.setting.Unoptimised != nil && l.setting.Unoptimised(o.Object)
	if unoptimised && l.keepsUnusedCode(o) {
		return true
	}
	defines := false
	for i, s := range o.symbols {
		switch given := &o.Symbols[i]; {
		case given.Kind == objfile.Undefined:
			if !unoptimised && s.owner != nil && s.owner.bytecode {
				return false
			}
		case given.Weak && given.Unique: // an inline function, there only because something here uses it
		case o.labelsDebugInfo(given):
		case s.owner != o || !s.certain && !s.forced && !l.isExported(s):
			return false
		default:
			defines = true
		}
	}
	return defines
}

// keepsUnusedCode takes an unoptimised object. GCC then emits even what nothing uses, and Clang does not.
// The exceptions are a definition that loses, and an unused COMDAT one such as a vtable or a template instance.
func (l *Link) keepsUnusedCode(o *object) bool {
	if o.IR.IsLLVM() || l.line.gcSections {
		return false
	}
	for i, s := range o.symbols {
		if given := &o.Symbols[i]; given.Kind != objfile.Undefined && !o.labelsDebugInfo(given) && (s.owner != o || (given.Weak || given.Unique) && !s.certain) {
			return false
		}
	}
	return true
}

// labelsDebugInfo is true of the symbol by which a fat object's bytecode finds its debugging information.
func (o *object) labelsDebugInfo(given *objfile.Symbol) bool {
	return given.Section != 0 && o.Sections[given.Section].Flags&elf.SHF_ALLOC == 0
}

// internalise hides what only bytecode uses so far. GNU ld opens the libraries behind DT_NEEDED only after optimising,
// and so does not export what they need.
func (l *Link) internalise() {
	if !l.line.IsProgram() || !l.hasBytecode() {
		return
	}
	used := l.usedByMachineCode()
	for s := range l.symbols.all() {
		s.internalised = s.owner != nil && s.owner.bytecode && !used[s] && !s.forced && !l.isExported(s)
	}
}

// keepFromOptimiser takes a library that --as-needed dropped and another needs. That one GNU ld has in time.
func (l *Link) keepFromOptimiser(in *Input) {
	if !l.hasBytecode() {
		return
	}
	for s := range l.offeredBy(in, func(s *symbol) bool { return s.internalised }) {
		s.internalised = false
	}
	for _, imported := range in.Module().Imports() {
		l.importedSymbol(&imported).internalised = false
	}
}

func (l *Link) usedByMachineCode() map[*symbol]bool {
	used := map[*symbol]bool{}
	for _, o := range l.objects {
		for _, s := range o.symbols {
			used[s] = used[s] || !o.bytecode
		}
	}
	return used
}
