package image

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"encoding/xml"
	"io"
	"unicode/utf16"
)

// maxManifest is the most that is read of a manifest.
const maxManifest = 1 << 20

// readManifest finds the manifest among the resources, which are a tree of three levels: type, name
// and language. The loader does not need the other resources, so damage there is no error.
func (r *reader) readManifest(m *Image) {
	const what = "resource table"
	const manifestType, lastLoaderID, subdirectory = 24, 2, 1 << 31
	root := r.directory(pe.IMAGE_DIRECTORY_ENTRY_RESOURCE)
	if root == 0 {
		return
	}
	defer func() { r.err = nil }()
	at := root
	for _, ids := range [][2]uint64{{manifestType, manifestType}, {1, lastLoaderID}, {0, 0xffff}} {
		named, numbered := r.number(at+12, 2, what), r.number(at+14, 2, what)
		entry, end := at+16+8*named, at+16+8*(named+numbered)
		for entry < end && r.number(entry, 4, what) < ids[0] {
			entry += 8
		}
		if entry == end || r.number(entry, 4, what) > ids[1] {
			return
		}
		at = root + r.number(entry+4, 4, what)&^subdirectory
	}
	text := r.from(r.number(at, 4, what), what)
	m.Assemblies = Assemblies(text[:min(uint64(len(text)), r.number(at+4, 4, what))])
}

// Assemblies lists the side-by-side assemblies on which a manifest depends.
func Assemblies(manifest []byte) []string {
	manifest = manifest[:min(len(manifest), maxManifest)]
	if wide, ok := bytes.CutPrefix(manifest, []byte("\xff\xfe")); ok {
		units := make([]uint16, len(wide)/2)
		_, _ = binary.Decode(wide, binary.LittleEndian, units) // wide is long enough
		manifest = []byte(string(utf16.Decode(units)))
	}
	var parsed struct {
		Needs []struct {
			Name string `xml:"name,attr"`
		} `xml:"dependency>dependentAssembly>assemblyIdentity"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(manifest))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	_ = decoder.Decode(&parsed) // what comes before a fault still counts
	var names []string
	for _, need := range parsed.Needs {
		names = append(names, need.Name)
	}
	return names
}
