package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

// failedRequest is a request that no name satisfies.
type failedRequest struct {
	request
	in     *loadContext
	caller *loader.Object
}

type followed struct {
	library  string
	required bool
}

func (l *loads) followRequests(s *loadContext) {
	for _, caller := range s.fresh() {
		for _, r := range l.requestsOf(caller) {
			l.follow(s, caller, r)
		}
	}
}

// requestsOf leaves out the libraries of the system, which are not the reader's to fix.
func (l *loads) requestsOf(caller *loader.Object) []request {
	if b := l.binaryOf(caller); b != nil {
		return b.requests.list
	}
	switch caller.Found.Rule {
	case loader.Cache, loader.Default, loader.Interpreter:
		return nil
	}
	list, known := l.outsideRequests[caller.Module]
	if !known && !loader.IsCoreRuntime(caller.Name) && !l.leftToHost(caller.Name) {
		list = readRequests(caller.Module).list
		l.outsideRequests[caller.Module] = list
	}
	if caller.Found.Rule == loader.StandIn && !l.options.allRequests {
		// It is not shipped yet, so only what it cannot do without is of interest.
		return slices.DeleteFunc(slices.Clone(list), func(r request) bool { return r.priority != required })
	}
	return list
}

func (l *loads) follow(s *loadContext, caller *loader.Object, r request) {
	early := accident{in: s, by: caller}
	for _, name := range slices.Concat(r.names, l.completions(s, caller, r)) {
		found, place := s.Search(s.Opener(caller), name)
		if loaded := s.Loaded(name); loaded != nil && found == "" {
			early.object, early.name = loaded, name
		} else if found != "" {
			// The system's own libraries are trusted, unless the file cannot do without them.
			trusted := (place.Rule == loader.Cache || place.Rule == loader.Default) && l.byPath[l.realPath(found)] == nil
			if loaded == nil && (!trusted || r.priority == required) {
				l.open(s, caller, r, name, l.realPath(found))
			}
			return
		}
	}
	if early.object != nil {
		l.accidents = append(l.accidents, early)
		return
	}
	l.unopened = append(l.unopened, failedRequest{r, s, caller})
	if name, p := l.providers.forRequest(r, caller); p != nil && !l.leftToHost(name) && (r.priority == required || p.Outside) {
		l.open(s, caller, r, name, p.Path)
	}
}

// completions lists the files on the search path that a format such as "libx.so.%d" could name.
func (l *loads) completions(s *loadContext, caller *loader.Object, r request) []string {
	stem := r.names[0]
	if r.priority != inferred || !strings.HasSuffix(stem, ".so") {
		return nil
	}
	if found, _ := s.Search(s.Opener(caller), stem); found != "" {
		return nil
	}
	var names []string
	for _, place := range s.Explain(s.Opener(caller), stem).Tried {
		for _, name := range l.FS.List(place.Dir) {
			if path.IsAbs(place.Dir) && strings.HasPrefix(name, stem+".") {
				names = append(names, name)
			}
		}
	}
	// With no format, the file asks for the development link, which run-time packages lack.
	if len(names) == 0 || !holdsFormat(l.HostPath(caller.Path), stem) {
		return nil
	}
	return names
}

// open gives a library a context of its own, in the first process that asks for it.
func (l *loads) open(s *loadContext, caller *loader.Object, r request, name, library string) {
	key := followed{library, r.priority == required}
	if l.followed[key] {
		return
	}
	l.followed[key] = true
	process, err := s.Dlopen(caller, name)
	if err != nil {
		l.unreadable = append(l.unreadable, unreadable{library, err})
		return
	}
	if len(process.Objects) == process.Inherited {
		return
	}
	// The request's own failure is listed already.
	process.Missing = slices.DeleteFunc(process.Missing, func(m loader.Missing) bool { return m.Name == name })
	file := l.binaryOf(caller)
	if file == nil {
		file = s.file
	}
	l.add(&loadContext{
		Process: process, file: file, entry: process.Objects[process.Inherited], host: s, kind: opened,
		certain: key.required && (s.certain || s.kind == plugin),
	})
}
