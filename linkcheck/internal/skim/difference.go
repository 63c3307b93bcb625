package skim

import (
	"context"
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/ternary"
)

// Difference is what the listfiles say on another system, against what they say on Linux.
type Difference struct{ here, there *run }

// Compare reads the listfiles for a system.
func (reader *Reader) Compare(ctx context.Context, system System) *Difference {
	return &Difference{reader.linux, reader.run(ctx, system)}
}

// Obstacle says why nothing can be said of the system, or returns "".
func (d *Difference) Obstacle() string {
	if d.here.gaveUp || d.there.gaveUp {
		return "the listfiles take too many steps to follow"
	}
	for _, line := range d.there.refusals {
		if !slices.Contains(d.here.refusals, line) {
			return "the project refuses it at " + line
		}
	}
	return ""
}

// Saw reports whether the command that makes a target on Linux was read.
func (d *Difference) Saw(target string) bool { return d.here.target(target).get(Type) != nil }

// Makes reports whether the project may make a target there.
func (d *Difference) Makes(target string) bool { return d.there.target(target).get(Type) != nil }

// Change is a property's values on Linux and on the other system.
type Change struct{ Here, There map[string]ternary.Truth }

// Keeps says whether a value that the real tree has is there too.
func (c Change) Keeps(text string) ternary.Truth {
	if c.Here[text] != c.There[text] {
		return c.There[text]
	}
	if c.Here[text] == no {
		for other, is := range c.Here {
			if IsUnknown(other) && c.There[other] < is {
				return maybe
			}
		}
	}
	return yes
}

// Gained lists, in order, the values that are surer there than on Linux.
func (c Change) Gained() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.There)), func(text string) bool { return c.There[text] <= c.Here[text] })
}

// Differs reports whether there is any change.
func (c Change) Differs() bool { return !maps.Equal(c.Here, c.There) }

// Own compares a property as it is set on a target, or on a source file.
func (d *Difference) Own(target, property string) Change {
	return d.compare(property, func(r *run) map[string]truth { return r.own(target, property) })
}

// WithInherited adds what the target's libraries pass on.
func (d *Difference) WithInherited(target, property string) Change {
	return d.compare(property, func(r *run) map[string]truth { return r.withInherited(target, property) })
}

func (d *Difference) compare(property string, values func(*run) map[string]truth) Change {
	c := Change{values(d.here), values(d.there)}
	// What is set only there, on a target whose name is unknown, may be set on this one.
	if strays := (Change{d.here.own("", property), d.there.own("", property)}).Gained(); len(strays) > 0 && property != Type {
		c.There = maps.Clone(c.There)
		for _, text := range strays {
			c.There[text] = max(c.There[text], maybe)
		}
	}
	return c
}

func (r *run) own(name, property string) map[string]truth {
	return memo.Get(&r.gathered, [2]string{name, property}, func() map[string]truth {
		target, values := r.target(name), map[string]truth{}
		given := target.get(property)
		if property == LinkOptions {
			given = slices.Concat(given, target.get("LINK_FLAGS"))
		}
		for _, i := range r.evaluate(given) {
			for _, text := range r.normalise(strings.TrimPrefix(property, ForUsers), i.text, target) {
				values[text] = max(values[text], i.is)
			}
		}
		return values
	})
}

// normalise gives paths in full, targets by their own names, definitions without -D, and options word by word.
func (r *run) normalise(property, text string, target *scope) []string {
	switch {
	case property == Options || property == LinkOptions:
		return strings.Fields(strings.TrimPrefix(text, "SHELL:"))
	case property == Definitions && (strings.HasPrefix(text, "-D") || strings.HasPrefix(text, "/D")):
		return []string{text[2:]}
	case (property == Sources || property == IncludeDirs) && !IsUnknown(text) && r.target(text).get(Type) == nil:
		return []string{fspath.Absolute(target.get(sourceDir).String(), text)}
	case property == Libraries && r.aliases[text] != "":
		return []string{r.aliases[text]}
	}
	return []string{text}
}

// evaluate replaces generator expressions, each of which may span several items.
func (r *run) evaluate(v value) (plain value) {
	for len(v) > 0 {
		end, open, is := 0, 0, yes
		for ; end < len(v) && (end == 0 || open > 0); end++ {
			open, is = open+strings.Count(v[end].text, "$<")-strings.Count(v[end].text, ">"), min(is, v[end].is)
		}
		text := v[:end].String()
		if v = v[end:]; !strings.Contains(text, "$<") {
			plain = append(plain, item{text, is})
			continue
		}
		items, sure := cmakeparse.EvaluateFor(text, r.plan.Config, r.system.Name, r.system.Compiler)
		if IsUnknown(text) {
			// What is unknown was taken as true, and may be false.
			others, _ := cmakeparse.EvaluateFor(unknownText().ReplaceAllString(text, "0"), r.plan.Config, r.system.Name, r.system.Compiler)
			items, sure = append(items, others...), false
		}
		if !sure {
			is = maybe
		}
		for _, text := range items {
			plain = append(plain, item{text, is})
		}
	}
	return plain
}

var unknownText = memo.Regexp(unknownMark + `[0-9a-f]{8}`)

func (r *run) withInherited(name, property string) map[string]truth {
	values, reached := maps.Clone(r.own(name, property)), map[string]truth{name: yes}
	var follow func(from, edges string, reach truth)
	follow = func(from, edges string, reach truth) {
		for to, is := range r.own(from, edges) {
			if is = min(is, reach); is <= reached[to] || r.target(to) == nil || IsUnknown(to) {
				continue
			}
			reached[to] = is
			for text, has := range r.own(to, ForUsers+property) {
				values[text] = max(values[text], min(is, has))
			}
			follow(to, ForUsers+Libraries, is)
			if property == LinkOptions && r.own(to, Type)[string(graph.StaticLibrary)] == yes {
				follow(to, Libraries, is)
			}
		}
	}
	follow(name, Libraries, yes)
	return values
}
