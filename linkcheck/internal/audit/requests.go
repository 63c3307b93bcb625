package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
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

func readRequests(shared *objfile.Module) requests {
	notes, err := shared.DlopenNotes()
	found := requests{err: err}
	// A name that the file has for another reason says nothing about dlopen.
	accounted := []string{load.Stem(shared.SONAME), load.Stem(shared.Path)}
	for _, name := range shared.Needed {
		accounted = append(accounted, load.Stem(name))
	}
	for _, note := range notes {
		r := request{names: note.SONAMEs, priority: note.Priority, feature: note.Feature}
		for _, name := range r.names {
			accounted = append(accounted, load.Stem(name))
		}
		found.list = append(found.list, r)
	}
	position := map[string]int{}
	for _, name := range shared.LibraryStrings() {
		stem := load.Stem(name)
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
