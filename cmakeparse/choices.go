package cmakeparse

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/trace"
)

// A cache does not say which entries the user set, and a copy of it would freeze the defaults that follow
// an option. So the project is configured afresh, and the first entry that comes out otherwise is taken for a
// choice, until none does.

const toolchainVariable = "CMAKE_TOOLCHAIN_FILE"

// mostSingleChoices is the number of runs after which all entries that still differ are taken at once.
const mostSingleChoices = 30

// settings are cache variables for the command line.
type settings map[string]setting

// setting has an empty Type if the project is to give it.
type setting struct{ Type, Value string }

func (s settings) args() []string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		args = append(args, "-D"+strings.TrimSuffix(name+":"+s[name].Type, ":")+"="+s[name].Value)
	}
	return args
}

// chooser works out the user's choices.
type chooser struct {
	variants *Variants
	entries  map[string]cacheEntry
	chosen   settings
	// picked holds the names that were chosen because they differed, in order.
	picked []string
	// The outcome of the last run. The record is nil if it failed.
	record  *record
	reached reached
}

// findChoices returns them with the record of a run that had them, which is nil if there was none.
func (v *Variants) findChoices(ctx context.Context) (settings, *record, error) {
	t := v.tree
	text, err := t.files.text(t.path(cacheFile))
	if err != nil {
		return nil, nil, err
	}
	c := &chooser{variants: v, entries: map[string]cacheEntry{}, chosen: settings{}}
	for entry := range cacheEntries(text) {
		c.entries[entry.name] = entry
		given := entry.undeclared || entry.kind == "UNINITIALIZED" || entry.name == toolchainVariable
		if fromPreset, set := t.preset.settings[entry.name]; given && (!set || fromPreset.Value != entry.value) {
			c.choose(entry.name)
		}
	}
	for round := 0; ; round++ {
		if err := c.run(ctx); err != nil {
			return nil, nil, err
		}
		other, lacking := c.differing()
		next := slices.Concat(other, lacking)
		if len(next) == 0 {
			break
		}
		if len(other) > 0 && round < mostSingleChoices {
			next = other[:1]
		}
		for _, name := range next {
			c.choose(name)
		}
		c.picked = append(c.picked, next...)
	}
	err = c.prune(ctx)
	return c.chosen, c.record, err
}

func (c *chooser) choose(name string) {
	entry := c.entries[name]
	chosen := setting{Value: entry.value}
	if entry.kind == "FILEPATH" || entry.undeclared && entry.kind != "UNINITIALIZED" {
		chosen.Type = entry.kind
	}
	// CMake quotes a value that ends in a blank.
	if strings.HasPrefix(entry.value, "'") && strings.HasSuffix(entry.value, " '") {
		chosen.Value = entry.value[1 : len(entry.value)-1]
	}
	c.chosen[name] = chosen
}

func (c *chooser) run(ctx context.Context) error {
	plan, err := c.variants.planRow(Variant{}, c.chosen)
	if err == nil {
		c.record, c.reached, err = c.variants.run(ctx, plan, nil)
	}
	_, refused := errors.AsType[*ConfigureError](err)
	if _, obstructed := errors.AsType[obstacleError](err); refused || obstructed {
		return nil
	}
	return err
}

// toolDetail matches what CMake finds by itself, given the compiler.
var toolDetail = lazyRegexp(`^CMAKE_(MAKE_PROGRAM|\w+_COMPILER)$`)

// differing returns the user's entries to which the last run gave another value, in the order in which it made
// them, and those that it did not make. It leaves out what is chosen already.
func (c *chooser) differing() (other, lacking []string) {
	position, hidden := map[string]int{}, map[string]bool{}
	for i, d := range slices.Backward(c.reached.definitions) {
		position[d.Name] = i - len(c.reached.definitions)
		hidden[d.Name] = hidden[d.Name] || d.Stack[0].Command == trace.DependentOption
	}
	for _, name := range slices.Sorted(maps.Keys(c.entries)) {
		entry := c.entries[name]
		_, isChosen := c.chosen[name]
		_, isOverridden := isolation[name]
		if isChosen || isOverridden || toolDetail().MatchString(name) || entry.kind == "STATIC" || entry.kind == "INTERNAL" && !hidden[name] {
			continue
		}
		if value, made := c.reached.cache[name]; !made {
			lacking = append(lacking, name)
		} else if value != entry.value {
			other = append(other, name)
		}
	}
	slices.SortStableFunc(other, func(a, b string) int { return position[a] - position[b] })
	return other, lacking
}

// prune drops the picks that the project overrules, and those that turn out to follow a later one.
func (c *chooser) prune(ctx context.Context) error {
	for i, name := range c.picked {
		if c.record == nil {
			break
		}
		wanted := c.entries[name].value
		if c.reached.cache[name] != wanted {
			delete(c.chosen, name)
			continue
		}
		mayFollow := func(d trace.Definition) bool { return d.Name == name && (d.Searched || d.Default == wanted) }
		if i == len(c.picked)-1 || !slices.ContainsFunc(c.reached.definitions, mayFollow) {
			continue
		}
		without := *c
		without.chosen = maps.Clone(c.chosen)
		delete(without.chosen, name)
		if err := without.run(ctx); err != nil {
			return err
		}
		if other, lacking := without.differing(); without.record != nil && len(other)+len(lacking) == 0 {
			*c = without
		}
	}
	return nil
}
