package sourcescan

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/ternary"
)

type truth = ternary.Truth

const no, maybe, yes = ternary.No, ternary.Maybe, ternary.Yes

// foreignMacros are never defined when compiling for Linux.
var foreignMacros = []string{
	"_WIN32", "_WIN64", "__WIN32__", "_WINDOWS", "_WIN32_WCE", "_MSC_VER", "_MSC_FULL_VER", "_MSVC_LANG",
	"__MINGW32__", "__MINGW64__", "__CYGWIN__", "__MSYS__", "__BORLANDC__", "__WATCOMC__", "__OS2__",
	"__APPLE__", "__MACH__", "__FreeBSD__", "__NetBSD__", "__OpenBSD__", "__DragonFly__", "__ANDROID__",
	"__sun", "__sun__", "_AIX", "__hpux", "__MVS__", "__PASE__", "__HAIKU__", "__QNX__", "__QNXNTO__",
	"__Fuchsia__", "__VXWORKS__", "__EMSCRIPTEN__", "__wasm__", "__wasi__",
}

// isReserved reports whether the compiler or its library may have defined a name.
func isReserved(name string) bool {
	return len(name) > 1 && name[0] == '_' && (name[1] == '_' || name[1] >= 'A' && name[1] <= 'Z')
}

// macros holds what a unit has seen defined and undefined so far.
type macros map[string]binding

type binding struct {
	defined truth
	macro   *macro // nil unless the definition is certain
}

func (m macros) defined(name string) truth {
	if b, seen := m[name]; seen {
		return b.defined
	}
	if isReserved(name) && !slices.Contains(foreignMacros, name) {
		return maybe
	}
	return no
}

func (m macros) define(definition *macro, reach truth) {
	if reach == yes {
		m[definition.name] = binding{yes, definition}
		return
	}
	m[definition.name] = binding{defined: max(m.defined(definition.name), maybe)}
}

func (m macros) undefine(name string, reach truth) {
	m[name] = binding{defined: min(m.defined(name), reach.Not())}
}

// replaces reports whether a name never reaches the compiler, as when a port renames another API's functions.
func (m macros) replaces(name string) bool {
	definition := m[name].macro
	return definition != nil && !holds(definition.body, name)
}

// conditionals tracks whether the present line of a file is compiled.
type conditionals struct {
	reach truth
	open  []conditional
}

type conditional struct {
	outer truth
	taken truth // whether an earlier branch was
	// decider is the last test that was evaluated, or else the first.
	decider *piece
}

// step follows a conditional directive. It returns false for any other piece.
func (c *conditionals) step(p *piece, m macros) bool {
	switch {
	case p.nesting() > 0:
		c.open = append(c.open, conditional{outer: c.reach, decider: p})
	case p.nesting() == 0 && !p.isAlternative():
		return false
	case len(c.open) == 0:
		return true
	}
	top := &c.open[len(c.open)-1]
	if p.nesting() < 0 {
		c.reach, c.open = top.outer, c.open[:len(c.open)-1]
		return true
	}
	if c.reach = min(top.outer, top.taken.Not()); c.reach != no {
		test := m.test(p)
		top.decider = p
		c.reach, top.taken = min(c.reach, test), max(top.taken, test)
	}
	return true
}

func (m macros) test(p *piece) truth {
	switch {
	case p.directive == "else":
		return yes
	case len(p.tokens) == 0:
		return maybe
	case strings.HasSuffix(p.directive, "ndef"):
		return m.defined(p.tokens[0].text).Not()
	case strings.HasSuffix(p.directive, "def"):
		return m.defined(p.tokens[0].text)
	}
	return evaluate(p.tokens, m)
}
