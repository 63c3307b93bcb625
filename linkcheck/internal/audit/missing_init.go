package audit

import (
	"slices"
	"strings"
	"unicode"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/objfile"
)

var missingInit = rule{&diag.Rule{
	Name:    "missing-module-init",
	Command: diag.Audit,
	Summary: "A Python extension does not export the PyInit_ function of its own name.",
	Explanation: `Python imports name.abi3.so by calling PyInit_name. It is an error if that function is hidden, and a warning if
the file calls Python or has another module's function, as after a rename. A library that only has such a name, to be
opened with ctypes, is passed over.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		b := s.file
		if s.kind != plugin || !needsInit(b) || isExtension(b) {
			continue
		}
		other := ""
		for export := range b.module.Exports() {
			if strings.HasPrefix(export.Name, "PyInit_") {
				other = export.Name
			}
		}
		if b.module.DefinesLocally("PyInit_" + moduleName(b)) {
			reportMissingInit(r, s, finding.Error, "")
		} else if other != "" || slices.ContainsFunc(b.module.Imports(), func(imported objfile.Symbol) bool { return strings.HasPrefix(imported.Name, "PyModule") }) {
			reportMissingInit(r, s, finding.Warning, other)
		}
	}
}}

// needsInit goes by a file's name. One that is not ASCII gives its function another spelling.
func needsInit(b *binary) bool {
	return extensionName().MatchString(b.path) && !strings.ContainsFunc(moduleName(b), func(c rune) bool { return c > unicode.MaxASCII })
}

// reportMissingInit takes the function of another module that the file exports, if any.
func reportMissingInit(r reporter, s *loadContext, severity finding.Severity, other string) {
	wanted := "PyInit_" + moduleName(s.file)
	c, _ := r.failure(s, severity, s.file.path)
	c.Reason = "it does not export " + wanted
	c.Symbols.Add(wanted)
	if other != "" {
		c.Advice.Add("give the file and the module one name; it exports " + other)
	} else {
		c.Advice.Add("declare " + wanted + " with PyMODINIT_FUNC, and keep it in any version script")
	}
}
