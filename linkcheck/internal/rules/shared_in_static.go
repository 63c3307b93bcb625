package rules

import "linkgraph/linkcheck/internal/linker"

var sharedInStatic = &Rule{
	Name:    "shared-library-in-static-link",
	Summary: "A link with -static or -Bstatic is given a shared library by its path.",
	Explanation: `-static changes which file -lNAME finds, but CMake names targets and the results of find_library by
their full paths. The linker then has a shared library that it may not use.`,
	diagnose: diagnoseSharedInStatic,
}

func diagnoseSharedInStatic(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.SharedInStaticLink {
		return nil
	}
	return &cause{key: f.user.path, describe: func(group) account {
		static := q.sourceOf(f.link.Target, "-Bstatic")
		if static.stack == nil {
			static = q.sourceOf(f.link.Target, "-static")
		}
		told := account{
			reason: q.fileName(f.user.path) + " is a shared library, but the link is static", libraries: []string{f.User.Input.Spelled},
			at: q.edgeTo(f.link.Target, f.user.target), notes: []string{chain(q.path(f.link.Target, f.user.target))},
			related:  []relation{{"the link is made static here", static.stack}},
			remedies: []remedy{newRemedy("link its static form: set CMAKE_FIND_LIBRARY_SUFFIXES to .a before find_library, and clear the cached result")},
		}
		if q.builds(f.user.target) {
			told.remedies = []remedy{newRemedy("build " + f.user.target.Name + " as STATIC, or link dynamically")}
		}
		return told
	}}
}
