package linkcheck

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"linkgraph/cmakeparse"
	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/patch"
)

// Patch is a verified change to a project's listfiles.
type Patch struct {
	Files []FileChange
	// Steps holds the title of each fix in it.
	Steps []string
	// VerifiedOn names the configurations in which the patch was judged.
	VerifiedOn []string
	// Before and After are the findings without and with the patch. Lines in After are those of the
	// patched files.
	Before, After *Report
	// Left holds the findings of After that were to be fixed.
	Left []finding.Finding
	// Rejected says why fixes that were tried are not in the patch.
	Rejected []Rejection
	// Skipped says why fixes that Check shows were not tried.
	Skipped []Rejection
}

// FileChange is one file's whole text without and with a patch.
type FileChange struct {
	Path          string // absolute
	Name          string // relative to the source root
	Before, After string
}

// Rejection is a fix that failed its trial.
type Rejection struct {
	Title  string `json:"title"`
	Reason string `json:"reason"`
}

// Diff returns the patch as a unified diff, for `git apply` or `patch -p1` in the source root.
func (p *Patch) Diff() (string, error) {
	var diff strings.Builder
	for _, file := range p.Files {
		text, err := udiff.ToUnified(diffLabel("a/"+file.Name), diffLabel("b/"+file.Name), file.Before, udiff.Lines(file.Before, file.After), udiff.DefaultContextLines)
		if err != nil {
			return "", fmt.Errorf("%s: %w", file.Name, err)
		}
		diff.WriteString(text)
	}
	return diff.String(), nil
}

// Diff returns one fix as Patch.Diff would, against the files as they are now.
func Diff(tree *cmakeparse.Tree, fix finding.Fix) (string, error) {
	var one Patch
	for _, file := range lists.Distinct(fix.Edits, func(edit finding.Edit) string { return edit.File }) {
		path := fspath.Absolute(tree.SourceDir, file)
		before, err := listfile.ReadFile(path)
		if err != nil {
			return "", err
		}
		edits := slices.DeleteFunc(slices.Clone(fix.Edits), func(edit finding.Edit) bool { return edit.File != file })
		one.Files = append(one.Files, FileChange{Path: path, Name: diffName(tree, path), Before: before, After: patch.Apply(before, edits)})
	}
	return one.Diff()
}

// diffLabel spells a file name as git does.
func diffLabel(name string) string {
	special := func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, special) {
		if strings.Contains(name, " ") {
			return name + "\t"
		}
		return name
	}
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if special(rune(c)) {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// diffName looks through symbolic links, which `git apply` refuses to do.
func diffName(tree *cmakeparse.Tree, path string) string {
	root, rootErr := filepath.EvalSymlinks(tree.SourceDir)
	file, fileErr := filepath.EvalSymlinks(path)
	if name, inside := fspath.Below(root, file); inside && rootErr == nil && fileErr == nil {
		return name
	}
	return tree.Relative(path)
}
