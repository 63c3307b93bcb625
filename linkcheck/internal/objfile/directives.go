package objfile

import (
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// directiveSection holds options for the linker, as text. That is where dllexport goes.
const directiveSection = ".drectve"

// Export asks for a symbol to be exported from a DLL.
type Export struct {
	// Name is what users of the DLL call it, and Symbol what the DLL's own objects do.
	Name, Symbol string
	// Data can be reached only through its pointer, and Private is left out of the import library.
	Data, Private bool
}

var directive = memo.Regexp(`(?:[^\s"\x00]|"[^"]*")+`)

func (o *Object) readDirectives(text string) {
	for _, word := range directive().FindAllString(strings.TrimPrefix(text, "\ufeff"), -1) {
		option, value, _ := strings.Cut(strings.ReplaceAll(word, `"`, ""), ":")
		values := strings.Split(value, ",")
		switch strings.ToLower(strings.TrimLeft(option, "-/")) {
		case "export":
			name, symbol, renamed := strings.Cut(values[0], "=")
			if !renamed {
				symbol = name
			}
			flags := strings.ToLower(value[len(values[0]):])
			o.Exports = append(o.Exports, Export{Name: name, Symbol: symbol, Data: strings.Contains(flags, ",data"), Private: strings.Contains(flags, ",private")})
		case "exclude-symbols":
			o.Unexported = append(o.Unexported, values...)
		case "defaultlib", "include", "alternatename":
			o.NamesLibraries = true
		}
	}
}
