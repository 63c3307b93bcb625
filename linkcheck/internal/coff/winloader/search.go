package winloader

import (
	"debug/pe"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
)

// search fills in where an object is found, or says why it is not. key is its file name in lower case.
func (s *load) search(key string, o *Object) (f Failure, found bool) {
	if system.AlwaysOwn(key) {
		if o.Found.Rule = KnownDLL; system.IsAPISet(key) {
			o.Found.Rule = APISet
		}
		return f, true
	}
	for _, place := range slices.Concat(s.assemblies(o.Parent), s.order) {
		f.Tried = append(f.Tried, place)
		if place.Has != nil {
			if place.Has(key) {
				o.Found = place
				return f, true
			}
			continue
		}
		if matched, _ := path.Match(strings.ToLower(place.Only), key); place.Only != "" && !matched {
			continue
		}
		for _, file := range s.Spellings(path.Join(place.Dir, strings.ReplaceAll(key, `\`, "/"))) {
			m, err := s.FS.Image(file)
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				f.Kind, f.Refused = Unusable, append(f.Refused, Refusal{Path: file, Err: err})
				return f, false
			case !Suits(m, s.Entry.Image):
				f.Kind, f.Refused = Unusable, append(f.Refused, Refusal{Path: file, Image: m})
			default:
				o.Image, o.Found = m, place
				return f, true
			}
		}
	}
	return f, false
}

// assemblies lists the side-by-side assemblies in force for an object's imports: those in its own manifest and in
// the manifests of what led to it. A private one is a folder of its name beside the file that asks.
func (s *load) assemblies(by *Object) (order Order) {
	for ; by != nil; by = by.Parent {
		for _, name := range by.Image.Assemblies {
			if has := system.SharedAssembly(name); has != nil {
				order = append(order, Place{Rule: System, Has: has})
			} else if dirs := s.Spellings(path.Join(path.Dir(by.Image.Path), name)); len(dirs) > 0 && path.Base(name) == name {
				order = append(order, Place{Rule: Assembly, Dir: dirs[0]})
			}
		}
	}
	return order
}

// Suits reports whether a DLL can be in one process with another image.
func Suits(dll, other *image.Image) bool {
	wide := func(m *image.Image) bool {
		return m.Machine == pe.IMAGE_FILE_MACHINE_AMD64 || m.Machine == pe.IMAGE_FILE_MACHINE_ARM64 && m.Hybrid
	}
	return dll.Machine == other.Machine || wide(dll) && wide(other) || dll.Managed
}
