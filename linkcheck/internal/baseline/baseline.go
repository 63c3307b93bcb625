// Package baseline records the findings that a project already has, so that only new ones fail it.
//
// A finding is known by what fails, never by where or in what words, so moving or rewriting the
// CMake code at fault changes nothing. Nor does its severity: the warning for an uncompiled tree and
// the error for a compiled one are the same failure.
package baseline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
)

// Baseline is a set of known failures.
type Baseline struct{ entries []entry }

// entry is one finding as stored. Its lists are sorted.
type entry struct {
	Rule    string        `json:"rule"`
	Phase   finding.Phase `json:"phase"`
	Targets []string      `json:"targets,omitempty"`
	// Files stand in for the targets of a finding that has none.
	Files     []string `json:"files,omitempty"`
	Libraries []string `json:"libraries,omitempty"`
	Symbols   []string `json:"symbols,omitempty"`
	// Items hold the CMake text at fault, for a finding with no library or symbol to tell it by.
	Items []string `json:"items,omitempty"`
	// Elsewhere marks a fault of other configurations only, which does not excuse the same in the tree's own.
	Elsewhere bool `json:"elsewhere,omitempty"`
}

// Of makes a baseline that knows these findings.
func Of(findings []finding.Finding) *Baseline {
	entries := make([]entry, len(findings))
	for i := range findings {
		entries[i] = newEntry(&findings[i])
	}
	slices.SortFunc(entries, compare)
	return &Baseline{slices.CompactFunc(entries, func(a, b entry) bool { return a.Elsewhere == b.Elsewhere && compare(a, b) == 0 })}
}

func newEntry(found *finding.Finding) entry {
	e := entry{Rule: found.Rule, Phase: found.Phase, Targets: set(found.Targets), Symbols: set(found.Symbols), Elsewhere: len(found.Triggers) > 0}
	if len(e.Targets) == 0 {
		e.Files = set(found.Files)
	}
	// A library's folder differs from one machine to the next.
	for _, library := range found.Libraries {
		e.Libraries = append(e.Libraries, path.Base(library))
	}
	e.Libraries = set(e.Libraries)
	if x := found.Excerpt; len(e.Libraries)+len(e.Symbols) == 0 && x != nil && 0 <= x.Start && x.Start < x.End && x.End <= len(x.Text) {
		e.Items = set([]string{x.Text[x.Start:x.End]})
	}
	return e
}

// set also repairs invalid UTF-8, which would not come back from JSON as it went in.
func set(names []string) []string {
	valid := make([]string, len(names))
	for i, name := range names {
		valid[i] = strings.ToValidUTF8(name, "\ufffd")
	}
	slices.Sort(valid)
	return slices.Compact(valid)
}

func compare(a, b entry) int {
	return cmp.Or(
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Phase, b.Phase), slices.Compare(a.Targets, b.Targets), slices.Compare(a.Files, b.Files),
		slices.Compare(a.Libraries, b.Libraries), slices.Compare(a.Symbols, b.Symbols), slices.Compare(a.Items, b.Items),
	)
}

// New returns the findings that the baseline does not know. One that has grown says by what.
func (b *Baseline) New(findings []finding.Finding) []finding.Finding {
	const mostNamed = 8
	kept := []finding.Finding{}
	for _, found := range findings {
		related, news := b.compareWith(newEntry(&found))
		if related && len(news) == 0 {
			continue
		}
		if related {
			if len(news) > mostNamed {
				news = append(news[:mostNamed], "...")
			}
			for i, name := range news {
				news[i] = cxxname.Readable(name)
			}
			found.Notes = append(slices.Clone(found.Notes), "Not in the baseline: "+strings.Join(news, ", "))
		}
		kept = append(kept, found)
	}
	return kept
}

// compareWith says whether any of the entry's targets is known to fail by its rule, and lists the
// names that are new. The entries of all its targets count, since findings split and merge when their causes move.
func (b *Baseline) compareWith(e entry) (related bool, news []string) {
	var known []entry
	for _, victim := range e.victims() {
		before := len(known)
		for _, old := range b.entries {
			if old.Rule == e.Rule && old.Phase == e.Phase && (e.Elsewhere || !old.Elsewhere) && slices.Contains(old.victims(), victim) {
				known = append(known, old)
			}
		}
		if len(known) == before {
			news = append(news, victim)
		}
	}
	for _, name := range slices.Concat(e.Libraries, e.Symbols, e.Items) {
		if len(known) > 0 && !slices.ContainsFunc(known, func(old entry) bool { return old.names(name) }) {
			news = append(news, name)
		}
	}
	return len(known) > 0, set(news)
}

// victims are the things that fail. A finding that names none has one, which is nameless.
func (e entry) victims() []string {
	switch {
	case len(e.Targets) > 0:
		return e.Targets
	case len(e.Files) > 0:
		return e.Files
	}
	return []string{""}
}

func (e entry) names(name string) bool {
	_, found := slices.BinarySearch(e.Symbols, name)
	return found || slices.Contains(e.Libraries, name) || slices.Contains(e.Items, name)
}
