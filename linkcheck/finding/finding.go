// Package finding holds what linkgraph reports. Text, JSON and every other format render these types.
package finding

// Severity says how sure and how bad a finding is. An error is certain.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Phase says when the failure happens.
type Phase string

// The phases.
const (
	Link Phase = "link"
	Load Phase = "load"
)

// Location is a place in a file. Lines and columns start at 1, and columns count bytes.
type Location struct {
	// File is relative to the source root if it lies inside, and absolute otherwise.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Excerpt is the source line that a finding shows, with the part at fault.
type Excerpt struct {
	// Line can be after the finding's own line, when the command spans several.
	Line int    `json:"line"`
	Text string `json:"text"`
	// Text[Start:End] is at fault. Label, which may be empty, says how.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

// Related is another place that helps to explain a finding.
type Related struct {
	Message  string   `json:"message"`
	Location Location `json:"location"`
}

// Edit replaces Length bytes at Offset with Text. Line and Column are those of Offset.
type Edit struct {
	Location
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	Text   string `json:"text"`
}

// PatchLine is one removed or added line, for display.
type PatchLine struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Added bool   `json:"added"`
	Text  string `json:"text"`
}

// Fix is one way to mend a finding. It has no edits when the repair is a person's job.
type Fix struct {
	Title string      `json:"title"`
	Edits []Edit      `json:"edits"`
	Lines []PatchLine `json:"lines"`
	// Verified is set once CMake has generated link lines from the edited files and they are sound.
	Verified bool `json:"verified"`
}

// Finding is one cause, with every target it breaks. No list is nil.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Phase    Phase    `json:"phase"`
	Message  string   `json:"message"`
	// Targets are those that fail in this phase, not the one at fault.
	Targets   []string `json:"targets"`
	Files     []string `json:"files"`
	Libraries []string `json:"libraries"`
	// Symbols are raw names without a version.
	Symbols []string `json:"symbols"`
	// Location is the start of the command at fault. It is nil if no line is known.
	Location *Location `json:"location,omitempty"`
	Excerpt  *Excerpt  `json:"excerpt,omitempty"`
	// Notes explain the cause, one sentence or chain each, with names demangled.
	Notes []string `json:"notes"`
	// Searched lists the places where a missing file was looked for, in order.
	Searched []string  `json:"searched"`
	Related  []Related `json:"related"`
	// Fixes are alternatives, best first.
	Fixes []Fix `json:"fixes"`
	// FromSources marks the warning that a link will fail on symbols which uncompiled sources name.
	FromSources bool `json:"fromSources"`
	// Configurations names the rows of a matrix that have it. Triggers are the least settings that give it, of which
	// a fault of the tree's own configuration has none. Both are nil outside a matrix.
	Configurations []string `json:"configurations,omitempty"`
	Triggers       []string `json:"triggers,omitempty"`
}
