// Package dyld predicts what the loader of macOS does with a file, without running it. It follows the source of
// dyld-1378 (Loader.cpp, JustInTimeLoader.cpp and DyldProcessConfig.cpp) and its manual.
package dyld

import (
	"maps"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/macho/system"
)

// Machine is where files are loaded. Its system libraries are those of package system.
type Machine struct {
	// Open takes a path that may hold symbolic links and "..", and returns the same pointer for the same file, whose
	// Path is real. Both results are nil if there is no such file. absolute is Place.Absolute.
	Open func(path string, absolute bool) (*image.File, error)
	// LibraryPath holds the entries of DYLD_LIBRARY_PATH.
	LibraryPath []string
	// StandIn may offer an image for a library that is missing, so that the load goes on through its needs. It may be nil.
	StandIn func(name string, by *Object) *image.Image
}

// Process is the outcome of a load. dyld stops at the first failure; this goes on.
type Process struct {
	// Objects is in load order. The libraries of the system are not among them.
	Objects []*Object
	// Inherited counts the Objects that were there before a Dlopen.
	Inherited int

	machine *Machine
	// program is nil while a library is loaded into a host that is not known.
	program *Object
	byImage map[*image.Image]*Object
	byName  map[string]*Object
}

// Object is a loaded image.
type Object struct {
	*image.Image
	// Parent is the object that first needed it or opened it.
	Parent *Object
	// Links has an entry for each of Needs.
	Links []Link
	// StandIn is set if dyld would not find it.
	StandIn bool

	// caller is the next in the chain of run paths. It is not always Parent, since dyld descends
	// into a library from the first of its users that it gets to.
	caller    *Object
	descended bool
}

// Link is what came of one of an object's needs.
type Link struct {
	image.Need
	// To is the library, or else System is its path in macOS. If the library is missing, To may be its stand-in.
	To     *Object
	System string
	// Tried ends with the place that has the library. It is empty if the name was loaded already.
	Tried   []Place
	Missing bool
}

// Found returns the place that has the library, for a link that is not Missing.
func (l Link) Found() Place {
	if len(l.Tried) == 0 {
		return Place{Rule: Loaded}
	}
	return l.Tried[len(l.Tried)-1]
}

// Load starts a program, or opens a library or a bundle in a host that gives it nothing.
func (m *Machine) Load(root *image.Image) *Process {
	p := &Process{machine: m, byImage: map[*image.Image]*Object{}, byName: map[string]*Object{}}
	object := p.add(root, nil)
	if root.Kind == image.Program {
		p.program = object
	}
	p.descend(object, nil)
	return p
}

// Dlopen returns the process as it is after its program has opened a file by its path.
func (p *Process) Dlopen(plugin *image.Image) *Process {
	next := &Process{
		Objects: slices.Clip(p.Objects), Inherited: len(p.Objects),
		machine: p.machine, program: p.program, byImage: maps.Clone(p.byImage), byName: maps.Clone(p.byName),
	}
	next.descend(next.add(plugin, p.Objects[0]), p.Objects[0])
	return next
}

// Fresh lists the objects that the last load added.
func (p *Process) Fresh() []*Object { return p.Objects[p.Inherited:] }

// Loaded returns the object of an image, or nil.
func (p *Process) Loaded(m *image.Image) *Object { return p.byImage[m] }

func (p *Process) add(m *image.Image, parent *Object) *Object {
	if object := p.byImage[m]; object != nil {
		return object
	}
	object := &Object{Image: m, Parent: parent}
	p.Objects, p.byImage[m] = append(p.Objects, object), object
	if m.InstallName != "" && p.byName[m.InstallName] == nil {
		p.byName[m.InstallName] = object
	}
	return object
}

// descend loads all that an object needs, and only then what those need.
func (p *Process) descend(object, caller *Object) {
	if object.descended {
		return
	}
	object.descended, object.caller = true, caller
	for _, need := range object.Needs {
		object.Links = append(object.Links, p.link(object, need))
	}
	for _, link := range object.Links {
		if link.To != nil {
			p.descend(link.To, object)
		}
	}
}

func (p *Process) link(by *Object, need image.Need) Link {
	link := Link{Need: need}
	if loaded := p.byName[need.Name]; loaded != nil && !loaded.StandIn && !isFromFile(need.Name) {
		link.To = loaded
		return link
	}
	found, tried := p.Search(by, need.Name)
	link.Tried = tried
	switch {
	case found != nil:
		link.To = p.add(found, by)
	case len(tried) > 0 && link.Found().System:
		link.System = link.Found().Path
	default:
		link.Missing = true
		p.offerStandIn(&link, by)
	}
	return link
}

func (p *Process) offerStandIn(link *Link, by *Object) {
	if link.Weak || p.machine.StandIn == nil || system.Owns(link.Name) {
		return
	}
	if offered := p.machine.StandIn(link.Name, by); offered != nil {
		isNew := p.Loaded(offered) == nil
		if link.To = p.add(offered, by); isNew {
			link.To.StandIn = true
		}
	}
}

// isFromFile is true of a name that dyld expands before it compares it with what is loaded.
func isFromFile(name string) bool {
	return strings.HasPrefix(name, LoaderPath) || strings.HasPrefix(name, ExecutablePath)
}
