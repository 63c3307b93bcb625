package build

import "strings"

var protectEscapes = strings.NewReplacer("\\\n", " ", `\ `, "\x00", `\#`, "#", "$$", "$")

// ParseDepfile returns the prerequisites of the first rule that a compiler's -MD wrote.
func ParseDepfile(text string) []string {
	rule, _, _ := strings.Cut(protectEscapes.Replace(text), "\n")
	_, prerequisites, _ := strings.Cut(rule, ": ")
	names := strings.Fields(prerequisites)
	for i, name := range names {
		names[i] = strings.ReplaceAll(name, "\x00", " ")
	}
	return names
}
