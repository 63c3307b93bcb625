package link

import (
	"fmt"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/rules/load"
)

// wrongCopy covers the linker's two searches.
var wrongCopy = rule{load.WrongCopy.Check, diagnoseWrongCopy}

func diagnoseWrongCopy(p *pass, f *failure) *cause {
	if !f.LacksSymbol() {
		return nil
	}
	if why := wrongCopyByName(p, f); why != nil {
		return why
	}
	return wrongCopyNeeded(p, f)
}

// wrongCopyByName recognises a -l option that finds another file first.
func wrongCopyByName(p *pass, f *failure) *cause {
	for _, in := range f.Home.Inputs() {
		if !strings.HasPrefix(in.Spelled, "-l") || in.Script != "" || p.Libraries.Defines(in.Path, f.Symbol) {
			continue
		}
		for _, dir := range p.Providers.SearchDirs(f) {
			for _, suffix := range []string{".so", ".a"} {
				if right := filepath.Join(dir, "lib"+in.Spelled[2:]+suffix); p.Libraries.Defines(right, f.Symbol) && dir != filepath.Dir(in.Path) {
					return &cause{key: in.Path, describe: func(g group) diagnostic { return describeWrongCopy(p, g, in, right) }}
				}
			}
		}
	}
	return nil
}

func describeWrongCopy(p *pass, g group, in *linker.Input, right string) diagnostic {
	home := g[0].Home.Target
	d := diagnostic{
		reason: in.Spelled + " finds the wrong copy", libraries: []string{in.Spelled}, searched: p.Providers.SearchDirs(g[0]),
		notes: []string{p.uses(g), fmt.Sprintf("%s wins because its directory is searched first. The copy that has %s is %s.", in.Path, g.it(), right)},
	}
	item := p.fileSpelling(right, p.TargetAt(right))
	for _, dir := range []string{filepath.Dir(in.Path), p.Plan.Relative(filepath.Dir(in.Path))} {
		if source := p.Commands.SourceOf(home, dir); source.Stack != nil && d.related == nil {
			d.related = []relation{{"this directory comes first", source.Stack}}
		}
	}
	if d.at = p.edgeTo(home, p.Libraries.RawItem(in.Spelled)); d.at.Item != "" {
		d.at.Label = "is searched for by name"
		d.fixes = []fix{newFix("link "+item+" itself, not a name", patch.ReplaceItem{Stack: d.at.Stack, Old: d.at.Item, New: item})}
	}
	d.fixes = append(d.fixes, linkDirectly(g.homes(), item))
	return d
}

// wrongCopyNeeded recognises the same in GNU ld's search for a DT_NEEDED entry.
func wrongCopyNeeded(p *pass, f *failure) *cause {
	for _, in := range f.Link.Inputs() {
		if in.NeededBy == nil || in.Module().Defines(f.Symbol) {
			continue
		}
		if right := p.Libraries.WithSONAME(in.Spelled, f.User); right != nil && right.Defines(f.Symbol) {
			return &cause{key: in.Path, describe: func(g group) diagnostic {
				target := p.TargetAt(right.Path)
				d := diagnostic{
					reason: "ld finds the wrong " + in.Spelled, at: p.edgeTo(f.Link.Target, target), libraries: []string{in.Spelled},
					notes: []string{p.uses(g), fmt.Sprintf("Following DT_NEEDED, ld comes to %s first. The copy that has %s is %s.", in.Path, g.it(), right.Path)},
				}
				if stops := p.Routes.Stops(g.targets(), target); len(stops) > 0 {
					d.fixes = []fix{p.passOn(stops)}
				}
				return d
			}}
		}
	}
	return nil
}
