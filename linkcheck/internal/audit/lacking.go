package audit

import (
	"context"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

// Copy is a library that a bundle lacks, under the name by which it is asked for.
type Copy struct{ Name, From string }

// Lacking lists what a folder needs from Options.Search to be self-contained, sorted by name. Of the
// libraries opened at run time it takes the required ones, or with optional all of them.
func Lacking(ctx context.Context, dir string, options Options, optional bool) ([]Copy, error) {
	options.SelfContained = true
	var copies []Copy
	err := analyse(ctx, []string{dir}, options, func(a *auditor) error {
		want := func(name, from string) {
			known := slices.ContainsFunc(copies, func(c Copy) bool { return c.Name == name })
			if !known && path.Base(name) == name && !loader.IsCoreRuntime(name) && !a.hostProvides(name) && !a.contains(a.realPath(from)) {
				copies = append(copies, Copy{strings.Clone(name), from})
			}
		}
		for _, s := range a.scenes {
			for _, missing := range s.Missing {
				if missing.StandIn != nil && (optional || !a.hypothetical(s)) {
					want(missing.Name, missing.StandIn.Path)
				}
			}
		}
		for _, failed := range a.unopened {
			if name, p := a.providerFor(failed.request, failed.caller); p != nil && (optional || failed.priority == required && !a.hypothetical(failed.scene)) {
				want(name, p.path)
			}
		}
		return nil
	})
	slices.SortFunc(copies, func(x, y Copy) int { return strings.Compare(x.Name, y.Name) })
	return copies, err
}

// hypothetical reports whether a scene stems from an optional library that is not shipped.
func (a *auditor) hypothetical(s *scene) bool {
	return s != nil && (s.kind == opened && !s.certain && a.memberOf(s.entry) == nil || a.hypothetical(s.host))
}
