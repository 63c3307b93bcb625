package lsp

import (
	"maps"
	"path/filepath"
	"slices"

	"linkgraph/cmd/linkgraph/internal/disk"
)

// workspace is what the editor has open, and how it spells paths.
type workspace struct {
	root     string
	realRoot realPath
	buffers  map[documentURI]*buffer
}

type buffer struct {
	document
	file realPath
}

func newWorkspace(root string) *workspace {
	return &workspace{root: root, realRoot: resolve(root), buffers: map[documentURI]*buffer{}}
}

func (w *workspace) open(doc document) {
	if path := doc.URI.path(); path != "" {
		w.buffers[doc.URI] = &buffer{document: doc, file: resolve(path)}
	}
}

func (w *workspace) change(params didChangeParams) {
	b := w.buffers[params.TextDocument.URI]
	if b == nil {
		return
	}
	b.Version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		if change.Range == nil {
			b.Text = change.Text
			continue
		}
		start := offsetAt(b.Text, change.Range.Start)
		b.Text = b.Text[:start] + change.Text + b.Text[max(start, offsetAt(b.Text, change.Range.End)):]
	}
}

// buffersOf returns more than one if the file was opened by several paths.
func (w *workspace) buffersOf(file realPath) []*buffer {
	var found []*buffer
	for _, uri := range slices.Sorted(maps.Keys(w.buffers)) {
		if b := w.buffers[uri]; b.file == file {
			found = append(found, b)
		}
	}
	return found
}

// documentsOf is never empty. A file that is not open has no text, and is named as the editor
// would name it, so that opening it does not make a second buffer.
func (w *workspace) documentsOf(file realPath) []document {
	var found []document
	for _, b := range w.buffersOf(file) {
		found = append(found, b.document)
	}
	if found != nil {
		return found
	}
	if rest, ok := disk.Below(string(w.realRoot), string(file)); ok {
		return []document{{URI: fileURI(filepath.Join(w.root, rest))}}
	}
	return []document{{URI: fileURI(string(file))}}
}

func (w *workspace) locate(p place) location {
	doc := w.documentsOf(p.file)[0]
	return location{URI: doc.URI, Range: rangeInBuffer(p.text, p.span, doc.Text)}
}
