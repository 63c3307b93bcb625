package audit

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/policy"
)

// Baseline is described at linkcheck.OldestBaseline.
type Baseline struct {
	Artifact, Name           string
	Distributions, Libraries []string
	RaisedBy                 []VersionUse
}

// VersionUse is described at linkcheck.VersionUse.
type VersionUse struct {
	Version        string
	Files, Symbols []string
}

// oldestBaseline is for the CPU and the C library of most files. A whole system has none, and neither has what is static.
func (p *pass) oldestBaseline() []Baseline {
	if p.Kind == artifact.Root || p.Kind == artifact.Image {
		return nil
	}
	ladder, files := p.ladder()
	if len(ladder) == 0 {
		return nil
	}
	versions, libraries := map[string]bool{}, diag.Set{}
	for _, d := range files {
		for _, need := range d.versions {
			versions[need.Version] = true
		}
		libraries.Add(d.libraries...)
	}
	newest := ladder[len(ladder)-1]
	meets := func(target *policy.Policy) bool {
		for version := range versions {
			if _, covers := target.Ceiling(version); !covers {
				return false
			}
		}
		return !slices.ContainsFunc(libraries.Names, func(name string) bool { return newest.Allows(name) && !target.Allows(name) }) &&
			!slices.ContainsFunc(files, func(d demands) bool { return len(d.lacking(target)) > 0 })
	}
	found, below := Baseline{Artifact: p.label, Name: "none"}, newest
	if at := slices.IndexFunc(ladder, meets); at >= 0 {
		found.Name, found.Distributions, below = ladder[at].Name, ladder[at].Distributions(), ladder[max(at-1, 0)]
		// A policy's name would promise that nothing else is needed.
		if slices.ContainsFunc(libraries.Names, func(name string) bool { return !newest.Allows(name) }) {
			found.Name = fmt.Sprint("glibc-2.", ladder[at].Minor, "_", newest.CPU)
			if newest.Libc == policy.Musl {
				found.Name = "musl_" + newest.CPU
			}
			found.Libraries = objfile.Owned(slices.DeleteFunc(slices.Sorted(slices.Values(libraries.Names)), func(name string) bool {
				return loader.IsCoreRuntime(name) && newest.Allows(name)
			}))
		}
	}
	found.RaisedBy = p.raisedAbove(below, files)
	return []Baseline{found}
}

func (p *pass) ladder() (ladder []*policy.Policy, files []demands) {
	type system struct {
		arch objfile.Arch
		libc policy.Libc
	}
	counts, usual := map[system]int{}, system{}
	for _, b := range p.binaries {
		if own := (system{b.module.Arch, libcOf(b.module)}); !b.module.Static {
			if counts[own]++; usual.libc == "" || own.libc != "" && counts[own] > counts[usual] {
				usual = own
			}
		}
	}
	if policy.CPUOf(usual.arch) == "" {
		return nil, nil
	}
	ladder = policy.Ladder(policy.CPUOf(usual.arch), usual.libc)
	return ladder, slices.DeleteFunc(slices.Clone(p.demandsOfAll()), func(d demands) bool { return misfit(ladder[0], d.binary) != "" })
}

// raisedAbove gives the newest version of each family that a policy lacks.
func (p *pass) raisedAbove(target *policy.Policy, files []demands) (raised []VersionUse) {
	newest, covered := map[string]string{}, map[string]bool{}
	family := func(version string) string { name, _, _ := strings.Cut(version, "_"); return name }
	for _, d := range files {
		for _, need := range d.versions {
			if _, known := covered[need.Version]; known {
				continue
			}
			_, covered[need.Version] = target.Ceiling(need.Version)
			if old := newest[family(need.Version)]; !covered[need.Version] && (old == "" || policy.CompareVersions(need.Version, old) > 0) {
				newest[family(need.Version)] = need.Version
			}
		}
	}
	uses := versionUses{}
	for _, d := range files {
		for _, need := range d.versions {
			if newest[family(need.Version)] == need.Version {
				uses.add(need.Version, p.display(d.path), d.symbolsAt(need.Version))
			}
		}
	}
	for version, use := range uses {
		slices.Sort(use.symbols.Names)
		raised = append(raised, VersionUse{version, use.files.Names, objfile.Owned(use.symbols.Names)})
	}
	slices.SortFunc(raised, func(a, b VersionUse) int { return strings.Compare(family(a.Version), family(b.Version)) })
	return raised
}
