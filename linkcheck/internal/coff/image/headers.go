package image

import (
	"bytes"
	"cmp"
	"debug/pe"
	"encoding/binary"
	"slices"
)

const (
	dosMagic      = "MZ"
	peMagic       = "PE\x00\x00"
	dosHeaderSize = 0x40
	pe32          = 0x10b
	pe32Plus      = 0x20b
	// The loader rounds a section's place in the file down to a sector.
	sectorSize = 0x200
)

// Is reports whether data starts a PE image. A DOS program, or a text that starts with MZ, does not.
func Is(data []byte) bool {
	_, ok := coffHeader(data)
	return ok
}

// coffHeader returns all that follows the signature.
func coffHeader(data []byte) ([]byte, bool) {
	if len(data) < dosHeaderSize || !bytes.HasPrefix(data, []byte(dosMagic)) {
		return nil, false
	}
	at := uint64(binary.LittleEndian.Uint32(data[dosHeaderSize-4:]))
	return bytes.CutPrefix(data[min(at, uint64(len(data))):], []byte(peMagic))
}

func (r *reader) readHeaders(m *Image) {
	rest, ok := coffHeader(r.data)
	if !ok {
		r.fail("it is not a PE image")
		return
	}
	var header pe.FileHeader
	size, err := binary.Decode(rest, binary.LittleEndian, &header)
	if err != nil || len(rest)-size < int(header.SizeOfOptionalHeader) {
		r.fail("it is cut short in its headers")
		return
	}
	m.Machine, m.DLL = header.Machine, header.Characteristics&pe.IMAGE_FILE_DLL != 0
	rest = rest[size:]
	r.readOptionalHeader(m, rest[:header.SizeOfOptionalHeader])
	r.readSections(rest[header.SizeOfOptionalHeader:], int(header.NumberOfSections))
}

func (r *reader) readOptionalHeader(m *Image, data []byte) {
	// The header may stop short of the last directories.
	padded := make([]byte, binary.Size(pe.OptionalHeader64{}))
	copy(padded, data)
	var count, headersSize uint32
	switch magic := binary.LittleEndian.Uint16(padded); magic {
	case pe32:
		var h pe.OptionalHeader32
		_, _ = binary.Decode(padded, binary.LittleEndian, &h) // padded is long enough
		r.word, r.base, r.directories = 4, uint64(h.ImageBase), h.DataDirectory
		m.Subsystem, count, headersSize = h.Subsystem, h.NumberOfRvaAndSizes, h.SizeOfHeaders
	case pe32Plus:
		var h pe.OptionalHeader64
		_, _ = binary.Decode(padded, binary.LittleEndian, &h) // likewise
		r.word, r.base, r.directories = 8, h.ImageBase, h.DataDirectory
		m.Subsystem, count, headersSize = h.Subsystem, h.NumberOfRvaAndSizes, h.SizeOfHeaders
	default:
		r.fail("its optional header has the unknown magic number %#x", magic)
	}
	clear(r.directories[min(count, uint32(len(r.directories))):])
	headers := r.data[:min(uint64(headersSize), uint64(len(r.data)))]
	r.sections = append(r.sections, section{size: uint64(len(headers)), data: headers})
}

func (r *reader) readSections(table []byte, count int) {
	for range count {
		var h pe.SectionHeader32
		size, err := binary.Decode(table, binary.LittleEndian, &h)
		if err != nil {
			r.fail("it is cut short in its section table")
			return
		}
		table = table[size:]
		s := section{
			address: uint64(h.VirtualAddress), size: uint64(max(h.VirtualSize, h.SizeOfRawData)),
			code: h.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0,
		}
		if h.PointerToRawData != 0 && h.SizeOfRawData != 0 {
			start, end := uint64(h.PointerToRawData), uint64(h.PointerToRawData)+uint64(h.SizeOfRawData)
			if end > uint64(len(r.data)) {
				r.fail("it is cut short: section %q ends at byte %d, and the file has %d", bytes.TrimRight(h.Name[:], "\x00"), end, len(r.data))
				return
			}
			if start != s.address { // otherwise the file is mapped as it lies
				start &^= sectorSize - 1
			}
			s.data = r.data[start:end]
		}
		if s.size > 0 {
			r.sections = append(r.sections, s)
		}
	}
	slices.SortStableFunc(r.sections, func(a, b section) int { return cmp.Compare(a.address, b.address) })
}

// readKind tells .NET assemblies and ARM64 hybrids from what their machine number says.
func (r *reader) readKind(m *Image) {
	const flagsOffset, onlyIL = 16, 1
	if at := r.directory(pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR); at != 0 {
		// An assembly that was compiled ahead of time has a native header, and is still .NET's to load.
		const nativeHeaderOffset = 64
		m.Managed = r.number(at+flagsOffset, 4, ".NET header")&onlyIL != 0 || r.number(at+nativeHeaderOffset, 4, ".NET header") != 0
	}
	const hybridOffset = 200 // of CHPEMetadataPointer
	if at := r.directory(pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG); at != 0 && r.word == 8 {
		m.Hybrid = r.number(at, 4, "load configuration") >= hybridOffset+8 && r.number(at+hybridOffset, 8, "load configuration") != 0
	}
}
