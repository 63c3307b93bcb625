package load

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var packedRelocations = &diag.Rule{
	Name:    "packed-relocations",
	Command: diag.Audit,
	Summary: "A file has packed relocations (DT_RELR) that its loader refuses or skips.",
	Explanation: `glibc takes them from 2.36 on, and only in a file that needs the version GLIBC_ABI_DT_RELR. lld's
--pack-dyn-relocs=relr and mold 1 leave that need out. Older loaders, and musl before 1.2.4, skip the table,
and the program crashes. Both check and audit report it.`,
}

// PackedRelocations is a DT_RELR that the loader will not apply.
var PackedRelocations = &Rule{
	Check: packedRelocations, Audit: packedRelocations,
	Cause: func(_ Host, f loader.Failure) string {
		if f.Kind != loader.Unrelocated {
			return ""
		}
		return "DT_RELR"
	},
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		d.Users.Add(h.Name(f.In))
		d.Libraries.Add(f.Name)
		d.Reason = d.usersWith("use") + " DT_RELR without GLIBC_ABI_DT_RELR"
		advice := "link with -z pack-relative-relocs, by GNU ld 2.38, lld 15, mold 2 or later, or do not pack relocations"
		if f.Process.Musl() {
			d.Reason, advice = d.usersWith("use")+" DT_RELR, which this musl does not apply", "link without packed relocations, or use musl 1.2.4 or later"
		}
		h.Fix(d, f)
		d.Advice.Add(advice)
	},
}
