package lsp

import (
	"testing"

	"linkgraph/linkcheck/finding"
)

func TestPositions(t *testing.T) {
	const text = "aé😀b\r\nc"
	for offset, at := range map[int]position{0: {0, 0}, 3: {0, 2}, 7: {0, 4}, 8: {0, 5}, 10: {1, 0}, 11: {1, 1}} {
		if positionAt(text, offset) != at || offsetAt(text, at) != offset {
			t.Errorf("offset %d gives %v, and %v gives %d", offset, positionAt(text, offset), at, offsetAt(text, at))
		}
	}
	for at, offset := range map[position]int{{0, 3}: 3, {0, 99}: 8, {9, 0}: 11, {-1, -1}: 0} {
		if got := offsetAt(text, at); got != offset {
			t.Errorf("%v gives %d, want %d", at, got, offset)
		}
	}
}

func TestEditsFitTheBuffer(t *testing.T) {
	const disk = byteOrderMark + "a(😀 x)\r\nb()\r\n"
	edits := fileEdits{source{text: disk}, []finding.Edit{{Offset: 10, Length: 1, Text: "y"}, {Offset: len(disk), Text: "c()\r\n"}}}
	for buffer, want := range map[string]string{
		disk:                byteOrderMark + "a(😀 y)\r\nb()\r\nc()\r\n",
		"a(😀 x)\r\nb()\r\n": "a(😀 y)\r\nb()\r\nc()\r\n",
		"a(😀 x)\nb()\n":     "a(😀 y)\nb()\nc()\n",
		"a(😀 x)\nb()":       "a(😀 y)\nb()\nc()",
	} {
		if got := applyEdits(buffer, edits.textEdits(buffer)); got != want || !sameText(disk, buffer) {
			t.Errorf("%q became %q, want %q", buffer, got, want)
		}
	}
}

func TestURIs(t *testing.T) {
	const path = "/a b/é#1%+.txt"
	for uri, want := range map[documentURI]string{
		fileURI(path): path, "file:///a%20b/%c3%a9%231%25%2B.txt": path, "file://localhost/a": "/a", "file://host/a": "", "untitled:1": "",
	} {
		if got := uri.path(); got != want {
			t.Errorf("%s is %q, want %q", uri, got, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{"f<b>(char**)": "`f<b>(char**)`", "`[a](b)": "`` `[a](b) ``", "a\n# b": "`a\\x0a# b`"} {
		if got := markdown.code(name); got != want {
			t.Errorf("%q is shown as %q, want %q", name, got, want)
		}
	}
}
