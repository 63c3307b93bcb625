package audit

import (
	"context"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
)

// format is a kind of program and library other than ELF, with a loader of its own.
type format struct {
	content artifact.Content
	// name is such as Mach-O, and system such as macOS.
	name, system string
	// isTag recognises the system's wheel tags, which --target takes too.
	isTag func(string) bool
	// condaSubdir starts the names of the system's conda platforms.
	condaSubdir string
	// rules are those that ELF does not have.
	rules []*diag.Rule
	// judge reads the pass's files, loads them and reports. An error means that there is no verdict.
	judge func(context.Context, *formatPass) error
}

// formats is filled at start, since the rules that a judge shares lead back to it.
var formats []*format

func init() { formats = []*format{peFormat(), machOFormat()} }

// formatOf returns nil for ELF, and for what is no program or library.
func formatOf(content artifact.Content) *format {
	return findFormat(func(f *format) bool { return f.content == content })
}

func formatOfTag(tag string) *format {
	return findFormat(func(f *format) bool { return f.isTag(tag) })
}

func formatOfSubdir(subdir string) *format {
	return findFormat(func(f *format) bool { return strings.HasPrefix(subdir, f.condaSubdir) })
}

func findFormat(suits func(*format) bool) *format {
	if at := slices.IndexFunc(formats, suits); at >= 0 {
		return formats[at]
	}
	return nil
}
