package winloader

import (
	"maps"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
)

// maxForwards ends a loop of forwarders.
const maxForwards = 32

// Request is a program's start, or a call of LoadLibraryEx with a full path.
type Request struct {
	Image *image.Image
	// Host is the process that opens it. It may be nil.
	Host *Process
	// Order serves the load itself, and Later its delay loads.
	Order, Later Order
	// AllExports also follows each of the image's own forwarders, as GetProcAddress would. Their failures are Delayed.
	AllExports bool
}

// Start loads a program, with these folders on PATH.
func (l *Loader) Start(program *image.Image, onPath Order) *Process {
	order := Standard(In(ProgramDir, path.Dir(program.Path)), onPath)
	return l.Load(Request{Image: program, Order: order, Later: order})
}

// load is a load in progress.
type load struct {
	*Loader
	*Process
	order   Order
	delayed bool
	// absent holds the searches that have failed with this order.
	absent map[string]Failure
}

// Load goes on past each failure. It does not change the host.
func (l *Loader) Load(request Request) *Process {
	p := &Process{loaded: map[string]*Object{}}
	if request.Host != nil {
		p.loaded = maps.Clone(request.Host.loaded)
		maps.DeleteFunc(p.loaded, func(_ string, o *Object) bool { return o.Delayed || o.Found.Rule == StandIn })
	}
	s := &load{Loader: l, Process: p, order: request.Order, absent: map[string]Failure{}}
	p.Entry = &Object{Name: path.Base(request.Image.Path), Image: request.Image}
	s.add(strings.ToLower(p.Entry.Name), p.Entry)
	s.link(p.Entry, false)

	s.order, s.delayed, s.absent = request.Later, true, map[string]Failure{}
	for i := 0; i < len(request.Image.Exports) && request.AllExports; i++ {
		if export := &request.Image.Exports[i]; export.Forward != "" {
			s.forward(p.Entry, export, 0)
		}
	}
	for i := 0; i < len(p.Objects); i++ {
		s.link(p.Objects[i], true)
	}
	return p
}

// add leaves a name to the first object that had it.
func (s *load) add(key string, o *Object) {
	if s.Objects = append(s.Objects, o); s.loaded[key] == nil {
		s.loaded[key] = o
	}
}

// link resolves an object's delay loads, or its other imports.
func (s *load) link(o *Object, delayed bool) {
	if o.Image == nil {
		return
	}
	for i := range o.Image.Imports {
		wanted := &o.Image.Imports[i]
		// The loader skips a DLL from which nothing is taken.
		if wanted.Delayed != delayed || len(wanted.Symbols) == 0 {
			continue
		}
		from := s.require(wanted.DLL, o, false)
		o.Needs = append(o.Needs, Need{Name: wanted.DLL, Object: from, Symbols: wanted.Symbols, Delayed: delayed})
		if from != nil && from.Image != nil {
			for _, symbol := range s.unsettled(wanted, from.Image) {
				s.bind(Failure{Name: wanted.DLL, By: o, In: from, Symbol: symbol}, 0)
			}
		}
	}
}

// bind looks up f.Symbol in f.In, and records f if it is not there.
func (s *load) bind(f Failure, hops int) {
	switch export := s.Export(f.In.Image, f.Symbol); {
	case export == nil || hops == maxForwards:
		f.Kind, f.Delayed = NoExport, s.delayed
		s.Failures = append(s.Failures, f)
	case export.Forward != "":
		s.forward(f.In, export, hops)
	}
}

// forward loads the DLL that a forwarder names. That happens only for an export that something asks for.
func (s *load) forward(by *Object, export *image.Export, hops int) {
	name, symbol := export.Target()
	if path.Ext(name) == "" {
		name += ".dll"
	}
	to := s.require(name, by, true)
	if slices.Contains(s.Objects, by) { // and so is not the host's
		at := slices.IndexFunc(by.Needs, func(n Need) bool { return n.Forwarded && n.Name == name })
		if at < 0 {
			at, by.Needs = len(by.Needs), append(by.Needs, Need{Name: name, Object: to, Forwarded: true, Delayed: s.delayed && !by.Delayed})
		}
		by.Needs[at].Symbols = append(by.Needs[at].Symbols, symbol)
	}
	if to != nil && to.Image != nil {
		s.bind(Failure{Name: name, By: by, Forwarded: true, In: to, Symbol: symbol}, hops+1)
	}
}

// require returns the DLL of a name, with all that it needs loaded. It returns nil if there is none.
func (s *load) require(name string, by *Object, forwarded bool) *Object {
	key := system.FileName(name)
	if o := s.loaded[key]; o != nil && o.Found.Rule != StandIn {
		return o
	}
	f, searched := s.absent[key]
	if !searched {
		o := &Object{Name: name, Parent: by, Delayed: s.delayed}
		var found bool
		if f, found = s.search(key, o); found {
			s.add(key, o)
			s.link(o, false)
			return o
		}
		if f.StandIn = s.loaded[key]; f.StandIn == nil && s.StandIn != nil {
			if o.Image, o.Found = s.StandIn(name, by), (Place{Rule: StandIn}); o.Image != nil {
				f.StandIn = o
				s.add(key, o)
				defer s.link(o, false)
			}
		}
		s.absent[key] = f
	}
	f.Name, f.By, f.Forwarded, f.Delayed = name, by, forwarded, s.delayed
	// One forwarding DLL may ask thousands of times in a row.
	if last := len(s.Failures) - 1; last < 0 || s.Failures[last].Kind == NoExport || s.Failures[last].By != by || s.Failures[last].Name != name {
		s.Failures = append(s.Failures, f)
	}
	return f.StandIn
}
