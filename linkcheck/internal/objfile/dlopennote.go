package objfile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/json"
	"slices"
)

// DlopenNote declares one library that a file opens at run time. Such notes belong to the owner "FDO",
// and each holds a JSON array.
type DlopenNote struct {
	// SONAMEs are alternatives, the preferred one first.
	SONAMEs     []string `json:"soname"`
	Feature     string   `json:"feature"`
	Description string   `json:"description"`
	// Priority is required, recommended (the default) or suggested.
	Priority string `json:"priority"`
}

const dlopenNoteType = 0x407c0c0a

// DlopenNotes reads .note.dlopen through the program headers. With an error it still returns the notes
// that are sound.
func (s *Module) DlopenNotes() (notes []DlopenNote, err error) {
	d := s.dynamic
	if d == nil {
		return nil, nil
	}
	for _, p := range d.segments {
		if p.kind != elf.PT_NOTE {
			continue
		}
		// Fields are padded to four bytes in either class, unless the segment asks for eight.
		align := uint64(4)
		if p.align == 8 {
			align = 8
		}
		padded := func(n uint64) uint64 { return (n + align - 1) &^ (align - 1) }
		const headerSize = 12
		for data := p.data; len(data) >= headerSize; {
			ownerSize, size := uint64(d.u32(data, 0)), uint64(d.u32(data, 4))
			owner, _ := span(data, headerSize, ownerSize)
			start := padded(headerSize + ownerSize)
			body, whole := span(data, start, size)
			if text(owner) == "FDO\x00" && d.u32(data, 8) == dlopenNoteType {
				declared, problem := parseDlopenNote(body)
				if !whole {
					problem = "runs past its segment"
				}
				if notes = append(notes, declared...); problem != "" && err == nil {
					err = d.damaged("its .note.dlopen " + problem)
				}
			}
			data = data[min(padded(start+size), uint64(len(data))):]
		}
	}
	return notes, err
}

func parseDlopenNote(body []byte) (notes []DlopenNote, problem string) {
	var declared []DlopenNote
	if body, _, _ = bytes.Cut(body, []byte{0}); json.Unmarshal(body, &declared) != nil {
		return nil, "is not a JSON array of libraries"
	}
	for _, note := range declared {
		switch note.Priority = cmp.Or(note.Priority, "recommended"); {
		case len(note.SONAMEs) == 0 || slices.Contains(note.SONAMEs, ""):
			problem = "has an entry with no soname"
		case note.Priority != "required" && note.Priority != "recommended" && note.Priority != "suggested":
			problem = "has a priority other than required, recommended and suggested"
		default:
			notes = append(notes, note)
		}
	}
	return notes, problem
}
