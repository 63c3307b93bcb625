package compiler

import (
	"bytes"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// Leeway says which differences between two compiles are overlooked, so that one may borrow the other's object.
type Leeway uint8

// The kinds of leeway. Each includes those before it.
const (
	Exact Leeway = iota
	// AnyPIC overlooks -fPIC and its kin, and attributes that ask for the visibility which a symbol has anyway.
	AnyPIC
	AnyVisibility
	// Leeways counts the kinds.
	Leeways
)

var picOption = memo.Regexp(`^-f(no-)?(pic|PIC|pie|PIE)$`)

// PICMacros are those that the options for position-independent code define.
var PICMacros = []string{"__pic__", "__PIC__", "__pie__", "__PIE__"}

// Relaxed returns the command without the options that a leeway overlooks.
func (c *Command) Relaxed(leeway Leeway) *Command {
	relaxed := *c
	relaxed.options = slices.DeleteFunc(slices.Clone(c.options), func(o option) bool {
		return leeway >= AnyPIC && picOption().MatchString(o.name) || leeway >= AnyVisibility && strings.HasPrefix(o.name, "-fvisibility")
	})
	return &relaxed
}

// RelaxText returns a squeezed text without the attributes that a leeway overlooks.
func (c *Command) RelaxText(text []byte, leeway Leeway) []byte {
	hides := slices.ContainsFunc(c.options, func(o option) bool {
		return strings.HasPrefix(o.name, "-fvisibility=") && o.name != "-fvisibility=default"
	})
	switch {
	case leeway == AnyVisibility:
		return dropVisibility(text, "")
	case leeway == AnyPIC && !hides && !bytes.Contains(text, []byte("push(hidden")) && !bytes.Contains(text, []byte(`("hidden")`)):
		return dropVisibility(text, "default")
	}
	return text
}

var visibilityAttribute = memo.Regexp(`^(?:__)?visibility(?:__)?\("(\w+)"\)\)\)`)

// dropVisibility removes the attributes that ask for one visibility, or with "" for any, as though they had never
// been in the squeezed text.
func dropVisibility(text []byte, only string) []byte {
	const start, longest = "__attribute__((", 40
	kept := make([]byte, 0, len(text))
	for {
		before, after, found := bytes.Cut(text, []byte(start))
		kept, text = append(kept, before...), after
		if !found {
			return kept
		}
		var m [][]byte
		if head := after[:min(len(after), longest)]; bytes.Contains(head, []byte("visibility")) {
			m = visibilityAttribute().FindSubmatch(head)
		}
		if m == nil || only != "" && string(m[1]) != only {
			kept = append(kept, start...)
			continue
		}
		text = after[len(m[0]):]
		if len(text) > 0 && standsAlone[text[0]] {
			kept = bytes.TrimSuffix(kept, []byte(" "))
		}
	}
}
