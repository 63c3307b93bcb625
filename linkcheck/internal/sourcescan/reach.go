package sourcescan

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// The rest of this package guesses which branches are compiled. Reach proves that some are not, from the one
// thing that is certain without preprocessing: a macro that no reachable line defines is never defined.

// Groups is a file, with the branch that each of its lines is in. It is safe for concurrent use.
type Groups struct {
	// flat is set if the conditionals cannot be followed.
	flat   bool
	pieces []placedPiece
	byName memo.Table[string, []placedPiece]
}

// placedPiece is in a group, which is nil outside any. A test belongs to the group that it opens.
type placedPiece struct {
	*piece
	in *group
}

// group is the lines from one #if, #elif or #else to the next.
type group struct {
	test            *piece
	outer, previous *group
}

// ReadGroups takes a file's text.
func ReadGroups(text string) *Groups {
	g := &Groups{flat: strings.Contains(text, "%:") || strings.Contains(text, "??=") || strings.Contains(text, "??/")}
	var in *group
	for _, p := range parseFile("", text).pieces {
		switch {
		case p.nesting() > 0:
			in = &group{test: p, outer: in}
		case in == nil && (p.nesting() < 0 || p.isAlternative()):
			g.flat = true
		case p.nesting() < 0:
			in = in.outer
		case p.isAlternative():
			in = &group{test: p, outer: in.outer, previous: in}
		}
		g.pieces = append(g.pieces, placedPiece{p, in})
	}
	g.flat = g.flat || in != nil
	return g
}

// naming also looks into strings, which _Pragma expands.
func (g *Groups) naming(name string) []placedPiece {
	names := func(t token) bool { return t.text == name || t.kind == literal && strings.Contains(t.text, name) }
	return g.byName.Get(name, func() (found []placedPiece) {
		for _, p := range g.pieces {
			if slices.ContainsFunc(p.tokens, names) || p.macro != nil && (p.macro.name == name || slices.ContainsFunc(p.macro.body, names)) {
				found = append(found, p)
			}
		}
		return found
	})
}

// Reach is about one compile. It is not for concurrent use.
type Reach struct {
	// Naming returns those of the files that the compile reads which may hold a name.
	Naming func(name string) []*Groups
	// Given reports whether a macro may be defined by anything but those files as they are.
	Given func(name string) bool

	// asked holds the macros that are being looked into.
	asked map[string]bool
	steps int
}

// mostReachSteps bounds the search through macros that guard each other. Past it, any may be defined.
const mostReachSteps = 500

// Sees reports whether the text that a file gives could depend on a macro, which must be Given.
func (r *Reach) Sees(file *Groups, name string) bool {
	return file.flat || slices.ContainsFunc(file.naming(name), func(p placedPiece) bool {
		if p.in != nil && p.in.test == p.piece {
			return r.isTested(p.in) && r.test(p.piece) == maybe
		}
		return r.isEntered(p.in)
	})
}

func (r *Reach) isEntered(g *group) bool { return g == nil || r.test(g.test) != no && r.isTested(g) }

func (r *Reach) isTested(g *group) bool {
	for earlier := g.previous; earlier != nil; earlier = earlier.previous {
		if r.test(earlier.test) == yes {
			return false
		}
	}
	return r.isEntered(g.outer)
}

// test gives up on any name that would be expanded, since that can bring in operators too.
func (r *Reach) test(p *piece) truth {
	known := macros{}
	for i, t := range p.tokens {
		isOperand := strings.HasSuffix(p.directive, "def") && i == 0 || i > 0 && p.tokens[i-1].text == "defined" ||
			i > 1 && p.tokens[i-1].text == "(" && p.tokens[i-2].text == "defined"
		switch {
		case t.kind == identifier && isOperand:
			known[t.text] = binding{defined: r.defined(t.text)}
		case !slices.Contains([]string{"defined", "(", ")", "!", "&&", "||", "0", "1"}, t.text):
			return maybe
		}
	}
	return known.test(p)
}

// defined is no or maybe. The first definition of a macro is reached while it is undefined, and so a macro
// that is being looked into counts as that.
func (r *Reach) defined(name string) truth {
	if r.asked[name] {
		return no
	}
	if r.steps++; r.steps > mostReachSteps || isReserved(name) || r.Given(name) {
		return maybe
	}
	if r.asked == nil {
		r.asked = map[string]bool{}
	}
	r.asked[name] = true
	defer delete(r.asked, name)
	defines := func(p placedPiece) bool { return p.macro != nil && p.macro.name == name && r.isEntered(p.in) }
	if slices.ContainsFunc(r.Naming(name), func(file *Groups) bool { return file.flat || slices.ContainsFunc(file.naming(name), defines) }) {
		return maybe
	}
	return no
}
