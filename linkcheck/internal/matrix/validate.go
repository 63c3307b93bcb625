package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"linkgraph/graph/build"
)

const buildType = "CMAKE_BUILD_TYPE"

// Validate refuses the values that CMake would take without a word, and read as something else.
func Validate(plan *build.Plan, presets func() []string, rows []Row) error {
	options, seen := Flips(plan), map[Setting]bool{}
	for _, setting := range slices.Concat(rows...) {
		if seen[setting] {
			continue
		}
		seen[setting] = true
		present := plan.Cache[setting.Name]
		switch {
		case setting.Name == Preset && !slices.Contains(presets(), setting.Value):
			return fmt.Errorf("no configure preset is named %q; the project has %s", setting.Value, cmp.Or(strings.Join(presets(), ", "), "none"))
		case setting.Name == Toolchain:
			if info, err := os.Stat(setting.Value); err != nil || !info.Mode().IsRegular() {
				return fmt.Errorf("there is no toolchain file at %s", setting.Value)
			}
		case setting.Name == buildType && !isBuildType(plan, setting.Value):
			return fmt.Errorf("%s: the tree has no flags for such a build type; CMake's own are Debug, Release, RelWithDebInfo and MinSizeRel", setting)
		case options.Sets(setting.Name) && !IsBoolean(setting.Value) && setting.Value != present && (present == "" || IsBoolean(present)):
			return fmt.Errorf("%s: the option takes ON or OFF", setting)
		case strings.HasPrefix(setting.Name, "CMAKE_") && IsBoolean(setting.Value) && present != "" && !IsBoolean(present):
			return fmt.Errorf("%s is not ON or OFF; give its values, as %[1]s=V1,V2", setting.Name)
		}
	}
	return nil
}

func isBuildType(plan *build.Plan, name string) bool {
	if name == "" || strings.EqualFold(name, "None") || strings.EqualFold(name, plan.Config) {
		return true
	}
	isFlags := func(variable string) bool { return strings.HasSuffix(variable, "_FLAGS_"+strings.ToUpper(name)) }
	return slices.ContainsFunc(slices.Collect(maps.Keys(plan.Cache)), isFlags) ||
		slices.ContainsFunc(plan.Calls, func(call build.Call) bool { return slices.ContainsFunc(call.Args, isFlags) })
}

// Unused is the error for a variable that CMake never reads.
func Unused(plan *build.Plan, name string) error {
	nearest, least := "", len(name)/3+1
	for _, known := range append(slices.Sorted(maps.Keys(plan.Cache)), SharedLibs) {
		if distance := levenshtein.ComputeDistance(strings.ToUpper(name), strings.ToUpper(known)); distance < least {
			nearest, least = known, distance
		}
	}
	if nearest == "" {
		return fmt.Errorf("cannot vary %s: the project never reads it; `linkgraph matrix --list` shows its options", name)
	}
	return fmt.Errorf("cannot vary %s: the project never reads it; did you mean %s?", name, nearest)
}
