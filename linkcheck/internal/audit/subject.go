package audit

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/policy"
)

// subject is what is judged as a whole: one archive or image, or all the files and folders that were
// named, since a program in one may load a library in another. They share the first one's file system.
type subject struct {
	*artifact.Artifact
	parts   []*artifact.Artifact
	options Options
	// closed is set when the file system is all that the running machine will have.
	closed bool
	// named holds the real paths of the parts that are single files.
	named map[string]bool
	// typed gives the name that the user gave for the path of each.
	typed map[string]string
	trees []*artifact.Artifact
	// label starts each message where there are several subjects.
	label    string
	policies []*policy.Policy
	// confined is set when a library outside the subject counts only if it is fromHost.
	confined bool
}

// openParts opens the paths side by side. On an error too, the caller must close those that are not nil.
func openParts(ctx context.Context, store *objfile.Store, paths []string, options Options) ([]*artifact.Artifact, error) {
	opener := artifact.NewOpener(store, artifact.Options{Root: options.Root, Beside: options.rootIsTarget, Progress: options.Progress})
	parts, errs := make([]*artifact.Artifact, len(paths)), make([]error, len(paths))
	err := objfile.InParallel(ctx, len(paths), func(i int) error {
		parts[i], errs[i] = opener.Open(ctx, paths[i])
		return errs[i]
	})
	// The first in order, not in time, so that the message does not vary.
	return parts, cmp.Or(cmp.Or(errs...), err)
}

func closeParts(parts []*artifact.Artifact) {
	for _, part := range parts {
		if part != nil {
			_ = part.Close()
		}
	}
}

func groupSubjects(parts []*artifact.Artifact, options Options) []*subject {
	var subjects []*subject
	var loose *subject
	for _, part := range parts {
		s := loose
		if s == nil || part.Packed() {
			s = &subject{Artifact: part, options: options, named: map[string]bool{}, typed: map[string]string{}}
			s.closed = options.Root != "" || part.Kind == artifact.Root || part.Kind == artifact.Image
			s.choosePolicies()
			subjects = append(subjects, s)
		}
		if !part.Packed() {
			loose = s
		}
		s.parts = append(s.parts, part)
		if part.Kind == artifact.File {
			s.named[s.realPath(part.Top)], s.typed[part.Top] = true, part.Name
		} else {
			s.trees = append(s.trees, part)
		}
	}
	return subjects
}

func (s *subject) realPath(name string) string {
	if resolved, err := s.FS.RealPath(name); err == nil {
		return resolved
	}
	return path.Clean(name)
}

// contains takes a real path.
func (s *subject) contains(name string) bool {
	return s.named[name] || s.treeOf(name) != nil
}

func (s *subject) treeOf(name string) *artifact.Artifact {
	if at := slices.IndexFunc(s.trees, func(tree *artifact.Artifact) bool { return tree.Contains(name) }); at >= 0 {
		return s.trees[at]
	}
	return nil
}

// display spells a path for a person, without the detours through ".." that the loader took.
func (s *subject) display(name string) string {
	if !path.IsAbs(name) {
		return name
	}
	if strings.Contains(name, "/.") {
		name = path.Join(s.realPath(path.Dir(name)), path.Base(name))
	}
	if s.Packed() || s.closed && s.Display(name) == name {
		return s.Display(name)
	}
	// As it was typed, so that a baseline holds in another checkout.
	for _, tree := range s.trees {
		if fspath.Within(tree.Top, name) {
			return path.Join(tree.Name, strings.TrimPrefix(name, tree.Top))
		}
	}
	return cmp.Or(s.typed[name], s.Display(name))
}

// libraryPath puts the caller's entries, as the artifact's file system spells them, before an image's own.
func (s *subject) libraryPath() []string {
	var entries []string
	for _, list := range s.options.LibraryPath {
		for _, entry := range filepath.SplitList(list) {
			entries = append(entries, s.locate(entry, s.options.Root))
		}
	}
	return append(entries, s.LibraryPath...)
}

func (s *subject) locate(dir, root string) string {
	if strings.HasPrefix(dir, "$") {
		return dir
	}
	if s.Packed() && !path.IsAbs(dir) {
		if inner, err := s.FS.RealPath(s.Inside(dir)); err == nil {
			return inner
		}
	}
	absolute, _ := filepath.Abs(dir)
	if !s.closed {
		return absolute
	}
	for _, tree := range s.trees {
		if rest, ok := fspath.Below(tree.HostPath(tree.Top), hostLocation(dir)); ok && !tree.Packed() {
			return path.Join(tree.Top, rest)
		}
	}
	if top, _ := filepath.Abs(root); root != "" && fspath.Within(top, absolute) {
		if _, err := os.Lstat(absolute); err == nil {
			return path.Join("/", strings.TrimPrefix(absolute, top))
		}
	}
	return path.Join("/", dir)
}

// argument spells a path for a command: on this machine, or from the top of what is to be unpacked.
func (s *subject) argument(name string) string {
	dir := path.Dir(name)
	switch {
	case s.Packed():
		return "./" + s.Member(path.Join(s.realPath(dir), path.Base(name)))
	case s.closed:
		dir = s.HostPath(dir)
	default:
		dir = s.display(s.realPath(dir))
	}
	return path.Join(dir, path.Base(name))
}
