package objfile

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// An archive is a series of members, each behind a 60-byte text header. The member "/" is the index:
// for each defined symbol, the offset of its member. "//" holds long names. A thin archive has the
// same headers but leaves the members where they are, by paths relative to itself.
//
// A linker takes from an archive only the members that define a symbol it lacks at that moment.

const (
	archiveMagic = "!<arch>\n"
	thinMagic    = "!<thin>\n"
)

func readArchive(path string, data []byte, external func(path string) (*Object, error)) (*Archive, error) {
	const headerSize = 60
	thin := bytes.HasPrefix(data, []byte(thinMagic))
	a := &Archive{Path: path, Thin: thin}
	var table, longNames []byte
	var arch Arch // zero unless it is for Windows
	width, memberAt := 0, map[uint64]int32{}
	for at := uint64(len(archiveMagic)); at < uint64(len(data)); at += at % 2 {
		header, ok := span(data, at, headerSize)
		if !ok || string(header[58:]) != "`\n" {
			return nil, &DamagedError{Path: path, Cause: "a member header is cut short or invalid"}
		}
		name := strings.TrimRight(text(header[:16]), " ")
		size, err := strconv.ParseUint(strings.TrimSpace(text(header[48:58])), 10, 63)
		if special := name == "/" || name == "//" || name == "/SYM64/"; thin && !special {
			size = 0
		}
		body, ok := span(data, at+headerSize, size)
		if err != nil || !ok {
			return nil, &DamagedError{Path: path, Cause: "a member runs past the end of the file; it may be truncated"}
		}
		switch name {
		case "/":
			if table == nil { // Microsoft's archives have a second, sorted index
				table, width = body, 4
			}
		case "/SYM64/":
			table, width = body, 8
		case "/<ECSYMBOLS>/", "/<HYBRIDMAP>/", "/<XFGHASHMAP>/":
		case "//":
			longNames = body
		default:
			memberAt[at] = int32(len(a.members))
			name, body = memberName(name, body, longNames)
			a.Names = append(a.Names, name)
			if len(a.Names) == 1 {
				arch = coffArch(body)
			}
			a.members = append(a.members, sync.OnceValues(func() (*Object, error) {
				if !thin {
					return ParseObject(path+"("+name+")", body)
				} else if filepath.IsAbs(name) {
					return external(name)
				}
				return external(filepath.Dir(path) + "/" + name)
			}))
		}
		at += headerSize + size
	}
	if table == nil {
		a.NoIndex, a.index = len(a.members) > 0, sync.OnceValue(a.indexFromMembers)
		return a, nil
	}
	index, ok := readIndex(table, width, memberAt, arch)
	if !ok {
		return nil, &DamagedError{Path: path, Cause: "its symbol index does not match its members; it may be truncated"}
	}
	a.index = sync.OnceValue(func() []IndexEntry {
		// A thin archive's members cannot be opened any sooner, since one may be the archive itself.
		if thin && external != nil && a.Arch().Windows {
			index, _ = readIndex(table, width, memberAt, a.Arch())
		}
		return index
	})
	return a, nil
}

func memberName(field string, body, longNames []byte) (string, []byte) {
	if digits, ok := strings.CutPrefix(field, "#1/"); ok { // BSD: the name precedes the data
		if length, err := strconv.Atoi(digits); err == nil && length >= 0 && length <= len(body) {
			return strings.TrimRight(text(body[:length]), "\x00"), body[length:]
		}
	}
	if digits, ok := strings.CutPrefix(field, "/"); ok {
		if offset, err := strconv.Atoi(strings.TrimRight(digits, " /")); err == nil && offset >= 0 && offset < len(longNames) {
			field, _, _ = strings.Cut(text(longNames[offset:min(len(longNames), offset+4096)]), "\n")
			field, _, _ = strings.Cut(field, "\x00")
		}
	}
	return strings.TrimSuffix(field, "/"), body
}

func readIndex(table []byte, width int, memberAt map[uint64]int32, arch Arch) ([]IndexEntry, bool) {
	number := func(i int) uint64 {
		if width == 8 {
			return binary.BigEndian.Uint64(table[8*i:])
		}
		return uint64(binary.BigEndian.Uint32(table[4*i:]))
	}
	if len(table) < width || number(0) >= uint64(len(table)/width) {
		return nil, false
	}
	index := make([]IndexEntry, number(0))
	names := table[(len(index)+1)*width:]
	for i := range index {
		name, rest, terminated := bytes.Cut(names, []byte{0})
		member, known := memberAt[number(i+1)]
		if !terminated || !known {
			return nil, false
		}
		s := Symbol{Kind: Defined}
		s.setNameFor(arch, text(name))
		index[i], names = IndexEntry{Name: s.Name, Version: s.Version, Hash: s.Hash, NonDefault: s.NonDefault, Member: member}, rest
	}
	return index, true
}
