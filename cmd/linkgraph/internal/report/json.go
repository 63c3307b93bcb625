package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// jsonVersion changes only when a field is removed or changes its meaning.
const jsonVersion = 1

type resultDocument struct {
	Version        int                        `json:"version"`
	Findings       []finding.Finding          `json:"findings"`
	Targets        []linkcheck.Verdict        `json:"targets"`
	NotJudged      []linkcheck.Omission       `json:"notJudged,omitzero"`
	Caveats        []string                   `json:"caveats"`
	Ignored        int                        `json:"ignored,omitempty"`
	Baselined      int                        `json:"baselined,omitempty"`
	Linkers        []linkcheck.LinkerVerdicts `json:"linkers,omitempty"`
	Configurations []*linkcheck.Configuration `json:"configurations,omitzero"`
	Pruned         int                        `json:"pruned,omitempty"`
	Consumers      []linkcheck.Consumer       `json:"consumers,omitzero"`
	*linkcheck.Installed
	*Subject
	*Audit
}

type graphDocument struct {
	Version int `json:"version"`
	Graph
}

// WriteJSON prints the result as one JSON object.
func (r *Result) WriteJSON(w io.Writer) error {
	notJudged := list(r.NotJudged)
	if r.Audit != nil {
		notJudged = nil // an audit has findings for what it could not read
	}
	document := resultDocument{
		Version: jsonVersion, Findings: list(r.Findings), Targets: list(r.Targets), NotJudged: notJudged,
		Caveats: list(r.Caveats), Ignored: r.Ignored, Baselined: r.Baselined, Linkers: r.Linkers, Subject: r.Subject, Audit: r.Audit,
		Consumers: r.Consumers, Installed: r.Installed,
	}
	if r.Matrix != nil {
		document.Configurations, document.Pruned = r.Matrix.Configurations, r.Matrix.Pruned
	}
	return writeJSON(w, document)
}

// WriteJSON prints the graph as one JSON object.
func (g Graph) WriteJSON(w io.Writer) error {
	g.Caveats = list(g.Caveats)
	return writeJSON(w, graphDocument{jsonVersion, g})
}

func writeJSON[D resultDocument | whyDocument | graphDocument | patchDocument | sarifLog](w io.Writer, document D) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	// The encoder escapes only the controls below U+0020, and JSON is read on terminals too.
	safe := bytes.NewBuffer(make([]byte, 0, encoded.Len()))
	for _, r := range encoded.String() {
		if r != '\n' && isControl(r) {
			fmt.Fprintf(safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// list makes a nil slice print as [].
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
