package patch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"linkgraph/linkcheck/finding"
)

// emptyFix has lists that are not nil, as the JSON promises.
func emptyFix(title string) finding.Fix {
	return finding.Fix{Title: title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}}
}

// addEdits gives one file's edits their places and adds them to a fix.
func (e *Editor) addEdits(fix *finding.Fix, path string, edits []finding.Edit) {
	text, _ := e.source(path).text() // edits exist only for a file that was read
	for i, edit := range edits {
		edits[i].Location = finding.Location{
			File: e.tree.Relative(path), Line: lineNumber(text, edit.Offset),
			Column: edit.Offset - strings.LastIndexByte(text[:edit.Offset], '\n'),
		}
	}
	fix.Edits = append(fix.Edits, edits...)
	fix.Lines = append(fix.Lines, patchLines(text, edits)...)
}

func compareEdits(a, b finding.Edit) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Length, b.Length))
}

// merge sorts edits and joins those that touch, so that the order of applying them cannot matter.
func merge(edits []finding.Edit) []finding.Edit {
	slices.SortFunc(edits, compareEdits)
	var merged []finding.Edit
	for _, edit := range edits {
		if last := len(merged) - 1; last >= 0 && merged[last].Offset+merged[last].Length == edit.Offset {
			merged[last].Length += edit.Length
			merged[last].Text += edit.Text
			continue
		}
		merged = append(merged, edit)
	}
	return merged
}

// Apply makes one file's edits, given in any order. It skips an edit that overlaps an earlier one
// or lies outside the text.
func Apply(text string, edits []finding.Edit) string {
	var out strings.Builder
	done := 0
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), compareEdits) {
		if edit.Offset < done || edit.Length < 0 || edit.Length > len(text)-edit.Offset {
			continue
		}
		out.WriteString(text[done:edit.Offset])
		out.WriteString(edit.Text)
		done = edit.Offset + edit.Length
	}
	return out.String() + text[done:]
}

// Rewrite returns the fix that turns the present text of some files into the given one.
func (e *Editor) Rewrite(title string, texts map[string]string) finding.Fix {
	fix := emptyFix(title)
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
