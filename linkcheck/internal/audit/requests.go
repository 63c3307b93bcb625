package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// The priorities of .note.dlopen, and ours for a name that is only inferred.
const (
	required    = "required"
	recommended = "recommended"
	suggested   = "suggested"
	inferred    = "inferred"
)

// request is a library that a file opens at run time. Any one of the names will do.
type request struct {
	names             []string
	priority, feature string
}

type requests struct {
	list []request
	// err says why .note.dlopen could not be read.
	err error
}

func readRequests(shared *objfile.Shared) requests {
	notes, err := shared.DlopenNotes()
	found := requests{err: err}
	// A name that the file has for another reason says nothing about dlopen.
	accounted := []string{stemOf(shared.SONAME), stemOf(shared.Path)}
	for _, name := range shared.Needed {
		accounted = append(accounted, stemOf(name))
	}
	for _, note := range notes {
		r := request{names: note.SONAMEs, priority: note.Priority, feature: note.Feature}
		for _, name := range r.names {
			accounted = append(accounted, stemOf(name))
		}
		found.list = append(found.list, r)
	}
	position := map[string]int{}
	for _, name := range shared.LibraryStrings() {
		stem := stemOf(name)
		if slices.Contains(accounted, stem) || loader.IsCoreRuntime(name) || isFragment(name) {
			continue
		}
		at, known := position[stem]
		if !known {
			at, position[stem] = len(found.list), len(found.list)
			found.list = append(found.list, request{priority: inferred})
		}
		found.list[at].names = append(found.list[at].names, name)
	}
	// A bare name with a version is the one that a run-time package has.
	for _, at := range position {
		slices.SortStableFunc(found.list[at].names, func(x, y string) int { return unlikeliness(x) - unlikeliness(y) })
	}
	return found
}

// isFragment recognises the end of a path, such as "/libx.so", which the program joins to a folder of its own.
func isFragment(name string) bool {
	return strings.Contains(name, "/") && !strings.HasPrefix(name, "$") && (!path.IsAbs(name) || path.Dir(name) == "/")
}

func unlikeliness(name string) (rank int) {
	if strings.Contains(name, "/") {
		rank += 2
	}
	if strings.HasSuffix(name, ".so") {
		rank++
	}
	return rank
}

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
	list, known := a.outsideRequests[caller.Shared]
	if !known && !loader.IsCoreRuntime(caller.Name) && !a.hostProvides(caller.Name) {
		list = readRequests(caller.Shared).list
		a.outsideRequests[caller.Shared] = list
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
		if found := a.providers(name, caller.Shared); len(found) > 0 && path.Base(name) == name {
			return name, &found[0]
		}
	}
	return r.names[0], nil
}
