package install

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/linkcheck/internal/lists"
)

// Stage is a copy of a package for tools that must read it from the disk. Each file is at its own path under a root.
type Stage struct {
	// root is empty for a package that is really in place.
	root string
}

// IsPackageFile reports whether CMake or pkg-config reads the file.
func (f *File) IsPackageFile() bool {
	return strings.HasSuffix(f.Name, ".cmake") || strings.HasSuffix(f.Name, ".pc")
}

// Stage fills a new folder. What the build links is left empty, so that a package file cannot run it.
func (t *Tree) Stage(root string) (Stage, error) {
	if t.inPlace {
		return Stage{}, nil
	}
	for _, dir := range t.folders {
		if err := os.MkdirAll(root+dir, 0o700); err != nil {
			return Stage{}, err
		}
	}
	paths := t.PathPattern()
	for _, file := range t.Files {
		path := root + file.Path
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Stage{}, err
		}
		var err error
		switch {
		case file.Link != "" && filepath.IsAbs(file.Link) && t.Holds(file.Link):
			err = os.Symlink(root+file.Link, path)
		case file.Link != "":
			err = os.Symlink(file.Link, path)
		case t.Predicted && (file.Product != nil || t.Doubt(file) != ""):
			err = os.WriteFile(path, nil, 0o700)
		case file.IsPackageFile():
			text, unread := t.Text(file.Path)
			err = cmp.Or(unread, os.WriteFile(path, []byte(t.move(text, root, paths)), 0o600))
		case t.isPlanned(file):
			text, unread := t.Text(file.Path)
			err = cmp.Or(unread, os.WriteFile(path, []byte(text), 0o600))
		default:
			err = os.Symlink(file.Source, path)
		}
		if err != nil {
			return Stage{}, err
		}
	}
	return Stage{root}, nil
}

// isPlanned reports whether the file's text is not on the disk yet.
func (t *Tree) isPlanned(file *File) bool {
	_, replaced := t.texts[file.Source]
	return replaced
}

// PathPattern matches an absolute path in a package file, as its second group. The prefix and dirs may hold blanks.
func (t *Tree) PathPattern(dirs ...string) *regexp.Regexp {
	starts := lists.Distinct(append(dirs, t.Prefix, "/"), regexp.QuoteMeta)
	pattern := regexp.MustCompile(`(?m)(^|[\s"'=;:,(]|-[IL]|-isystem)((?:` + strings.Join(starts, "|") + `)[^\s"';:,)>]*)`)
	pattern.Longest()
	return pattern
}

// move leaves alone the paths of other packages, which may share the prefix.
func (t *Tree) move(text, root string, paths *regexp.Regexp) string {
	return paths.ReplaceAllStringFunc(text, func(found string) string {
		// CMake's own export files compare the prefix with "/".
		if m := paths.FindStringSubmatch(found); m[2] != "/" && t.Holds(m[2]) {
			return m[1] + root + m[2]
		}
		return found
	})
}

// Path returns where a tool finds an installed file or folder.
func (s Stage) Path(path string) string { return s.root + path }

// Cut gives what a tool said as it would be of the installed package.
func (s Stage) Cut(text string) string {
	if s.root == "" {
		return text
	}
	return strings.ReplaceAll(text, s.root, "")
}
