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
	scene  *scene
	caller *loader.Object
}

type followed struct {
	library  string
	required bool
}

func (a *auditor) followRequests(s *scene) {
	for _, caller := range s.fresh() {
		for _, r := range a.requestsOf(caller) {
			a.follow(s, caller, r)
		}
	}
}

// requestsOf leaves out the libraries of the system, which are not the reader's to mend.
func (a *auditor) requestsOf(caller *loader.Object) []request {
	if m := a.memberOf(caller); m != nil {
		return m.requests.list
	}
	switch caller.Found.Rule {
	case loader.Cache, loader.Default, loader.Interpreter:
		return nil
	}
	list, known := a.outsideRequests[caller.Module]
	if !known && !loader.IsCoreRuntime(caller.Name) && !a.hostProvides(caller.Name) {
		list = readRequests(caller.Module).list
		a.outsideRequests[caller.Module] = list
	}
	if caller.Found.Rule == loader.StandIn {
		// It is not shipped yet, so only what it cannot do without is of interest.
		return slices.DeleteFunc(slices.Clone(list), func(r request) bool { return r.priority != required })
	}
	return list
}

func (a *auditor) follow(s *scene, caller *loader.Object, r request) {
	var early *loader.Object
	for _, name := range slices.Concat(r.names, a.completions(s, caller, r)) {
		found, place := s.Search(s.Opener(caller), name)
		if loaded := s.Loaded(name); loaded != nil && found == "" {
			early = loaded
		} else if found != "" {
			// The system's own libraries are trusted, unless the file cannot do without them.
			trusted := (place.Rule == loader.Cache || place.Rule == loader.Default) && a.byPath[a.realPath(found)] == nil
			if loaded == nil && (!trusted || r.priority == required) {
				a.open(s, caller, r, name, a.realPath(found))
			}
			return
		}
	}
	if early != nil {
		a.accidents = append(a.accidents, accident{s, caller, early})
		return
	}
	a.unopened = append(a.unopened, failedRequest{r, s, caller})
	if name, p := a.providerFor(r, caller); p != nil && !a.hostProvides(name) && (r.priority == required || !p.shipped) {
		a.open(s, caller, r, name, p.path)
	}
}

// completions lists the files on the search path that a format such as "libx.so.%d" could name.
func (a *auditor) completions(s *scene, caller *loader.Object, r request) []string {
	stem := r.names[0]
	if r.priority != inferred || !strings.HasSuffix(stem, ".so") {
		return nil
	}
	if found, _ := s.Search(s.Opener(caller), stem); found != "" {
		return nil
	}
	var names []string
	for _, place := range s.Explain(s.Opener(caller), stem).Tried {
		for _, name := range a.FS.List(place.Dir) {
			if path.IsAbs(place.Dir) && strings.HasPrefix(name, stem+".") {
				names = append(names, name)
			}
		}
	}
	// With no format, the file asks for the development link, which run-time packages lack.
	if len(names) == 0 || !holdsFormat(a.HostPath(caller.Path), stem) {
		return nil
	}
	return names
}

// open gives a library a scene of its own, in the first process that asks for it.
func (a *auditor) open(s *scene, caller *loader.Object, r request, name, library string) {
	key := followed{library, r.priority == required}
	if a.followed[key] {
		return
	}
	a.followed[key] = true
	process, err := s.Dlopen(caller, name)
	if err != nil {
		a.unreadable = append(a.unreadable, unreadable{library, err})
		return
	}
	if len(process.Objects) == process.Inherited {
		return
	}
	// The request's own failure is listed already.
	process.Missing = slices.DeleteFunc(process.Missing, func(m loader.Missing) bool { return m.Name == name })
	file := a.memberOf(caller)
	if file == nil {
		file = s.file
	}
	a.add(&scene{
		Process: process, file: file, entry: process.Objects[process.Inherited], host: s, kind: opened,
		certain: key.required && (s.certain || s.kind == plugin),
	})
}

// providerFor returns the first of a request's names that some known file could answer to.
func (a *auditor) providerFor(r request, caller *loader.Object) (string, *provider) {
	for _, name := range r.names {
		if found := a.providers(name, caller.Module); len(found) > 0 && path.Base(name) == name {
			return name, &found[0]
		}
	}
	return r.names[0], nil
}
