package compiler

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/lists"
)

// Difference is how two commands for one source differ, where that is by macros and include folders alone.
type Difference struct {
	// Macros have another value in one command, or none.
	Macros []string
	// Dirs are searched by one command only, or in another order.
	Dirs []string
}

// Compare returns false if the commands differ in any other way that can change a symbol.
func Compare(a, b *Command) (d Difference, ok bool) {
	same := func(part func(*Command) []option) bool { return slices.Equal(wordsOf(part(a)), wordsOf(part(b))) }
	forced := func(c *Command) []option { return c.withRole(forcedInclude) }
	if a.Source != b.Source || a.driver != b.driver || !slices.Equal(a.transformers(), b.transformers()) || !same((*Command).codegen) || !same(forced) {
		return d, false
	}
	before, after := a.Macros(), b.Macros()
	for _, name := range lists.Sorted(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))) {
		if before[name] != after[name] {
			d.Macros = append(d.Macros, name)
		}
	}
	first, second := a.searchPath(), b.searchPath()
	shared := func(own, other []option) []option {
		return slices.DeleteFunc(slices.Clone(own), func(o option) bool { return !slices.Contains(other, o) })
	}
	common := shared(first, second)
	if !slices.Equal(common, shared(second, first)) {
		common = nil
	}
	for _, o := range slices.Concat(first, second) {
		if !slices.Contains(common, o) {
			d.Dirs = append(d.Dirs, o.value)
		}
	}
	return d, !slices.ContainsFunc(d.Dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// transformers returns the launcher, unless it is one that leaves the compiler's work as it is.
func (c *Command) transformers() []string {
	if len(c.launcher) == 1 && slices.Contains([]string{"ccache", "sccache", "distcc", "icecc"}, filepath.Base(c.launcher[0])) {
		return nil
	}
	return c.launcher
}

// Macros returns, by name, the options that define or undefine each macro, in order.
func (c *Command) Macros() map[string]string {
	macros := map[string]string{}
	for _, o := range c.withRole(macro) {
		name := o.value[:strings.IndexAny(o.value+"=", "=(")]
		macros[name] += o.name + o.value + "\n"
	}
	return macros
}

func (c *Command) searchPath() []option {
	return lists.Distinct(c.withRole(search), func(o option) option { return option{name: strings.TrimSuffix(o.name, "="), value: o.value} })
}
