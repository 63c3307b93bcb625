package linker

import (
	"slices"

	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/objfile"
)

// optimised is the machine code that the compiler made of a link's bytecode. It decides only which references
// survive. The bytecode objects keep their definitions, so that a problem still names a source's own object.
type optimised struct {
	objects     []*object
	definitions map[*symbol]liveSection
	// named holds the symbols that it has not removed every trace of.
	named map[*symbol]bool
}

// optimise comes after every member has been taken.
func (l *Link) optimise() {
	// Each linker tells the compiler of --wrap and --defsym in its own way.
	if l.setting.Optimise == nil || l.Partial || len(l.line.wrapped) > 0 || !l.hasBytecode() {
		return
	}
	job := l.optimiserJob()
	if job == nil {
		return
	}
	made := l.setting.Optimise(job)
	if len(made) == 0 || slices.ContainsFunc(made, func(file *objfile.Object) bool { return file.IR != objfile.NoIR || file.Unread != "" }) {
		return
	}
	l.compiled = &optimised{definitions: map[*symbol]liveSection{}, named: map[*symbol]bool{}}
	for _, file := range made {
		o := &object{Object: file, symbols: make([]*symbol, len(file.Symbols)), discarded: make([]bool, len(file.Groups))}
		for i := range file.Symbols {
			given := &file.Symbols[i]
			s := l.symbols.intern(given.Name, given.Version, given.Hash)
			if o.symbols[i] = s; given.Kind != objfile.Undefined && (s.owner == nil || s.owner.bytecode) {
				l.compiled.definitions[s] = liveSection{o, given.Section}
			}
			l.compiled.named[s] = true
		}
		l.compiled.objects = append(l.compiled.objects, o)
	}
	l.ReadCode = true
}

// optimiserJob returns nil if the bytecode cannot be given to one compiler.
func (l *Link) optimiserJob() *lto.Job {
	used := l.usedByMachineCode()
	job := &lto.Job{Shared: !l.line.IsProgram(), PIE: l.line.kind == pieProgram}
	for _, o := range l.objects {
		if !o.bytecode {
			continue
		}
		data, symbols, err := o.Bytecode()
		if err != nil || len(job.Files) > 0 && job.LLVM != o.IR.IsLLVM() {
			return nil
		}
		file := lto.File{Data: data}
		for _, given := range symbols {
			s := l.symbols.intern(given.Name, given.Version, given.Hash)
			if given.Version != "" || s.synthetic {
				return nil
			}
			file.Symbols = append(file.Symbols, lto.Symbol{
				BytecodeSymbol: given, Holder: l.holder(s, o), Used: used[s] || s.forced, Exported: s.owner != nil && l.isExported(s),
			})
		}
		job.Files, job.LLVM = append(job.Files, file), o.IR.IsLLVM()
	}
	return job
}

func (l *Link) holder(s *symbol, of *object) lto.Holder {
	switch {
	case s.owner == of:
		return lto.ThisFile
	case s.owner != nil && s.owner.bytecode:
		return lto.OtherBytecode
	case s.owner != nil:
		return lto.MachineCode
	case l.provider(s) != nil:
		return lto.SharedLibrary
	}
	return lto.Nobody
}

// code returns the objects whose relocations decide what is live.
func (l *Link) code() []*object {
	if l.compiled == nil {
		return l.objects
	}
	return append(slices.DeleteFunc(slices.Clone(l.objects), func(o *object) bool { return o.bytecode }), l.compiled.objects...)
}

// noteSurvivors tells each bytecode object which of its references the optimised code still uses.
func (l *Link) noteSurvivors() {
	if l.compiled == nil {
		return
	}
	used := map[*symbol]bool{}
	for _, o := range l.code() {
		for i, isUsed := range o.usedSymbols() {
			s := o.symbols[i]
			used[s], l.compiled.named[s] = used[s] || isUsed && o.input == nil, true
		}
	}
	for _, o := range l.objects {
		if o.bytecode {
			o.surviving = make([]bool, len(o.symbols))
			for i, s := range o.symbols {
				o.surviving[i] = used[s]
			}
		}
	}
}

func (l *Link) optimisedAway(s *symbol) bool {
	return l.compiled != nil && !l.compiled.named[s] && !s.forced
}
