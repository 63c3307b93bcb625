package settings

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"linkgraph/linkcheck/internal/matrix"
)

// matrixTable is the [matrix] table.
type matrixTable struct {
	Vary       []string `toml:"vary"`
	Presets    []string `toml:"presets"`
	Toolchains []string `toml:"toolchains"`
	Skip       []string `toml:"skip"`
	Depth      *int     `toml:"depth"`
	Timeout    string   `toml:"configure-timeout"`
}

// read returns the key at fault with any error.
func (t matrixTable) read() (c matrix.Choice, key string, err error) {
	c = matrix.Choice{Vary: t.Vary, Presets: t.Presets, Toolchains: t.Toolchains, Skip: t.Skip}
	if t.Depth != nil {
		if c.Depth = *t.Depth; c.Depth < 1 {
			return c, "depth", errors.New("the depth must be 1 or more")
		}
	}
	if t.Timeout != "" {
		if c.Timeout, err = time.ParseDuration(t.Timeout); err != nil || c.Timeout < 0 {
			return c, "configure-timeout", fmt.Errorf("%q is not a duration such as \"30s\" or \"2m\", or \"0\" for no limit", t.Timeout)
		}
		c.Timeout = cmp.Or(c.Timeout, -1)
	}
	_, key, err = c.Rows()
	return c, key, err
}
