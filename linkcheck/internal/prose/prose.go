// Package prose holds the wording that the rules of check and audit share.
package prose

import (
	"fmt"
	"slices"
	"strings"
)

// List joins up to limit names as "a, b and c", and counts the rest.
func List(names []string, limit int) string {
	if len(names) > limit+1 {
		names = append(slices.Clone(names[:limit]), fmt.Sprintf("%d more", len(names)-limit))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Count gives a number with its noun, which must take a plain "s" in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
