package loader

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// FailureKind says what goes wrong in a load.
type FailureKind uint8

// The kinds, in the order in which Failures lists them.
const (
	NoInterpreter FailureKind = iota + 1
	NotFound
	// Unusable is a search that stops at a file which cannot be loaded.
	Unusable
	// HostLibrary is a library that is not found, and that the running machine is expected to supply.
	HostLibrary
	NoVersion
	Undefined
	// StubLoaded does not stop the load. The first call into the stub fails.
	StubLoaded
	// LateSanitizer is AddressSanitizer's runtime, which aborts unless it is the first library.
	LateSanitizer
	// Unrelocated is a file whose DT_RELR the loader refuses or skips.
	Unrelocated
)

// Failure is one thing that goes wrong in a load, with no wording.
type Failure struct {
	Kind    FailureKind
	Process *Process
	// Name is that of the interpreter or the library. It is empty for Undefined.
	Name string
	// By is the first object that asks for it.
	By *Object
	// In is the loaded library at fault, for NoVersion, StubLoaded, LateSanitizer and Unrelocated.
	In *Object
	// Missing is set for NotFound, Unusable and HostLibrary, Version for NoVersion and Symbol for Undefined.
	Missing *Missing
	Version *MissingVersion
	Symbol  *objfile.Symbol
}

// Failures lists what goes wrong, leaving out what a missing interpreter or version accounts for. Whether
// a missing library would define an Undefined symbol is for the caller to say, who may know a copy of it.
func (p *Process) Failures(host HostLibraries) []Failure {
	var all []Failure
	add := func(f Failure) {
		f.Process = p
		all = append(all, f)
	}
	if p.MissingInterpreter != "" {
		add(Failure{Kind: NoInterpreter, Name: p.MissingInterpreter, By: p.Objects[0]})
	}
	for i, missing := range p.Missing {
		kind := NotFound
		if missing.Fatal != "" {
			kind = Unusable
		} else if host.Has(missing.Name) {
			kind = HostLibrary
		}
		if !p.NoLoader || !IsCoreRuntime(missing.Name) {
			add(Failure{Kind: kind, Name: missing.Name, By: missing.By[0], Missing: &p.Missing[i]})
		}
	}
	for i, v := range p.Versions {
		add(Failure{Kind: NoVersion, Name: v.In.Name, By: v.By, In: v.In, Version: &p.Versions[i]})
	}
	for i, u := range p.Unresolved {
		lacksVersion := func(v MissingVersion) bool { return v.By == u.By && v.Version == u.Symbol.Version }
		if !p.NoLoader && !slices.ContainsFunc(p.Versions, lacksVersion) {
			add(Failure{Kind: Undefined, By: u.By, Symbol: &p.Unresolved[i].Symbol})
		}
	}
	for _, object := range p.Objects[max(1, p.Inherited):] {
		if object.Parent != nil && (IsStub(object.Path) || IsStub(p.RealPath(object.Path))) {
			add(Failure{Kind: StubLoaded, Name: object.Name, By: object.Parent, In: object})
		}
	}
	for _, object := range p.Objects[p.Inherited:] {
		if object.Module.RELR && p.Dynamic() && !p.NoLoader && object.Found.Rule != Interpreter && !p.state.libc.relocates(object.Module) {
			add(Failure{Kind: Unrelocated, Name: object.Name, By: object, In: object})
		}
	}
	if runtime := p.lateSanitizer(); runtime != nil {
		add(Failure{Kind: LateSanitizer, Name: runtime.Module.SONAME, By: runtime.Parent, In: runtime})
	}
	return all
}

// lateSanitizer judges only the start of a program. What loads a library may have the runtime first.
func (p *Process) lateSanitizer() *Object {
	at := slices.IndexFunc(p.Objects, func(o *Object) bool {
		return strings.HasPrefix(o.Module.SONAME, "libasan.so") || strings.HasPrefix(o.Module.SONAME, "libclang_rt.asan")
	})
	if at <= 1 || p.Partial || p.Inherited > 0 || !p.Objects[0].Module.Program || p.Objects[at].Parent == nil ||
		strings.Contains(p.state.options.ASanOptions, "verify_asan_link_order") {
		return nil
	}
	return p.Objects[at]
}

// IsStub goes by the folder, since a stub is made to look like the real library.
func IsStub(file string) bool { return IsStubsDir(path.Dir(file)) }

// IsStubsDir reports whether a folder has the name that toolkits give to their link-time stubs.
func IsStubsDir(dir string) bool { return path.Base(dir) == "stubs" }
