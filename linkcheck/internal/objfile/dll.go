package objfile

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"sync"

	peimage "linkgraph/linkcheck/internal/coff/image"
)

// A link takes a DLL through its import library: an archive with a member for each export. That defines the pointer
// __imp_name, and for a function also name, which jumps through it. GNU's tools write such members as objects, of
// which one more holds the DLL's name. LLVM's and Microsoft's write a short form: a header and the two names.

const dllNameSection = ".idata$7"

func readShortImport(m *image) (*Object, error) {
	const kindAt, kindMask, data = 18, 3, 1
	symbol, ok := cString(m.data, coffHeaderSize)
	dll, named := cString(m.data, uint32(coffHeaderSize+len(symbol)+1))
	if !ok || !named {
		return nil, m.damaged("it is an import whose names are cut short")
	}
	return newImport(m.path, m.Arch, dll, m.SourceName(symbol), m.u16(m.data, kindAt)&kindMask != data), nil
}

func newImport(path string, arch Arch, dll, name string, isFunction bool) *Object {
	o := &Object{Path: path, Arch: arch, DLL: dll, table: symbolTable{image: &image{}}}
	o.Symbols = []Symbol{{Name: ImportPrefix + name, Hash: Hash(ImportPrefix + name), Kind: Defined, Type: Type(elf.STT_OBJECT)}}
	if isFunction {
		o.Symbols = append(o.Symbols, Symbol{Name: name, Hash: Hash(name), Kind: Defined, Type: Type(elf.STT_FUNC)})
	}
	return o
}

// IsImport reports whether the object is a member of an import library.
func (o *Object) IsImport() bool {
	return o.DLL != "" || o.Arch.Windows && slices.ContainsFunc(o.Sections, func(s Section) bool { return s.Name == dllNameSection || s.Name == ".idata$2" })
}

// ImportLibrary predicts the one for a DLL, which has its name in SONAME.
func ImportLibrary(path string, dll *Module) *Archive {
	a := &Archive{Path: path, Partial: dll.Partial}
	for export := range dll.Exports() {
		a.members = append(a.members, sync.OnceValues(func() (*Object, error) {
			return newImport(path+"("+dll.SONAME+")", dll.Arch, dll.SONAME, export.Name, export.Type.IsCode()), nil
		}))
	}
	a.index = sync.OnceValue(a.indexFromMembers)
	return a
}

// AsImage reads a Windows program or DLL. Needed holds the DLLs that must be there when it starts. Parse leaves such
// a file as Other, since only a link for Windows can take it.
func (o *Other) AsImage() (*Module, error) {
	file, err := peimage.Read(o.Path, bytesOf(o.Text))
	if err != nil {
		return nil, err
	}
	m := &Module{Path: o.Path, Arch: windowsArchs[file.Machine], SONAME: file.Name, Program: !file.DLL}
	if m.SONAME == "" {
		m.SONAME = filepath.Base(o.Path)
	}
	for _, imported := range file.Imports {
		if !imported.Delayed && !slices.Contains(m.Needed, imported.DLL) {
			m.Needed = append(m.Needed, imported.DLL)
		}
	}
	var exports []Symbol
	for _, export := range file.Exports {
		if export.Name != "" {
			exports = append(exports, Exported(export.Name, export.Data))
		}
	}
	m.SetExports(exports)
	return m, nil
}

// Exported describes one of a DLL's exports.
func Exported(name string, isData bool) Symbol {
	s := Symbol{Name: name, Hash: Hash(name), Kind: Defined, Type: Type(elf.STT_FUNC)}
	if isData {
		s.Type = Type(elf.STT_OBJECT)
	}
	return s
}

// Resources stands for the object that windres makes of a resource script.
func Resources(path string) *Object { return &Object{Path: path, table: symbolTable{image: &image{}}} }
