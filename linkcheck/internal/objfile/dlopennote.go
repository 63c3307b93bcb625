package objfile

import (
	"bytes"
	"cmp"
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
	s.eachNote("FDO", dlopenNoteType, func(body []byte, whole bool) {
		declared, problem := parseDlopenNote(body)
		if !whole {
			problem = "runs past its segment"
		}
		if notes = append(notes, declared...); problem != "" && err == nil {
			err = s.dynamic.damaged("its .note.dlopen " + problem)
		}
	})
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
