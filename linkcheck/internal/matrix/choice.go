package matrix

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"linkgraph/linkcheck/internal/memo"
)

// MostRows bounds a matrix, which grows as a product.
const MostRows = 10000

// ErrTooMany says that a choice gives more than MostRows.
var ErrTooMany = fmt.Errorf("that is more than the limit of %d configurations; vary less, lower the depth or skip some options", MostRows)

// Choice says which rows are wanted, as the flags and the settings do.
type Choice struct {
	Vary, Presets, Toolchains, Skip []string
	// Depth is 0 if it was not given.
	Depth int
	// Timeout is for one run of CMake. It is 0 if it was not given, and negative for no limit.
	Timeout time.Duration
}

// NamesRows reports whether the choice says which rows to start from.
func (c Choice) NamesRows() bool { return len(c.Vary)+len(c.Presets)+len(c.Toolchains) > 0 }

// IsSet reports whether the choice says anything about the rows.
func (c Choice) IsSet() bool { return c.NamesRows() || c.Depth != 0 || len(c.Skip) > 0 }

// Flips returns how many options are flipped at once, on top of each row that is named.
func (c Choice) Flips() int {
	if c.Depth == 0 && !c.NamesRows() {
		return 1
	}
	return c.Depth
}

// Skips reports whether an option is left alone.
func (c Choice) Skips(option string) bool {
	return slices.ContainsFunc(c.Skip, func(pattern string) bool {
		matches, _ := path.Match(pattern, option)
		return matches
	})
}

var variableName = memo.Regexp(`^[\pL\pN_][\pL\pN_./+-]*$`)

// Rows returns every combination of what is named, which is the tree's own row if nothing is. An error comes
// with the key of the settings that is at fault.
func (c Choice) Rows() (rows []Row, key string, err error) {
	if c.Depth < 0 {
		return nil, "depth", errors.New("the depth must be 1 or more")
	}
	for _, pattern := range c.Skip {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return nil, "skip", fmt.Errorf("cannot skip %q: it is not a valid pattern", pattern)
		}
	}
	if rows, err = multiply([]Row{nil}, Preset, c.Presets); err != nil {
		return nil, "presets", err
	}
	if rows, err = multiply(rows, Toolchain, c.Toolchains); err != nil {
		return nil, "toolchains", err
	}
	for _, axis := range c.Vary {
		name, values, given := strings.Cut(axis, "=")
		if !given {
			values = "ON,OFF"
		}
		if !variableName().MatchString(name) {
			return nil, "vary", fmt.Errorf("cannot vary %q: write NAME or NAME=V1,V2", axis)
		}
		if rows[0].Sets(name) {
			return nil, "vary", fmt.Errorf("%s is varied twice; give its values together, as %s=V1,V2", name, name)
		}
		if rows, err = multiply(rows, name, splitValues(values)); err != nil {
			return nil, "vary", err
		}
	}
	return rows, "", nil
}

// splitValues takes \, for a comma, which linker flags need.
func splitValues(list string) []string {
	values := strings.Split(strings.ReplaceAll(list, `\,`, "\x00"), ",")
	for i := range values {
		values[i] = strings.ReplaceAll(values[i], "\x00", ",")
	}
	return values
}

func multiply(rows []Row, name string, values []string) ([]Row, error) {
	if len(values) == 0 {
		return rows, nil
	}
	if len(rows)*len(values) > MostRows {
		return nil, ErrTooMany
	}
	for i, value := range values {
		if setting := (Setting{name, value}); value == "" && !setting.IsVariable() {
			return nil, fmt.Errorf("%s needs a name", name)
		} else if slices.Contains(values[:i], value) {
			return nil, fmt.Errorf("%s is given twice", setting)
		}
	}
	var product []Row
	for _, row := range rows {
		for _, value := range values {
			product = append(product, append(slices.Clip(row), Setting{name, value}))
		}
	}
	return product, nil
}
