package lsp

import (
	"slices"
	"strings"

	"linkgraph/cmd/linkgraph/internal/report"
)

// markup is the format of a hover.
type markup string

const (
	markdown  markup = "markdown"
	plainText markup = "plaintext"
)

func chooseMarkup(accepted []string) markup {
	if len(accepted) > 0 && !slices.Contains(accepted, string(markdown)) {
		return plainText
	}
	return markdown
}

// code keeps a name from being read as emphasis, a link or HTML. Nothing can be escaped inside a
// code span, so its fence must be longer than any run of backticks in the name.
func (m markup) code(name string) string {
	name = report.Printable(name)
	if m == plainText {
		return name
	}
	fence := "`"
	for strings.Contains(name, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		name = " " + name + " "
	}
	return fence + name + fence
}
