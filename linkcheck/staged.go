package linkcheck

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/gitindex"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/prose"
)

// Staged returns the project as git is about to commit it: each tracked file has the text of the index.
// Outside git, and when git is not committing and nothing is staged, it is the project as it is.
// Notify hears of the files that differ on disk, and later of untracked files that a tree needs.
// The result is for checking: a patch to it would not fit the files on disk.
func (p Project) Staged(ctx context.Context) (Project, error) {
	commit, err := gitindex.Read(ctx, p.Dir)
	if commit == nil || err != nil {
		return p, err
	}
	p.commit = commit
	if len(commit.Texts) > 0 && p.Notify != nil {
		names := lists.Distinct(slices.Sorted(maps.Keys(commit.Texts)), filepath.Base)
		p.Notify("judging what is staged, without the unstaged changes to " + prose.List(names, 3))
	}
	return p, nil
}

// stagedTexts is nil unless the project is Staged.
func (p Project) stagedTexts() map[string]string {
	if p.commit == nil {
		return nil
	}
	return p.commit.Texts
}

// readFile returns a file's text, which is the index's if the project is Staged.
func (p Project) readFile(path string) (string, error) {
	if texts := p.stagedTexts(); len(texts) > 0 {
		if text, replaced := texts[fspath.Resolved(path)]; replaced {
			return text, nil
		}
	}
	return listfile.ReadFile(path)
}

// warnOfUntracked names the files that the commit builds with here, and that nobody else will have.
func (p Project) warnOfUntracked(plan *build.Plan) {
	if p.commit == nil || len(p.commit.Untracked) == 0 || p.Notify == nil {
		return
	}
	search := untrackedSearch{project: p, plan: plan, seen: map[string]bool{}}
	for _, path := range plan.History.Watched() {
		if filepath.Base(path) != "CMakeUserPresets.json" {
			search.visit(path, nil)
		}
	}
	for _, product := range plan.Products {
		for _, unit := range product.Units {
			search.visitUnit(unit)
		}
	}
	if names := lists.Sorted(search.found); len(names) > 0 {
		p.Notify("warning: the build needs what git does not track, so this commit will not build for others; `git add` " + strings.Join(names, " "))
	}
}

type untrackedSearch struct {
	project  Project
	plan     *build.Plan
	resolved map[string]string
	seen     map[string]bool
	found    []string
}

func (s *untrackedSearch) resolve(path string) string {
	dir := filepath.Dir(path)
	return filepath.Join(memo.Get(&s.resolved, dir, func() string { return fspath.Resolved(dir) }), filepath.Base(path))
}

func (s *untrackedSearch) visitUnit(unit *build.Unit) {
	commit := s.project.commit
	headers, _ := s.plan.History.Headers(unit)
	files := append([]string{unit.Source}, headers...)
	// The last build's list of headers may come from other text than the commit's.
	outdated := slices.ContainsFunc(files, func(path string) bool {
		_, replaced := commit.Texts[s.resolve(path)]
		return replaced || commit.Changed[s.resolve(path)] && !commit.Untracked[s.resolve(path)]
	})
	for _, path := range files {
		if path == unit.Source || !outdated || !commit.Untracked[s.resolve(path)] {
			s.visit(path, unit)
		}
	}
}

// visit follows the includes of a new or changed file, which no build may have seen. unit is nil for an input of CMake.
func (s *untrackedSearch) visit(path string, unit *build.Unit) {
	commit, resolved := s.project.commit, s.resolve(path)
	if s.seen[resolved] || !commit.Untracked[resolved] && (!commit.Changed[resolved] || unit == nil) || s.isBuilt(path) {
		return
	}
	s.seen[resolved] = true
	if commit.Untracked[resolved] {
		s.found = append(s.found, s.plan.Relative(path))
	}
	if unit == nil {
		return
	}
	text, _ := s.project.readFile(path)
	for _, name := range compiler.FindIncludes(compiler.StripComments(text)).Names {
		for _, dir := range append([]string{filepath.Dir(path)}, unit.IncludeDirs...) {
			s.visit(filepath.Join(dir, name), unit)
		}
	}
}

// isBuilt reports whether CMake or the build makes a file, in a build tree that git may not ignore.
func (s *untrackedSearch) isBuilt(path string) bool {
	_, generated := s.plan.History.Generated(path)
	return generated || fspath.Within(s.plan.BuildDir, path) && s.plan.BuildDir != s.plan.SourceDir
}
