package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Compile limits what is compiled. A zero field is not set.
type Compile struct {
	// Mode is changed, all or never.
	Mode string
	// Budget is negative for no limit.
	Budget     time.Duration
	Jobs       int
	CacheBytes int64
}

// compileKeys is the part of a document that Compile is read from.
type compileKeys struct {
	Mode      string `toml:"compile"`
	Budget    string `toml:"compile-budget"`
	Jobs      *int   `toml:"jobs"`
	CacheSize *int64 `toml:"cache-size-mib"`
}

// read returns the key at fault with any error.
func (k compileKeys) read() (c Compile, key string, err error) {
	if c.Mode = k.Mode; !slices.Contains([]string{"", "changed", "all", "never"}, k.Mode) {
		return c, "compile", fmt.Errorf("unknown mode %q; choose from changed, all, never", k.Mode)
	}
	if k.Budget != "" {
		if c.Budget, err = time.ParseDuration(k.Budget); err != nil || c.Budget < 0 {
			return c, "compile-budget", fmt.Errorf("%q is not a duration such as \"30s\" or \"2m\", or \"0\" for no limit", k.Budget)
		}
		c.Budget = cmp.Or(c.Budget, -1)
	}
	if k.Jobs != nil {
		if c.Jobs = *k.Jobs; c.Jobs < 1 {
			return c, "jobs", errors.New("there must be at least one job")
		}
	}
	if k.CacheSize != nil {
		const largest = 1 << 30
		if *k.CacheSize < 1 || *k.CacheSize > largest {
			return c, "cache-size-mib", fmt.Errorf("the cache must hold from 1 to %d MiB", largest)
		}
		c.CacheBytes = *k.CacheSize << 20
	}
	return c, "", nil
}
