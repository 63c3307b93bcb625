package dyld

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/macho/system"
)

// The words that may start a library's name. All but RPath may start a run path too.
const (
	RPath          = "@rpath"
	LoaderPath     = "@loader_path"
	ExecutablePath = "@executable_path"
)

// Rule says why dyld looks in a place.
type Rule string

// Named is the place that the name itself gives, and Loaded a name that needs no search.
const (
	LibraryPath Rule = "DYLD_LIBRARY_PATH"
	RunPath     Rule = "LC_RPATH"
	Named       Rule = "install name"
	Fallback    Rule = "fallback path"
	Loaded      Rule = "already loaded"
)

// Place is a file that dyld tries.
type Place struct {
	// Path still starts with @executable_path if the program is not known. If it is relative in any other way, it
	// counts from the working directory. Neither finds anything.
	Path string
	Rule Rule
	// Owner is the object that has Entry among its run paths.
	Owner *Object
	Entry string
	// System is set if macOS has the library.
	System bool
	// Refused says why the file there does not count. Unlike glibc, dyld goes on to the next place.
	Refused error
	// Absolute is set if a load command spells out the path, so that it does not move with the files.
	Absolute bool
}

// Search looks for a name as though nothing were loaded yet. The image is nil too if the last place is the system's.
func (p *Process) Search(by *Object, name string) (found *image.Image, tried []Place) {
	for place := range p.places(by, name) {
		if place.System = system.Has(place.Path) || place.Path == name && system.HasLinked(name); !place.System && path.IsAbs(place.Path) {
			found, place.Refused = p.open(place)
		}
		if tried = append(tried, place); found != nil || place.System {
			break
		}
	}
	return found, tried
}

func (p *Process) open(place Place) (*image.Image, error) {
	if loaded := p.byName[place.Path]; loaded != nil && !loaded.StandIn {
		return loaded.Image, nil
	}
	file, err := p.machine.Open(place.Path, place.Absolute)
	if file == nil {
		return nil, err
	}
	return LibraryIn(file, p.Objects[0].CPU)
}

// LibraryIn returns the image of a file that a process of a CPU can link, or says why there is none.
func LibraryIn(file *image.File, cpu image.CPU) (*image.Image, error) {
	switch m := file.For(cpu); {
	case m == nil:
		return nil, fmt.Errorf("has no code for %s, only for %s", cpu, strings.Join(file.CPUs(), " and "))
	case m.Kind != image.Library:
		return nil, errors.New("is not a dynamic library")
	case m.Platform != image.MacOS:
		return nil, fmt.Errorf("is built for %s", m.Platform)
	default:
		return m, nil
	}
}

// Old files get the fallback folders, and a second meaning of @loader_path within a framework.
var (
	noFallbacksFrom    = image.NewVersion(14, 0)
	realLoaderPathFrom = image.NewVersion(13, 0)
)

func (p *Process) places(by *Object, name string) iter.Seq[Place] {
	return func(yield func(Place) bool) {
		in := func(dirs []string, rule Rule) bool {
			return !slices.ContainsFunc(dirs, func(dir string) bool {
				return !yield(Place{Path: dir + "/" + Leaf(name), Rule: rule, Absolute: rule == Fallback})
			})
		}
		overrides, fallbacks := p.machine.LibraryPath, []string{"/usr/local/lib", "/usr/lib"}
		if strings.Contains(Leaf(name), "/") {
			overrides, fallbacks = nil, []string{"/Library/Frameworks", "/System/Library/Frameworks"}
		}
		if in(overrides, LibraryPath) && p.expandName(by, name, yield) && by.SDK < noFallbacksFrom {
			in(fallbacks, Fallback)
		}
	}
}

// expandName yields the places that a name stands for, and reports whether to go on.
func (p *Process) expandName(by *Object, name string, yield func(Place) bool) bool {
	if tail, ok := strings.CutPrefix(name, RPath+"/"); ok {
		for owner := by; owner != nil; owner = owner.caller {
			for _, entry := range owner.RunPaths {
				file := strings.TrimSuffix(p.expand(owner, entry), "/") + "/" + tail
				if !yield(Place{Path: file, Rule: RunPath, Owner: owner, Entry: entry, Absolute: path.IsAbs(entry)}) {
					return false
				}
			}
		}
		return true
	}
	if !yield(Place{Path: p.expand(by, name), Rule: Named, Absolute: path.IsAbs(name)}) {
		return false
	}
	versions := path.Dir(path.Dir(by.Path))
	if rest, ok := CutWord(name, LoaderPath); ok && by.Kind == image.Library && by.SDK < realLoaderPathFrom && path.Base(versions) == "Versions" {
		return yield(Place{Path: path.Dir(versions) + rest, Rule: Named})
	}
	return true
}

func (p *Process) expand(owner *Object, name string) string {
	if rest, ok := CutWord(name, ExecutablePath); ok && p.program != nil {
		return path.Dir(p.program.Path) + rest
	}
	return FromFile(owner.Image, name)
}

// FromFile expands what an image alone decides in one of its names: @loader_path, and in a program @executable_path.
func FromFile(owner *image.Image, name string) string {
	rest, ok := CutWord(name, LoaderPath)
	if !ok && owner.Kind == image.Program {
		rest, ok = CutWord(name, ExecutablePath)
	}
	if !ok {
		return name
	}
	return path.Dir(owner.Path) + rest
}

// CutWord is strings.CutPrefix for a whole component of a path.
func CutWord(name, word string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, word)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// Leaf returns the part of a name that is looked for in a folder: libx.dylib, or X.framework/Versions/A/X.
func Leaf(name string) string {
	base := path.Base(name)
	if at := strings.LastIndex("/"+name, "/"+base+".framework/"); at >= 0 {
		return name[at:]
	}
	return base
}
