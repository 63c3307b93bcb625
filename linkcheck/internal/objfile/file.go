package objfile

import (
	"bytes"
	"debug/elf"
	"strings"
)

// File is an *Object, *Module, *Archive, *Other or Pending.
type File interface{ isFile() }

// Other is a file in none of the binary formats. A linker tries to read it as a script.
type Other struct {
	Path string
	// Format names a foreign format such as Mach-O, if the file is in one.
	Format string
	Text   string
}

// Pending stands for a file that the build has yet to make, and whose contents are unknown.
type Pending struct{}

func (*Object) isFile()  {}
func (*Module) isFile()  {}
func (*Archive) isFile() {}
func (*Other) isFile()   {}
func (Pending) isFile()  {}

// ArchOf returns the zero Arch for a file that is not a binary.
func ArchOf(file File) Arch {
	switch file := file.(type) {
	case *Object:
		return file.Arch
	case *Module:
		return file.Arch
	case *Archive:
		return file.Arch()
	}
	return Arch{}
}

// FormatError says that a file is not of the kind that was asked for.
type FormatError struct{ Path, Cause string }

func (e *FormatError) Error() string { return e.Path + " " + e.Cause }

var foreignMagic = map[string]string{
	"\xcf\xfa\xed\xfe": "Mach-O", "\xce\xfa\xed\xfe": "Mach-O", "\xca\xfe\xba\xbe": "Mach-O", "\xde\xc0\x17\x0b": "Mach-O",
	"MZ": "PE", "\x64\x86": "PE", "\x4c\x01": "PE", "\x64\xaa": "PE", "\x00asm": "WebAssembly",
}

// Parse tells a file's format by its content. external opens the members of a thin archive.
func Parse(path string, data []byte, external func(path string) (*Object, error)) (File, error) {
	switch {
	case IsELF(data):
		m, err := newImage(path, data)
		if err != nil {
			return nil, err
		}
		switch m.fileType() {
		case elf.ET_REL:
			return nonNil(readObject(m))
		case elf.ET_DYN, elf.ET_EXEC:
			return nonNil(readModule(m))
		}
		return &Other{Path: path, Format: "ELF " + m.fileType().String()}, nil
	case bytes.HasPrefix(data, []byte(archiveMagic)), bytes.HasPrefix(data, []byte(thinMagic)):
		return nonNil(readArchive(path, data, external))
	case bytes.HasPrefix(data, []byte(bitcodeMagic)):
		return nonNil(readBitcode(path, data))
	case coffArch(data).Windows:
		return nonNil(readCOFF(path, data))
	}
	other := &Other{Path: path, Text: text(data)}
	for magic, format := range foreignMagic {
		if strings.HasPrefix(other.Text, magic) {
			other.Format = format
		}
	}
	return other, nil
}

func nonNil[T File](file T, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ParseObject insists that the bytes are a relocatable object.
func ParseObject(path string, data []byte) (*Object, error) {
	if bytes.HasPrefix(data, []byte(archiveMagic)) || bytes.HasPrefix(data, []byte(thinMagic)) {
		return nil, &FormatError{Path: path, Cause: "is an archive inside an archive"}
	}
	file, err := Parse(path, data, nil)
	return AsObject(path, file, err)
}

// AsObject insists that an opened file is a relocatable object.
func AsObject(path string, file File, err error) (*Object, error) {
	if err != nil {
		return nil, err
	}
	switch file := file.(type) {
	case *Object:
		return file, nil
	case *Other:
		if file.Format != "" {
			return nil, &FormatError{Path: path, Cause: "is a " + file.Format + " file, and no ELF or COFF object"}
		}
	}
	return nil, &FormatError{Path: path, Cause: "is not an object file"}
}
