package lsp

import (
	"slices"
	"strings"
)

func (s *server) codeActions(params codeActionParams) []codeAction {
	actions := []codeAction{}
	asked, only := s.workspace.buffers[params.TextDocument.URI], params.Context.Only
	if asked == nil || len(only) > 0 && !slices.Contains(only, quickFix) {
		return actions
	}
	for i := range s.problems {
		p := &s.problems[i]
		if p.at.file != asked.file || !sameText(p.at.text, asked.Text) {
			continue
		}
		d := s.workspace.diagnostic(p, asked.document)
		if params.Range.End.Line < p.firstLine || params.Range.Start.Line > d.Range.End.Line {
			continue
		}
		for _, r := range p.repairs {
			edit, ok := s.workspace.edit(r, asked)
			if !ok {
				continue
			}
			if !s.checksVersions {
				edit = edit.withoutVersions()
			}
			label := " (unverified)"
			if r.verified {
				label = " (verified)"
			}
			actions = append(actions, codeAction{
				Title: r.title + label, Kind: quickFix, Diagnostics: []diagnostic{d}, IsPreferred: r.verified, Edit: edit,
			})
		}
	}
	return actions
}

// edit fails if any file of the repair has moved on. The versions let the editor refuse in turn,
// should a buffer change before the user picks the action.
func (w *workspace) edit(r repair, asked *buffer) (workspaceEdit, bool) {
	var edit workspaceEdit
	for _, file := range r.files {
		buffers := w.buffersOf(file.file)
		if !file.onDisk() || slices.ContainsFunc(buffers, func(b *buffer) bool { return !sameText(b.Text, file.text) }) {
			return workspaceEdit{}, false
		}
		doc := w.documentsOf(file.file)[0]
		if file.file == asked.file {
			doc = asked.document
		}
		target := versionedDocument{URI: doc.URI}
		if len(buffers) > 0 {
			target.Version = &doc.Version
		} else {
			doc.Text = strings.TrimPrefix(file.text, byteOrderMark)
		}
		edit.DocumentChanges = append(edit.DocumentChanges, documentEdit{target, file.textEdits(doc.Text)})
	}
	return edit, true
}

// textEdits fits the edits to a buffer that has the same text, in the sense of sameText.
func (f fileEdits) textEdits(buffer string) []textEdit {
	var edits []textEdit
	for _, edit := range f.edits {
		replaced, text := span{edit.Offset, edit.Offset + edit.Length}, unixLines(edit.Text)
		// Stay before the file's last line ending. A buffer may lack it, and Neovim adds a blank
		// line for an insertion after it.
		if body, ended := strings.CutSuffix(f.text, "\n"); ended && replaced.end == len(f.text) {
			replaced.end = len(strings.TrimSuffix(body, "\r"))
			if replaced.start > replaced.end {
				replaced.start, text = replaced.end, "\n"+text
			}
			text = strings.TrimSuffix(text, "\n")
		}
		if strings.Contains(buffer, "\r\n") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		edits = append(edits, textEdit{rangeInBuffer(f.text, replaced, buffer), text})
	}
	return edits
}
