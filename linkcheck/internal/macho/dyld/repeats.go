package dyld

import "linkgraph/linkcheck/internal/macho/image"

var (
	// RefusesRepeatsFrom is the first SDK in whose files dyld refuses a run path or a library that is listed twice.
	RefusesRepeatsFrom = image.NewVersion(26, 0)
	// RefusedLibrariesFrom is where the dyld of macOS 15 drew that line for libraries. Users of macOS 15.4 met
	// its refusal of a run path in files of any age.
	RefusedLibrariesFrom = image.NewVersion(15, 0)
)

// Repeats returns a name once for each time that it comes again. dyld compares the spelling.
func Repeats(names []string) (again []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			again = append(again, name)
		}
		seen[name] = true
	}
	return again
}
