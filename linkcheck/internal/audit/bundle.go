package audit

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Copy is a library that a bundle lacks, under the name by which it is asked for.
type Copy struct{ Name, From string }

// Lacking lists what a folder needs from Options.Search to be self-contained, sorted by name. Of the
// libraries opened at run time it takes the required ones, or with optional all of them.
func Lacking(ctx context.Context, dir string, options Options, optional bool) ([]Copy, error) {
	options.SelfContained, options.Shallow = true, true
	var copies []Copy
	err := analyse(ctx, []string{dir}, options, func(l *loads, _ installPlan) error {
		if err := l.onlyELF(); err != nil {
			return err
		}
		want := func(name, from string) {
			known := slices.ContainsFunc(copies, func(c Copy) bool { return c.Name == name })
			if !known && path.Base(name) == name && !l.fromHost(name) && !l.contains(l.realPath(from)) {
				copies = append(copies, Copy{strings.Clone(name), from})
			}
		}
		for _, s := range l.contexts {
			for _, missing := range s.Missing {
				if missing.StandIn != nil && (optional || !l.hypothetical(s)) {
					want(missing.Name, missing.StandIn.Path)
				}
			}
		}
		for _, failed := range l.unopened {
			if name, p := l.providers.forRequest(failed.request, failed.caller); p != nil && (optional || failed.priority == required && !l.hypothetical(failed.in)) {
				want(name, p.Path)
			}
		}
		return nil
	})
	slices.SortFunc(copies, func(x, y Copy) int { return strings.Compare(x.Name, y.Name) })
	return copies, err
}

// hypothetical reports whether a context stems from an optional library that is not shipped.
func (l *loads) hypothetical(s *loadContext) bool {
	return s != nil && (s.kind == opened && !s.certain && l.binaryOf(s.entry) == nil || l.hypothetical(s.host))
}
