// Package loadtest makes a file system of programs and libraries by hand, so that what is built on the
// loader model can be tested with no compiler.
package loadtest

import (
	"debug/elf"
	"io/fs"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// Interpreter is the loader that every FS has.
const Interpreter = "/lib64/ld-linux-x86-64.so.2"

// File describes a library, or a program if it lies in a folder named bin. Lists are separated by spaces.
type File struct {
	Path, Needs, RunPath string
	// Defines and Uses hold NAME or NAME@VERSION. A version is asked of the first library in Needs.
	Defines, Uses string
	// Interpreter replaces the usual one.
	Interpreter string
	// Text makes a file that is not ELF.
	Text string
}

// FS is a loader.FS with no symbolic links.
type FS map[string]objfile.File

// New lays the files out beside the loader.
func New(files ...File) FS {
	made := FS{Interpreter: File{Path: Interpreter}.module()}
	for _, file := range files {
		if file.Text != "" {
			made[file.Path] = &objfile.Other{Path: file.Path, Text: file.Text}
		} else {
			made[file.Path] = file.module()
		}
	}
	return made
}

func (f File) module() *objfile.Module {
	m := &objfile.Module{
		Path: f.Path, SONAME: path.Base(f.Path), Needed: strings.Fields(f.Needs),
		Arch: objfile.Arch{Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_X86_64},
	}
	if path.Base(path.Dir(f.Path)) == "bin" {
		m.Program, m.SONAME, m.Interpreter = true, "", Interpreter
	}
	if f.Interpreter != "" {
		m.Interpreter = f.Interpreter
	}
	if f.RunPath != "" {
		m.RunPath = strings.Fields(f.RunPath)
	}
	m.SetImports(symbols(f.Uses, objfile.Undefined))
	for _, imported := range m.Imports() {
		if imported.Version != "" {
			m.VersionNeeds = append(m.VersionNeeds, objfile.VersionNeed{Library: m.Needed[0], Version: imported.Version})
		}
	}
	exports := symbols(f.Defines, objfile.Defined)
	for _, export := range exports {
		if export.Version != "" {
			m.Versions = append(m.Versions, export.Version)
		}
	}
	m.SetExports(exports)
	return m
}

func symbols(list string, kind objfile.Kind) (all []objfile.Symbol) {
	for word := range strings.FieldsSeq(list) {
		name, version, _ := strings.Cut(word, "@")
		all = append(all, objfile.Symbol{Name: name, Version: version, Hash: objfile.Hash(name), Kind: kind})
	}
	return all
}

// Open returns the same pointer for the same file.
func (f FS) Open(name string) (objfile.File, error) {
	if file := f[path.Clean(name)]; file != nil {
		return file, nil
	}
	return nil, fs.ErrNotExist
}

// RealPath only cleans a path.
func (f FS) RealPath(name string) (string, error) { return path.Clean(name), nil }

// ReadFile reads the files that have a Text.
func (f FS) ReadFile(name string) ([]byte, error) {
	if other, ok := f[path.Clean(name)].(*objfile.Other); ok {
		return []byte(other.Text), nil
	}
	return nil, fs.ErrNotExist
}

// List names the files and folders in a folder.
func (f FS) List(dir string) (names []string) {
	for file := range f {
		if rest, ok := strings.CutPrefix(file, strings.TrimSuffix(path.Clean(dir), "/")+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
