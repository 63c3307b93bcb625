package lsp

import (
	"maps"
	"reflect"
	"slices"
)

func (w *workspace) diagnostic(p *problem, in document) diagnostic {
	d := diagnostic{
		Range:    rangeInBuffer(p.at.text, p.at.span, in.Text),
		Severity: p.level, Code: p.code, Source: "linkgraph", Message: p.message,
	}
	for _, related := range p.related {
		d.Related = append(d.Related, relatedInformation{Location: w.locate(related.at), Message: related.message})
	}
	return d
}

// publish sends only what has changed. Editors move a diagnostic along as the user types, and
// sending it again would put it back. The caller holds the lock.
func (s *server) publish() {
	current := map[documentURI][]diagnostic{}
	for i := range s.problems {
		p := &s.problems[i]
		for _, doc := range s.workspace.documentsOf(p.at.file) {
			current[doc.URI] = append(current[doc.URI], s.workspace.diagnostic(p, doc))
		}
	}
	// Clearing comes first: the editor may take an old and a new spelling for the same file.
	for _, uri := range slices.Sorted(maps.Keys(s.published)) {
		if current[uri] == nil {
			notify(s, "textDocument/publishDiagnostics", publishDiagnosticsParams{uri, []diagnostic{}})
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(current)) {
		if !reflect.DeepEqual(current[uri], s.published[uri]) {
			notify(s, "textDocument/publishDiagnostics", publishDiagnosticsParams{uri, current[uri]})
		}
	}
	s.published = current
}

// sendAgain makes the next publish include a document, even if it has no diagnostics.
func (s *server) sendAgain(uri documentURI) { s.published[uri] = nil }
