package linker

import (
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
	collects, repulls := optimised && l.line.gcSections && !l.Partial, optimised && l.does.has(pullsAgainAfterOptimising)
	keep := func(o *object) {
		o.doubtful = false
		for i, s := range o.symbols {
			s.certain = s.certain || o.Symbols[i].Kind == objfile.Undefined && (o.bytecode || !collects || s.liveWithoutBytecode)
		}
	}
	for _, o := range l.objects {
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
	if o.IR == objfile.Bitcode || l.line.gcSections {
		return false
	}
	for i, s := range o.symbols {
		if given := &o.Symbols[i]; given.Kind != objfile.Undefined && (s.owner != o || (given.Weak || given.Unique) && !s.certain) {
			return false
		}
	}
	return true
}
