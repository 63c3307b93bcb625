package linkcheck

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
)

// Stage is the best evidence that is current for a target.
type Stage string

// The stages.
const (
	Configured Stage = "configured"
	Compiled   Stage = "compiled"
	Linked     Stage = "linked"
)

// Outcome is the verdict on one step of one target.
type Outcome string

// The outcomes.
const (
	Passes      Outcome = "ok"
	Fails       Outcome = "fails"
	MayFail     Outcome = "may-fail"
	Unknown     Outcome = "unknown" // not compiled yet, or not analysed
	NotRelevant Outcome = "n/a"     // a library does not start, nor does a program that fails to link
)

// Verdict is what will happen to one program or shared library.
type Verdict struct {
	Name string     `json:"name"`
	Type graph.Type `json:"type"`
	// Linker is bfd, gold, lld or mold, or empty if it is not known.
	Linker string  `json:"linker"`
	Stage  Stage   `json:"stage"`
	Link   Outcome `json:"link"`
	Load   Outcome `json:"load"`
	// Reason says why Link, or else Load, is Unknown. It is a clause such as "not compiled yet".
	Reason string `json:"reason,omitempty"`
	// Borrowed is set, in another configuration only, when a pass rests on objects that were compiled
	// with other options for position-independent code or visibility.
	Borrowed bool `json:"borrowed,omitempty"`
	// Hidden is set when the settings or a baseline took out every finding that says why it fails.
	Hidden bool `json:"hidden,omitempty"`
}

// Report is the result of a check. No list but Consumers is nil.
type Report struct {
	Findings []finding.Finding `json:"findings"`
	// Targets say what will happen, even where the findings that say why were hidden.
	Targets   []Verdict  `json:"targets"`
	NotJudged []Omission `json:"notJudged"`
	// Consumers is nil unless the installed package was judged.
	Consumers []Consumer `json:"consumers,omitzero"`
	// Ignored and Baselined count the findings that the settings and a baseline hid.
	Ignored   int `json:"ignored,omitempty"`
	Baselined int `json:"baselined,omitempty"`
}

func newReport(findings []finding.Finding) *Report {
	return &Report{Findings: append([]finding.Finding{}, findings...), Targets: []Verdict{}, NotJudged: []Omission{}}
}

// Demangle returns a raw symbol as its source spells it. A huge name is cut short.
func Demangle(symbol string) string { return cxxname.Readable(symbol) }

// Explanation shows how one target's symbols resolve.
type Explanation struct {
	Verdict Verdict `json:"verdict"`
	// Modules has the target itself, then each shared library in its link that the project builds or
	// names. It is empty for a target that is not linked.
	Modules []Module `json:"modules"`
}

// Module is a program or shared library, with its undefined symbols grouped by what provides them.
type Module struct {
	Name   string `json:"name"`   // its file name
	Target string `json:"target"` // empty if no target stands for it
	// FromSources is set when it is not compiled yet, so that symbols are those its sources name.
	FromSources bool       `json:"fromSources"`
	Providers   []Provider `json:"providers"`
}

// Provider is one source of a module's undefined symbols.
type Provider struct {
	// Name is a SONAME or file name. It is empty for the symbols that nothing provides.
	Name   string `json:"name"`
	Target string `json:"target"`
	// Status is one of the Provider constants.
	Status  ProviderStatus `json:"status"`
	Symbols []string       `json:"symbols"` // raw, sorted
}

// ProviderStatus says how a link reaches a provider.
type ProviderStatus string

// The ways in which a provider is, or is not, reached.
const (
	OnLine   ProviderStatus = "on-line"
	Indirect ProviderStatus = "indirect"  // only through DT_NEEDED
	NotFound ProviderStatus = "not-found" // the module needs it, but the linker finds no such file
	Missing  ProviderStatus = "missing"
	Optional ProviderStatus = "optional" // weak references with no definition
)
