package platform

import (
	"maps"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/skim"
)

// kindOf says what a target is there, and how surely it is built as that.
func (p *port) kindOf(target *graph.Target) (graph.Type, truth) {
	change := p.listfiles.Own(target.Name, skim.Type)
	switch {
	case !change.Differs():
		return target.Type, yes
	case len(change.There) == 0:
		return target.Type, no
	case change.There[string(graph.StaticLibrary)] == yes:
		return graph.StaticLibrary, yes
	case change.There[string(target.Type)] == yes:
		return target.Type, yes
	}
	return target.Type, maybe
}

// isOpaque reports whether commands that were not read may have set a target up for the system.
func (p *port) isOpaque(target *graph.Target) bool {
	return !p.listfiles.Saw(target.Name) || len(p.listfiles.Own(target.Name, skim.Unread).There) > 0
}

// isOn reads a Boolean property.
func (p *port) isOn(target *graph.Target, property string) (on truth) {
	for text, is := range p.listfiles.Own(target.Name, property).There {
		if skim.IsUnknown(text) {
			on = max(on, maybe)
		} else if build.IsTrue(text) {
			on = max(on, is)
		}
	}
	return on
}

// closure is what a link gets from the graph there.
type closure struct {
	// built are the project's targets, nearest first.
	built []*graph.Target
	reach map[*graph.Target]truth
	// stated are the raw items that the listfiles surely give, and flags all that may be options.
	stated, flags []string
	// open is set if it may have a target that is not known here, and foreign if it may have another project's
	// library that the Linux link lacks.
	open, foreign bool
}

func (p *port) closure(root *graph.Target) *closure {
	return memo.Get(&p.closures, root, func() *closure {
		c := &closure{reach: map[*graph.Target]truth{root: yes}}
		p.follow(c, root, true)
		return c
	})
}

// follow adds a target's own items, or else those that it passes on.
func (p *port) follow(c *closure, from *graph.Target, own bool) {
	kind, _ := p.kindOf(from)
	passesAll := kind == graph.StaticLibrary || kind == graph.ObjectLibrary
	change := p.listfiles.Own(from.Name, skim.Libraries)
	if passed := p.listfiles.Own(from.Name, skim.ForUsers+skim.Libraries); !own && passesAll {
		change = skim.Change{Here: union(change.Here, passed.Here), There: union(change.There, passed.There)}
	} else if !own {
		change = passed
	}
	reach := c.reach[from]
	for _, edge := range p.Plan.Graph.From(from) {
		if own && edge.Own() || !own && (edge.Propagates() || passesAll && !edge.Sealed) {
			p.reach(c, edge.To, min(reach, change.Keeps(edge.To.Name)))
			if edge.To.Type.IsRaw() && min(reach, change.There[edge.To.Name]) == yes {
				c.stated = append(c.stated, edge.To.Name)
			}
		}
	}
	for _, item := range change.Gained() {
		switch target := p.Plan.Graph.Find(item); {
		case p.Builds(target) || target != nil && target.Type == graph.InterfaceLibrary && !target.Imported:
			p.reach(c, target, min(reach, change.There[item]))
		case skim.IsUnknown(item) || p.listfiles.Makes(item):
			c.open = true
		case strings.HasPrefix(item, "-") && !strings.HasPrefix(item, "-l") && !strings.HasPrefix(item, "-framework"), strings.HasPrefix(item, "/") && !strings.Contains(item[1:], "/"):
			c.flags = append(c.flags, item)
		default:
			c.foreign = true
		}
	}
}

func (p *port) reach(c *closure, target *graph.Target, reach truth) {
	_, built := p.kindOf(target)
	if reach = min(reach, built); reach <= c.reach[target] {
		return
	}
	switch {
	case c.reach[target] != no:
	case p.Builds(target):
		c.built = append(c.built, target)
	case target.Type == graph.RawFlag:
		c.flags = append(c.flags, target.Name)
	case target.Imported && target.File == "" && target.Name != "Threads::Threads":
		c.foreign = true // such as Python::Module, which is a library on Windows and an option on macOS
	}
	c.reach[target] = reach
	p.follow(c, target, false)
}

func union(a, b map[string]truth) map[string]truth {
	both := maps.Clone(a)
	for text, is := range b {
		both[text] = max(both[text], is)
	}
	return both
}

// findCycles marks the undefined symbols whose provider needs their user.
func (p *port) findCycles() {
	needs := map[*graph.Target][]*graph.Target{}
	for _, problem := range p.problems {
		if from := problem.Link.Target; problem.Kind == Undefined && problem.Library != nil && !slices.Contains(needs[from], problem.Library) {
			needs[from] = append(needs[from], problem.Library)
		}
	}
	for _, problem := range p.problems {
		if problem.Kind != Undefined || problem.Library == nil || problem.Library.Type != graph.SharedLibrary {
			continue
		}
		user := problem.Link.Target
		via := map[*graph.Target]*graph.Target{problem.Library: user}
		for queue := []*graph.Target{problem.Library}; len(queue) > 0 && via[user] == nil; queue = queue[1:] {
			for _, next := range slices.Concat(p.closure(queue[0]).built, needs[queue[0]]) {
				if via[next] == nil && next.Type == graph.SharedLibrary {
					via[next], queue = queue[0], append(queue, next)
				}
			}
		}
		for at := via[user]; at != nil && !slices.Contains(problem.Ring, user); at = via[at] {
			problem.Kind, problem.Ring = Cycle, slices.Insert(problem.Ring, 0, at)
		}
	}
}
