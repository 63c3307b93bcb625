package patch

import (
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

var (
	escaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, `\ `, ` `, `\(`, `(`, `\)`, `)`, `\#`, `#`)
	reference = memo.Regexp(`\$(ENV|CACHE)?\{([\w./+-]+\})?`)
)

// quote spells a value as one argument. References such as ${CMAKE_DL_LIBS} stay live, except for
// those that are the loader's.
func quote(value string) string {
	return spell(value, func(ref string) bool {
		return strings.HasSuffix(ref, "}") && ref != "${ORIGIN}" && ref != "${LIB}" && ref != "${PLATFORM}"
	})
}

// quoteExpanded spells a value whose variables CMake has already replaced.
func quoteExpanded(value string) string { return spell(value, func(string) bool { return false }) }

func spell(value string, live func(ref string) bool) string {
	text := reference().ReplaceAllStringFunc(escaper.Replace(value), func(ref string) string {
		if live(ref) {
			return ref
		}
		return `\` + ref
	})
	if text == "" || strings.ContainsAny(text, " \t()#;\\[]") {
		return `"` + text + `"`
	}
	return text
}
