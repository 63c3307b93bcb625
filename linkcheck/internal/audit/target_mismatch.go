package audit

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/policy"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

var targetMismatch = rule{&diag.Rule{
	Name:    "target-mismatch",
	Command: diag.Audit,
	Summary: "A file needs more than the machines named by --target, or by a wheel's tag, have.",
	Explanation: `It covers the CPU, the C library, the loader's path, and the newest versions of glibc, libstdc++, libgcc,
libatomic and zlib, with the files and symbols that need them. A library that such a machine lacks is a
missing-library. A file for another system is only a note if it lies beside files for this one and may be data.`,
}, func(r reporter) {
	for _, target := range r.policies {
		fitting := slices.ContainsFunc(r.binaries, func(b *binary) bool { return misfit(target, b) == "" && !b.module.Static })
		for _, d := range r.demandsOfAll() {
			if reason := misfit(target, d.binary); reason != "" {
				reportMisfit(r, d.binary, target.Name, reason, fitting)
			} else if target.Libc != "" {
				reportDemands(r, target, d)
			}
		}
	}
	for _, b := range r.binaries {
		if at := slices.IndexFunc(r.Tags, func(tag string) bool { return formatOfTag(tag) != nil }); at >= 0 && r.options.Target == "" {
			reportMisfit(r, b, r.Tags[at], "it is built for Linux", true)
		}
	}
	if r.options.rootIsTarget && !slices.ContainsFunc(r.loads.contexts, func(s *loadContext) bool { return !s.foreign }) {
		for _, s := range r.loads.contexts {
			reportMisfit(r, s.file, r.options.Target, "there is no loader there for "+s.system(), false)
		}
	}
}}

// misfit says how a file is for another kind of system, or returns "".
func misfit(target *policy.Policy, b *binary) string {
	switch libc := libcOf(b.module); {
	case !target.Runs(b.module.Arch):
		return "it is built for " + cmp.Or(policy.CPUOf(b.module.Arch), b.module.Arch.String())
	case libc != "" && target.Libc != "" && libc != target.Libc:
		return "it is built for " + string(libc)
	}
	return ""
}

func (r reporter) onTarget(b *binary, severity finding.Severity, target, key string) *cause {
	c, _ := r.cause(severity, target+key)
	c.effect = map[finding.Severity]string{finding.Error: "will", finding.Warning: "may", finding.Note: "would"}[severity] + " not run on " + target
	c.Files.Add(r.display(b.path))
	return c
}

func reportMisfit(r reporter, b *binary, target, reason string, besideFitting bool) {
	severity := finding.Error
	if besideFitting && !b.named && !isExtension(b) && (!b.module.Program || path.Base(path.Dir(b.path)) != "bin") {
		severity = finding.Note
	}
	c := r.onTarget(b, severity, target, reason)
	c.Reason = reason
	if severity == finding.Error {
		c.Advice.Add("build it for " + target + r.orRetag())
	}
}

func (r reporter) orRetag() string {
	if r.Kind == artifact.Wheel && r.options.Target == "" {
		return ", or give the wheel the tag that it meets"
	}
	return ""
}

func reportDemands(r reporter, target *policy.Policy, d demands) {
	if name := d.module.Interpreter; d.module.Program && name != "" && !loader.IsUsualInterpreter(name, d.module.Arch) && !r.contains(r.realPath(name)) {
		c := r.onTarget(d.binary, finding.Error, target.Name, name)
		c.Reason = "no such machine has its interpreter " + name
		c.Libraries.Add(name)
		r.host.fixInterpreter(&c.Diagnostic, d.binary)
	}
	for _, name := range d.libraries {
		// The load has dealt with all but the runtime.
		if target.Strict && loader.IsCoreRuntime(name) && !target.Allows(path.Base(name)) && !r.options.HostLibraries.Has(name) {
			c := r.onTarget(d.binary, finding.Error, target.Name, name)
			c.Reason = "such a machine need not have " + name
			c.Libraries.Add(name)
			c.Advice.Add("ship " + name + ", or link it statically")
		}
	}
	for _, name := range d.lacking(target) {
		c := r.onTarget(d.binary, finding.Error, target.Name, name)
		c.Reason = "the zlib of some such machines lacks " + name
		c.Symbols.Add(name)
	}
	for _, need := range d.versions {
		if ceiling, covers := target.Ceiling(need.Version); !covers {
			reportCeiling(r, target, d, need.Library, need.Version, ceiling)
		}
	}
}

func reportCeiling(r reporter, target *policy.Policy, d demands, library, version, ceiling string) {
	family, _, _ := strings.Cut(version, "_")
	severity := finding.Error
	if !target.Strict && family != "GLIBC" {
		severity = finding.Warning
	}
	c := r.onTarget(d.binary, severity, target.Name, family)
	if c.uses == nil {
		c.uses = versionUses{}
		c.Lead = func(*load.Diagnostic) string { return c.uses.describe(3) }
	}
	c.uses.add(version, r.display(d.path), d.symbolsAt(version))
	c.Reason = "it needs " + c.uses.newestFirst()[0] + ", and such a machine has up to " + ceiling
	if strings.HasSuffix(ceiling, "_0") {
		c.Reason = "it needs " + c.uses.newestFirst()[0] + ", which such a machine lacks"
	}
	c.Libraries.Add(library)
	c.Symbols.Add(d.symbolsAt(version)...)
	if severity == finding.Warning {
		c.Note("That ceiling is the usual one beside such a glibc. A machine may have a newer " + library + ".")
	}
	if family == "GLIBC" {
		c.Advice.Add("build it on a system or against a sysroot that is as old" + r.orRetag())
	} else {
		c.Advice.Add("build it against an older " + library + ", or link that statically" + r.orRetag())
	}
}

// versionUses holds who needs each version, and for what.
type versionUses map[string]*versionUse

type versionUse struct{ files, symbols diag.Set }

func (u versionUses) add(version, file string, symbols []string) {
	if u[version] == nil {
		u[version] = &versionUse{}
	}
	u[version].files.Add(file)
	u[version].symbols.Add(symbols...)
}

func (u versionUses) newestFirst() []string {
	return slices.SortedFunc(maps.Keys(u), func(a, b string) int { return cmp.Or(policy.CompareVersions(b, a), cmp.Compare(a, b)) })
}

func (u versionUses) describe(most int) string {
	var sentences []string
	for _, version := range u.newestFirst()[:min(most, len(u))] {
		sentences = append(sentences, version+" is for "+describeUse(u[version].symbols.Names, u[version].files.Names)+".")
	}
	return strings.Join(sentences, " ")
}

func describeUse(symbols, files []string) string {
	const most = 3
	names := slices.Sorted(slices.Values(symbols))
	for i := range min(len(names), most+1) {
		names[i] = cxxname.Readable(names[i])
	}
	return cmp.Or(prose.List(names, most), "its relocations") + " in " + prose.List(files, 2)
}
