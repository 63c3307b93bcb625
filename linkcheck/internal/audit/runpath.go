package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// runPathOf returns the entries that the loader heeds, and the name of their tag.
func runPathOf(shared *objfile.Module) (entries []string, tag string) {
	entries, tag = shared.RunPath, "RUNPATH"
	if entries == nil && shared.RPath != nil {
		entries, tag = shared.RPath, "RPATH"
	}
	if len(entries) == 1 && entries[0] == "" {
		return nil, tag
	}
	return entries, tag
}

// canonical spells an entry so that two that mean the same compare equal.
func canonical(entry string) string {
	entry = strings.ReplaceAll(entry, "${ORIGIN}", "$ORIGIN")
	if rest, ok := strings.CutPrefix(entry, "$ORIGIN/"); ok {
		return strings.TrimSuffix("$ORIGIN/"+path.Clean("./"+rest), "/.")
	}
	if entry == "" {
		return ""
	}
	return path.Clean(entry)
}

// mangled matches what make, shells and quoting leave of $ORIGIN. Digits are a shell's expansion of $$.
var mangled = memo.Regexp(`^(?:['"\\$]*\d*[{(]?(?:O?RIGIN|XORIGIN)[})]?|\$\{?origin\}?)(/.*?)?['"]?$|^(/\.\.(?:/.*)?)$`)

// unmangled returns the entry that was meant, or "" if this one is not a mangled $ORIGIN.
func unmangled(entry string) string {
	match := mangled().FindStringSubmatch(entry)
	if match == nil {
		return ""
	}
	if meant := "$ORIGIN" + match[1] + match[2]; meant != strings.Replace(entry, "${ORIGIN}", "$ORIGIN", 1) {
		return meant
	}
	return ""
}

func isRelative(entry string) bool {
	return !path.IsAbs(entry) && !strings.HasPrefix(entry, "$ORIGIN") && !strings.HasPrefix(entry, "${ORIGIN}")
}

func expandOrigin(entry string, b *binary) string {
	return path.Clean(strings.ReplaceAll(canonical(entry), "$ORIGIN", path.Dir(b.path)))
}

var buildFolder = memo.Regexp(`/(_?build|builddir|cmake-build|\.mesonpy)([-_.][^/]*)?(/|$)`)

// inBuildTree reports whether an entry leads into a build tree that the file itself has left.
func (inv *inventory) inBuildTree(entry string, b *binary) bool {
	if !path.IsAbs(entry) || inv.contains(inv.realPath(entry)) {
		return false
	}
	if len(inv.FS.List(entry)) == 0 {
		return buildFolder().MatchString(entry)
	}
	for dir := path.Clean(entry); !fspath.Within(dir, b.path); dir = path.Dir(dir) {
		if names := inv.FS.List(dir); slices.Contains(names, "CMakeCache.txt") || slices.Contains(names, "meson-private") {
			return true
		}
	}
	return false
}
