// Package matrix chooses the configurations of a project that are worth judging, and says what sets the broken
// ones apart from the rest.
package matrix

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
)

// OwnName is the name of the row that departs in nothing from the user's tree.
const OwnName = "this tree"

// The names of the settings that are not cache variables. No variable that is varied starts with a dash.
const (
	Preset    = "--preset"
	Toolchain = "--toolchain"
)

// Setting is one way in which a row departs from the user's tree.
type Setting struct{ Name, Value string }

// IsVariable is false for a preset and a toolchain file.
func (s Setting) IsVariable() bool { return s.Name != Preset && s.Name != Toolchain }

// HoldsIn reports whether a plan's cache has the setting.
func (s Setting) HoldsIn(plan *build.Plan) bool {
	present := plan.Cache[s.Name]
	if IsBoolean(s.Value) && (IsBoolean(present) || s.Name == SharedLibs) {
		return build.IsTrue(s.Value) == build.IsTrue(present)
	}
	return s.IsVariable() && s.Value == present
}

func (s Setting) String() string {
	if s.IsVariable() {
		return s.Name + "=" + s.Value
	}
	return strings.TrimPrefix(s.Name, "--") + " " + s.Value
}

// Row is one configuration. The empty one is the tree's own.
type Row []Setting

func (r Row) String() string {
	if len(r) == 0 {
		return OwnName
	}
	words := make([]string, len(r))
	for i, setting := range r {
		words[i] = setting.String()
	}
	return strings.Join(words, " ")
}

// Variant returns the row as CMake is to be given it.
func (r Row) Variant() cmakeparse.Variant {
	variant := cmakeparse.Variant{Settings: map[string]string{}}
	for _, setting := range r {
		switch setting.Name {
		case Preset:
			variant.Preset = setting.Value
		case Toolchain:
			variant.Toolchain = setting.Value
		default:
			variant.Settings[setting.Name] = setting.Value
		}
	}
	return variant
}

// Sets reports whether the row gives a name any value.
func (r Row) Sets(name string) bool {
	return slices.ContainsFunc(r, func(s Setting) bool { return s.Name == name })
}

// Includes reports whether the row has all the settings of another.
func (r Row) Includes(part Row) bool { return len(part.Without(r)) == 0 }

// Without returns the settings that another row lacks.
func (r Row) Without(other Row) Row {
	return slices.DeleteFunc(slices.Clone(r), func(s Setting) bool { return slices.Contains(other, s) })
}

// SharedLibs is flipped whether or not a project declares it, since add_library obeys it anyway.
const SharedLibs = "BUILD_SHARED_LIBS"

// Flips returns the other value of each of a plan's options.
func Flips(plan *build.Plan) Row {
	var flips Row
	for _, option := range append(slices.Clone(plan.Options), build.Option{Name: SharedLibs, On: build.IsTrue(plan.Cache[SharedLibs])}) {
		value := "ON"
		if option.On {
			value = "OFF"
		}
		if !flips.Sets(option.Name) {
			flips = append(flips, Setting{option.Name, value})
		}
	}
	return flips
}

// Least returns the smallest parts of the broken rows that no sound row includes. It leaves a setting out only
// where another broken row shows that it is not needed, or the tree has it already.
func Least(plan *build.Plan, broken, sound []Row) []Row {
	var least []Row
	for _, row := range slices.SortedStableFunc(slices.Values(broken), func(a, b Row) int { return len(a) - len(b) }) {
		if slices.ContainsFunc(least, row.Includes) {
			continue
		}
		for _, setting := range slices.Backward(row) {
			rest := row.Without(Row{setting})
			needless := setting.HoldsIn(plan) ||
				slices.ContainsFunc(broken, func(other Row) bool { return other.Includes(rest) && !slices.Contains(other, setting) })
			if needless && len(rest) > 0 && !slices.ContainsFunc(sound, func(other Row) bool { return other.Includes(rest) }) {
				row = rest
			}
		}
		least = append(slices.DeleteFunc(least, func(other Row) bool { return other.Includes(row) }), row)
	}
	return least
}
