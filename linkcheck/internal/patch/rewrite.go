package patch

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"linkgraph/linkcheck/finding"
)

// Rewrite returns the fix that turns the present text of some files into the given one.
func (e *Editor) Rewrite(title string, texts map[string]string) finding.Fix {
	fix := finding.Fix{Title: title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		text, _ := e.source(path).text()
		var edits []finding.Edit
		for _, edit := range udiff.Lines(text, texts[path]) {
			edits = append(edits, finding.Edit{Offset: edit.Start, Length: edit.End - edit.Start, Text: edit.New})
		}
		e.addEdits(&fix, path, edits)
	}
	return fix
}
