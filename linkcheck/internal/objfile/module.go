package objfile

import (
	"debug/elf"
	"iter"
	"slices"
	"sync"
)

// Module describes a shared library or a program, whether read from disk or predicted by a link.
type Module struct {
	Path   string
	Arch   Arch
	SONAME string
	Needed []string
	// RPath and RunPath are nil when the file has no such entry; an empty entry is the working directory.
	RPath, RunPath []string
	Interpreter    string
	// Program is set for an executable, position-independent or not.
	Program bool
	// Static is set when the file has no dynamic section.
	Static bool
	// NoDefaultLibs is DF_1_NODEFLIB.
	NoDefaultLibs bool
	// RELR is set if it has DT_RELR. A prediction has it only where the linker adds no version need for that.
	RELR bool
	// Versions lists the version nodes that the file defines.
	Versions     []string
	VersionNeeds []VersionNeed
	// Partial is set for a prediction made while some objects are not compiled: it may export and
	// import more than it says, and need less.
	Partial bool
	// Unloadable says why the loader would refuse to map the file, if it would.
	Unloadable string

	dynamic *dynamicFile // nil for a prediction
	exports []Symbol     // of a prediction
	byHash  *chainedHashes
	imports []Symbol
	// encoded holds the symbols of a prediction from an earlier run, which few links need.
	encoded    []byte
	decodeOnce sync.Once

	threadLocalsOnce sync.Once
	threadLocals     []uint32
}

// VersionNeed says that a library must define a version.
type VersionNeed struct {
	Library, Version string
	Weak             bool
}

// SetExports gives a prediction its exports, and takes ownership of the slice.
func (s *Module) SetExports(exports []Symbol) {
	s.exports, s.byHash = exports, hashList(len(exports), func(i int) uint32 { return exports[i].Hash })
}

// SetImports gives a prediction its imports, and takes ownership of the slice.
func (s *Module) SetImports(imports []Symbol) { s.imports = imports }

// WithRunPath returns the module as it is once its run path is rewritten. The kind of entry stays.
func (s *Module) WithRunPath(entries []string) *Module {
	s.decode()
	twin := &Module{
		Path: s.Path, Arch: s.Arch, SONAME: s.SONAME, Needed: s.Needed, Interpreter: s.Interpreter, Program: s.Program, Static: s.Static,
		NoDefaultLibs: s.NoDefaultLibs, RELR: s.RELR, Versions: s.Versions, VersionNeeds: s.VersionNeeds, Partial: s.Partial, Unloadable: s.Unloadable,
		dynamic: s.dynamic, exports: s.exports, byHash: s.byHash, imports: s.imports,
	}
	if s.RPath != nil && s.RunPath == nil {
		twin.RPath = entries
	} else {
		twin.RunPath = entries
	}
	return twin
}

// Imports returns the module's own list, which must not be changed.
func (s *Module) Imports() []Symbol {
	s.decode()
	return s.imports
}

// Predicted reports whether the description comes from a link that was only replayed.
func (s *Module) Predicted() bool { return s.dynamic == nil }

// Definitions appends each exported version of a name to found.
func (s *Module) Definitions(found []Symbol, name string, hash uint32) []Symbol {
	if s.dynamic != nil {
		return s.dynamic.lookUp(found, name, hash)
	}
	s.decode()
	for i := range s.byHash.numbers(hash) {
		if s.exports[i].Name == name {
			found = append(found, s.exports[i])
		}
	}
	return found
}

// Defines reports whether any version of a name is exported.
func (s *Module) Defines(name string) bool { return len(s.Definitions(nil, name, Hash(name))) > 0 }

// Exports yields every exported symbol. It walks the whole table, so verdicts use Definitions.
func (s *Module) Exports() iter.Seq[Symbol] {
	if s.dynamic != nil {
		return s.dynamic.exports
	}
	s.decode()
	return slices.Values(s.exports)
}

// ExportHashes yields the hash of every export with its lowest bit set. A .gnu.hash stores exactly
// that, so no name is read.
func (s *Module) ExportHashes() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		switch d := s.dynamic; {
		case d == nil:
			s.decode()
			for at := len(s.exports); at > 0; at-- {
				if !yield(s.byHash.entries[at].hash) {
					return
				}
			}
		case d.gnu.buckets != nil:
			for at := 0; at < len(d.gnu.chains); at += 4 {
				if !yield(d.u32(d.gnu.chains, at) | 1) {
					return
				}
			}
		default:
			d.exports(func(export Symbol) bool { return yield(export.Hash | 1) })
		}
	}
}

// ThreadLocalHashes returns the hash of each thread-local variable that is exported.
func (s *Module) ThreadLocalHashes() []uint32 {
	s.threadLocalsOnce.Do(func() {
		s.decode()
		for i := range s.exports {
			if s.exports[i].Type.IsThreadLocal() {
				s.threadLocals = append(s.threadLocals, s.exports[i].Hash)
			}
		}
		for d, i := s.dynamic, 1; d != nil && i < d.count(); i++ {
			if d.symbol(i).Type.IsThreadLocal() && d.exported(i) {
				name, _ := d.name(i)
				s.threadLocals = append(s.threadLocals, Hash(name))
			}
		}
	})
	return s.threadLocals
}

// exportCount is an upper bound.
func (s *Module) exportCount() int {
	if s.dynamic != nil {
		return s.dynamic.count()
	}
	s.decode()
	return len(s.exports)
}

// Binds reports whether the loader will look an import up: it does so only for relocations.
func (s *Module) Binds(imported *Symbol) bool {
	if s.dynamic == nil {
		return !imported.Unused
	}
	return s.Arch.Machine == elf.EM_MIPS || s.dynamic.relocated()[int(imported.Section)] ||
		slices.ContainsFunc(packedRelocations, func(tag elf.DynTag) bool { return s.dynamic.tags[tag] != 0 })
}

// packedRelocations are Android's two tables and CREL, which are not read and so may use any import.
var packedRelocations = []elf.DynTag{0x6000000f, 0x60000011, 0x40000026}

// DefinesLocally reports whether an unstripped file on disk holds a definition that it does not export.
func (s *Module) DefinesLocally(name string) bool {
	if s.dynamic == nil {
		return false
	}
	sections, _ := s.dynamic.sections()
	for _, section := range sections {
		if section.Type != elf.SHT_SYMTAB || int(section.Link) >= len(sections) {
			continue
		}
		table := symbolTable{image: s.dynamic.image, entries: section.data, names: sections[section.Link].data}
		for i := range min(int(section.info), table.count()) {
			if local, _ := table.name(i); local == name && table.section(i) != elf.SHN_UNDEF {
				return true
			}
		}
	}
	return false
}

// Truncation returns a *DamagedError if the file ends before its section headers do. The loader
// needs none of them, but a linker does.
func (s *Module) Truncation() error {
	if s.dynamic == nil {
		return nil
	}
	_, _, err := s.dynamic.sectionTable()
	return err
}
