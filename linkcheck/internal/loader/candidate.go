package loader

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io/fs"
	"sync"
	"syscall"

	"linkgraph/linkcheck/internal/objfile"
)

// candidate is what the loader finds at one path. All outcomes are empty if nothing is there.
type candidate struct {
	path   string
	shared *objfile.Module
	// skipped lets the search go on, fatal ends it, and err means that the outcome is unknown.
	skipped, fatal string
	err            error
	// foreign is set for a file of another class or CPU.
	foreign bool

	library *library
	// ownPath is the file's RUNPATH, or else its RPATH. It is kept by path because $ORIGIN varies.
	ownPath func() *searchPath
	origin  func() string
}

func (c *candidate) endsSearch() bool { return c.shared != nil || c.fatal != "" || c.err != nil }

func (c *candidate) refuse(why string) { c.shared, c.fatal = nil, c.path+" "+why }

var absent = &candidate{}

func (s *system) open(path string) *candidate {
	if path == "" {
		return absent
	}
	return s.candidates.Get(path, func() *candidate {
		file, err := s.fs.Open(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
			return absent
		}
		c := &candidate{path: path}
		if s.options.Outside != nil && s.options.Outside(path) {
			c.skipped = SkippedOutside
			return c
		}
		s.examine(c, file, err)
		if s.libc.vet(c); c.shared != nil {
			c.library = s.identify(c)
			s.setOrigin(c, func() string { return dirOf(path) })
		}
		return c
	})
}

func (s *system) examine(c *candidate, file objfile.File, err error) {
	damaged, isDamaged := errors.AsType[*objfile.DamagedError](err)
	format, isFormat := errors.AsType[*objfile.FormatError](err)
	var arch objfile.Arch
	c.shared = asShared(c.path, file)
	if c.shared != nil {
		arch = c.shared.Arch
	} else if err == nil || isDamaged {
		arch = s.headerArch(c.path)
	}
	switch {
	case !s.arch.Accepts(arch):
		c.shared, c.foreign, c.skipped = nil, true, "is for "+arch.String()+", not "+s.arch.String()
	case isDamaged:
		c.refuse("is damaged: " + damaged.Cause)
	case isFormat:
		c.refuse(format.Cause)
	case errors.Is(err, fs.ErrPermission):
		c.skipped = "is not readable"
	case errors.Is(err, syscall.ELOOP):
		c.skipped = "is a loop of symbolic links"
	case err != nil:
		c.err = err
	case c.shared == nil && arch == objfile.Arch{}:
		c.refuse("is not an ELF file")
	case c.shared == nil:
		c.refuse("is not a shared library")
	case c.shared.Unloadable != "":
		c.refuse("cannot be mapped: " + c.shared.Unloadable)
	case c.shared.Static:
		c.refuse("has no dynamic section")
	}
}

// headerArch reads no more than the loader does before it passes over a foreign file.
func (l *Loader) headerArch(path string) objfile.Arch {
	const headerSize, machineAt = 64, 18
	data, _ := l.fs.ReadFile(path)
	if len(data) < headerSize || !objfile.IsELF(data) {
		return objfile.Arch{}
	}
	arch := objfile.Arch{Class: elf.Class(data[elf.EI_CLASS]), Data: elf.Data(data[elf.EI_DATA])}
	arch.Machine = elf.Machine(byteOrder(arch).Uint16(data[machineAt:]))
	return arch
}

func byteOrder(arch objfile.Arch) binary.ByteOrder {
	if arch.Data == elf.ELFDATA2MSB {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// markedAsProgram is narrower than Module.Program, which also covers a runnable library with no SONAME.
func (l *Loader) markedAsProgram(c *candidate) bool {
	if !c.shared.Program || c.shared.Predicted() {
		return c.shared.Program
	}
	data, _ := l.fs.ReadFile(c.path)
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return false
	}
	flags, _ := file.DynValue(elf.DT_FLAGS_1)
	return file.Type == elf.ET_EXEC || len(flags) > 0 && elf.DynFlag1(flags[0])&elf.DF_1_PIE != 0
}

// identify stands in for the inode number, by which the loader knows a file under a second name.
func (s *system) identify(c *candidate) *library {
	return s.byShared.Get(c.shared, func() *library {
		return s.byRealPath.Get(s.realPath(c.path), func() *library { return &library{shared: c.shared} })
	})
}

func (s *system) setOrigin(c *candidate, origin func() string) {
	c.origin = sync.OnceValue(origin)
	c.ownPath = sync.OnceValue(func() *searchPath { return s.searchPath(s.libc.runPath(runPathEntries(c.shared), c.origin)) })
}

func runPathEntries(module *objfile.Module) []string {
	if module.RunPath == nil {
		return module.RPath
	}
	return module.RunPath
}
