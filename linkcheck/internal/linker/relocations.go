package linker

import (
	"debug/elf"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// checkRelocations finds code that cannot go into a position-independent output.
func (l *Link) checkRelocations() {
	if l.line.kind != sharedObject && l.line.kind != pieProgram {
		return
	}
	for _, o := range l.objects {
		// With objects missing, it is not known which members and sections stay, or what is hidden.
		if o.bytecode || l.Partial {
			continue
		}
		seen := map[string]bool{}
		for _, fixed := range o.FixedAddresses() {
			var s *symbol
			if fixed.Global >= 0 {
				s = o.symbols[fixed.Global]
			}
			if o.isLive(uint32(fixed.In)) && !seen[fixed.Symbol] && l.rejects(fixed.Addressing, s) {
				seen[fixed.Symbol] = true
				l.report(Problem{Kind: NotPIC, Symbol: fixed.Symbol, User: o.place(), Detail: fixed.TypeName})
			}
		}
	}
}

// rejects takes nil for a local symbol.
func (l *Link) rejects(addressing objfile.Addressing, s *symbol) bool {
	shared := l.line.kind == sharedObject
	if s != nil && (s.synthetic || s.definition != nil && s.definition.Absolute || s.reported) {
		return false
	}
	if s != nil && !shared && !s.defined() && !s.wanted && l.provider(s) == nil { // its address is simply 0
		return l.rejectsNull(addressing, s)
	}
	switch addressing {
	case objfile.Absolute:
		return true
	case objfile.LocalExec:
		return shared && (l.arch.Machine == elf.EM_X86_64 || l.does.has(rejectsLocalExecOnARM))
	case objfile.Text:
		return l.line.textRelocations.or(l.does.has(rejectsTextRelocations)) && (shared || s == nil || !l.does.has(overlooksGlobalTextPointers))
	}
	if l.arch.Machine == elf.EM_AARCH64 && l.does.has(overlooksRelativeOnARM) {
		return false
	}
	if shared && s.visibility != objfile.Default && !s.defined() { // where it is let through, its address is 0, which no offset reaches
		return s.wanted && l.does.has(allowsHiddenUndefined) && !l.linkerDefines(s) && l.arch.Machine == elf.EM_X86_64
	}
	return shared && l.isPreemptible(s) && (!l.does.has(routesDirectCallsThroughPLT) || !l.isCode(s))
}

func (l *Link) rejectsNull(addressing objfile.Addressing, s *symbol) bool {
	if addressing == objfile.Relative {
		return l.does.has(rejectsRelativeNull) && l.arch.Machine == elf.EM_X86_64 && s.visibility == objfile.Default &&
			l.line.interpreter != "" && !l.line.resolvesWeakNow && !l.linkerDefines(s)
	}
	return addressing == objfile.Absolute && l.does.has(rejectsAbsoluteNull)
}

// isCopied reports whether a program needs a library's variable at a fixed place, and so has its own copy.
func (l *Link) isCopied(s *symbol) bool {
	return l.line.IsProgram() && slices.ContainsFunc(l.objects, func(o *object) bool {
		return !o.bytecode && slices.Contains(o.symbols, s) && slices.ContainsFunc(o.FixedAddresses(), func(fixed objfile.FixedAddress) bool {
			return fixed.Global >= 0 && o.symbols[fixed.Global] == s && o.isLive(uint32(fixed.In))
		})
	})
}

func (l *Link) copiesHidden(s *symbol) bool {
	return l.does.has(copiesHiddenVariables) && s.visibility != objfile.Default && l.definingLibrary(s) != nil && !l.isCode(s) && l.isCopied(s)
}

func (l *Link) isCode(s *symbol) bool {
	if s.definition != nil {
		return s.definition.Type.IsCode()
	}
	_, definition := l.findInScope(s)
	return definition.Type.IsCode()
}

// isPreemptible reports whether the loader may bind a library's own use of the symbol elsewhere.
func (l *Link) isPreemptible(s *symbol) bool {
	switch {
	case s.visibility != objfile.Default:
		return false
	case s.definition == nil:
		return !l.linkerDefines(s)
	case l.hiddenBy(s) != Exported:
		return false
	case l.line.symbolic || len(l.line.dynamicLists) > 0 || l.line.symbolicFunctions && s.definition.Type.IsCode():
		return l.exports.Match(s.name) != nil
	}
	return true
}

// checkProtected finds what a program would have to copy out of a library, against that library's will.
func (l *Link) checkProtected() {
	if !l.line.IsProgram() || l.Partial || l.arch.Machine != elf.EM_X86_64 || !l.does.has(refusesToCopyProtected) {
		return
	}
	for _, o := range l.objects {
		if o.bytecode {
			continue
		}
		for _, fixed := range o.FixedAddresses() {
			if fixed.Global < 0 || fixed.Addressing != objfile.Absolute && fixed.Addressing != objfile.Relative {
				continue
			}
			s := o.symbols[fixed.Global]
			if s.defined() || l.provider(s) == nil || !o.isLive(uint32(fixed.In)) {
				continue
			}
			definition := l.definitionIn(l.provider(s), s)
			takesAddress := fixed.Addressing == objfile.Absolute && l.does.has(refusesProtectedAddress)
			if definition.Visibility == objfile.Protected && !definition.Untyped && (takesAddress || !definition.Type.IsCode()) {
				l.report(Problem{Kind: CopiesProtected, Symbol: s.name, User: o.place(), Other: Place{Input: l.provider(s)}, Detail: fixed.TypeName})
			}
		}
	}
}
