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

// measured holds the oldest and newest version against which the behaviours were tested. Where the two
// differ, the boundary in the table is an estimate.
var measured = map[Kind][2]Version{
	BFD: {{2, 40}, {2, 46}}, Gold: {{1, 16}, {1, 16}}, LLD: {{14, 0}, {22, 1}}, Mold: {{1, 10}, {2, 40}},
}

// doubtUnmeasuredVersion keeps a problem certain only if the measured versions on either side have it too.
func (l *Link) doubtUnmeasuredVersion() {
	id := l.setting.Linker
	ends, version := measured[id.Kind], id.Version.orNewest()
	if !ends[0].less(version) || !version.less(ends[1]) {
		return
	}
	for _, end := range ends {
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
