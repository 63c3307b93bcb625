package cmakeparse

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern on first use, since most runs need few.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
