package linker

import (
	"cmp"
	"fmt"
	"slices"
)

// Version is a major and minor version. The zero Version stands for the newest.
type Version [2]int

func (v Version) less(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

func (v Version) orNewest() Version { return cmp.Or(v, Version{1 << 30}) }

// measured holds the versions against which the behaviours were tested, in order. Between two of them, a boundary in
// the table is an estimate. Those of GNU ld, gold and lld are all at measured versions.
var measured = map[Kind][]Version{Mold: {{1, 10}, {2, 40}}}

// doubtUnmeasuredVersion keeps a problem certain only if the measured versions on either side have it too.
func (l *Link) doubtUnmeasuredVersion() {
	id := l.setting.Linker
	versions, version := measured[id.Kind], id.Version.orNewest()
	at, exact := slices.BinarySearchFunc(versions, version, func(a, b Version) int { return slices.Compare(a[:], b[:]) })
	if exact || at == 0 {
		return
	}
	for _, end := range versions[at-1 : min(at+1, len(versions))] {
		does := behavioursOf(id.Kind, end)
		if does == l.does || !slices.ContainsFunc(l.Problems, func(p Problem) bool { return p.Doubt == "" }) {
			continue
		}
		shared := map[problemKey]bool{}
		for _, p := range replay(l.line, l.setting, does).Problems {
			shared[keyOf(&p)] = p.Doubt == ""
		}
		for i := range l.Problems {
			if p := &l.Problems[i]; p.Doubt == "" && !shared[keyOf(p)] {
				p.Doubt = fmt.Sprintf("%s %d.%d accepts this, and version %d.%d has not been measured", id.Kind.Title(), end[0], end[1], version[0], version[1])
			}
		}
	}
}

type problemKey struct {
	kind         ProblemKind
	symbol, name string
}

func keyOf(p *Problem) problemKey { return problemKey{p.Kind, p.Symbol, p.Name} }
