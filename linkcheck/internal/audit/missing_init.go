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
		if s.kind != plugin || !extensionName().MatchString(b.path) || isExtension(b) || strings.ContainsFunc(moduleName(b), func(c rune) bool { return c > unicode.MaxASCII }) {
			continue
		}
		wanted, other := "PyInit_"+moduleName(b), ""
		for export := range b.module.Exports() {
			if strings.HasPrefix(export.Name, "PyInit_") {
				other = export.Name
			}
		}
		severity, advice := finding.Warning, "declare "+wanted+" with PyMODINIT_FUNC, and keep it in any version script"
		if b.module.DefinesLocally(wanted) {
			severity = finding.Error
		} else if other != "" {
			advice = "give the file and the module one name; it exports " + other
		} else if !slices.ContainsFunc(b.module.Imports(), func(imported objfile.Symbol) bool { return strings.HasPrefix(imported.Name, "PyModule") }) {
			continue
		}
		c, _ := r.failure(s, severity, b.path)
		c.Reason = "it does not export " + wanted
		c.Symbols.Add(wanted)
		c.Advice.Add(advice)
	}
}}
