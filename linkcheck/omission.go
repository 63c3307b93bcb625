package linkcheck

import (
	"cmp"
	"slices"

	"linkgraph/linkcheck/internal/objects"
)

// Omission is something that was not judged, so that a lack of findings says nothing about it.
type Omission struct {
	Kind OmissionKind `json:"kind"`
	// Targets are those left out, or for an external project its name. Trees are absolute build folders.
	// Either may be empty, and neither is nil.
	Targets []string `json:"targets"`
	Trees   []string `json:"trees"`
	// Reason is a clause such as "not compiled yet".
	Reason string `json:"reason"`
	// Configurations names the rows of a matrix in which it was left out.
	Configurations []string `json:"configurations,omitempty"`
}

// OmissionKind says what was not judged.
type OmissionKind string

// The kinds of omission.
const (
	OmittedLink          OmissionKind = "link"           // whether the targets link
	OmittedLoad          OmissionKind = "load"           // whether they start
	OmittedListfiles     OmissionKind = "listfiles"      // what CMake would make of the trees' present listfiles
	OmittedTree          OmissionKind = "tree"           // anything in the trees
	OmittedTidy          OmissionKind = "tidy"           // whether the targets' edges are needed
	OmittedConfiguration OmissionKind = "configuration"  // anything in the configurations
	OmittedConsumer      OmissionKind = "consumer"       // whether these users of the package work
	OmittedScript        OmissionKind = "install-script" // what the scripts at these places do
	OmittedHeaders       OmissionKind = "headers"        // what these installed headers need and declare
	OmittedPlatform      OmissionKind = "platform"       // some of what the targets need on another platform
	OmittedFolder        OmissionKind = "folder"         // what these folders of a prefix hold
)

// NotCompiled is the Reason of a target that lacks objects.
const NotCompiled = objects.NotCompiled

// Excluded is the Reason of a target that a matrix does not compile, since the default build leaves it out.
const Excluded = objects.Excluded

// omit adds to the entry with the same kind and reason, or else makes one.
func (r *Report) omit(kind OmissionKind, reason string, targets, trees []string) {
	at := slices.IndexFunc(r.NotJudged, func(o Omission) bool { return o.Kind == kind && o.Reason == reason })
	if at < 0 {
		at = len(r.NotJudged)
		r.NotJudged = append(r.NotJudged, Omission{Kind: kind, Targets: []string{}, Trees: []string{}, Reason: reason})
	}
	entry := &r.NotJudged[at]
	entry.Targets, entry.Trees = append(entry.Targets, targets...), append(entry.Trees, trees...)
}

// addVerdict also records what the verdict leaves open.
func (r *Report) addVerdict(v Verdict) {
	r.Targets = append(r.Targets, v)
	switch {
	case v.Link == Unknown:
		r.omit(OmittedLink, cmp.Or(v.Reason, "not analysed"), []string{v.Name}, nil)
	case v.Stage == Configured && v.Link != Fails:
		// A warning covers only the symbols that could be seen.
		r.omit(OmittedLink, cmp.Or(v.Reason, NotCompiled), []string{v.Name}, nil)
	case v.Load == Unknown:
		r.omit(OmittedLoad, cmp.Or(v.Reason, "not analysed"), []string{v.Name}, nil)
	}
}
