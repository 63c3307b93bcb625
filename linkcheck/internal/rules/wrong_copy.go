package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/patch"
)

var wrongCopy = &Rule{
	Name:    "wrong-copy",
	Summary: "Two libraries have the same name, and the search finds the one that lacks the symbol.",
	Explanation: `The first file with the right name ends a search, whatever it holds. The rule covers -lNAME, GNU
ld's search for DT_NEEDED entries and the loader's. The finding names the copy that wins, why it
does, and the copy that has the symbol.`,
	diagnose: diagnoseWrongCopy,
}

func diagnoseWrongCopy(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() {
		return nil
	}
	if why := q.wrongCopyLoaded(f); why != nil {
		return why
	}
	if why := q.wrongCopyByName(f); why != nil {
		return why
	}
	return q.wrongCopyNeeded(f)
}

// wrongCopyByName recognises a -l option that finds another file first.
func (q *inquiry) wrongCopyByName(f *failure) *cause {
	for _, in := range q.inputs(f.home) {
		if !strings.HasPrefix(in.Spelled, "-l") || in.Script != "" || q.defines(in.Path, f.Symbol) {
			continue
		}
		for _, dir := range q.searchDirs(f) {
			for _, suffix := range []string{".so", ".a"} {
				if right := filepath.Join(dir, "lib"+in.Spelled[2:]+suffix); q.defines(right, f.Symbol) && dir != filepath.Dir(in.Path) {
					return &cause{key: in.Path, describe: func(g group) account { return q.describeWrongCopy(g, in, right) }}
				}
			}
		}
	}
	return nil
}

func (q *inquiry) describeWrongCopy(g group, in *linker.Input, right string) account {
	home := g[0].homeTarget()
	told := account{
		reason: in.Spelled + " finds the wrong copy", libraries: []string{in.Spelled}, searched: q.searchDirs(g[0]),
		notes: []string{q.uses(g), fmt.Sprintf("%s wins because its directory is searched first. The copy that has %s is %s.", in.Path, g.it(), right)},
	}
	item := q.fileSpelling(right, q.TargetAt(right))
	for _, dir := range []string{filepath.Dir(in.Path), q.Plan.Relative(filepath.Dir(in.Path))} {
		if source := q.sourceOf(home, dir); source.stack != nil && told.related == nil {
			told.related = []relation{{"this directory comes first", source.stack}}
		}
	}
	if told.at = q.edgeTo(home, q.rawItem(in.Spelled)); told.at.item != "" {
		told.at.label = "is searched for by name"
		told.remedies = []remedy{newRemedy("link "+item+" itself, not a name", patch.ReplaceItem{Stack: told.at.stack, Old: told.at.item, New: item})}
	}
	told.remedies = append(told.remedies, linkDirectly(g.homes(), item))
	return told
}

// wrongCopyNeeded recognises the same in GNU ld's search for a DT_NEEDED entry.
func (q *inquiry) wrongCopyNeeded(f *failure) *cause {
	for _, in := range q.inputs(f.link) {
		if in.NeededBy == nil || in.Module().Defines(f.Symbol) {
			continue
		}
		if right := q.withSONAME(in.Spelled, f.user); right != nil && right.Defines(f.Symbol) {
			return &cause{key: in.Path, describe: func(g group) account {
				target := q.TargetAt(right.Path)
				told := account{
					reason: "ld finds the wrong " + in.Spelled, at: q.edgeTo(f.link.Target, target), libraries: []string{in.Spelled},
					notes: []string{q.uses(g), fmt.Sprintf("Following DT_NEEDED, ld comes to %s first. The copy that has %s is %s.", in.Path, g.it(), right.Path)},
				}
				if stops := q.stops(g.targets(), target); len(stops) > 0 {
					told.remedies = []remedy{q.passOn(stops)}
				}
				return told
			}}
		}
	}
	return nil
}

// wrongCopyLoaded recognises a library that had the symbol at link time, while the loader takes another file.
func (q *inquiry) wrongCopyLoaded(f *failure) *cause {
	if f.process == nil {
		return nil
	}
	for _, needed := range f.user.shared.Needed {
		right := q.withSONAME(needed, f.user)
		at := slices.IndexFunc(f.process.Objects, func(o *loader.Object) bool { return o.Name == needed })
		if at < 0 || right == nil || right == f.process.Objects[at].Module || !right.Defines(f.Symbol) {
			continue
		}
		loaded := f.process.Objects[at]
		return &cause{key: loaded.Path, describe: func(g group) account {
			return account{
				reason: "the loader finds the wrong " + needed, at: q.edgeTo(f.link.Target, q.TargetAt(right.Path)), libraries: []string{needed},
				notes:    []string{q.uses(g), fmt.Sprintf("%s wins through %s. The copy that has %s is %s.", loaded.Path, loaded.Found.Rule, g.it(), right.Path)},
				remedies: []remedy{newRemedy(fmt.Sprintf("put %s before %s in the search path, or remove the old copy", filepath.Dir(right.Path), loaded.Found.Dir))},
			}
		}}
	}
	return nil
}
