package cmakeparse

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

// Projects ask git for their version, and even `git describe --dirty` rewrites the index. So the copy
// has a repository of its own, which borrows the objects of the user's.

// copyGitEntry places the parts of a repository that cannot be copied as they are.
func (m *mirror) copyGitEntry(path string, entry fs.DirEntry) (handled bool, err error) {
	dir, name := filepath.Dir(path), entry.Name()
	switch name {
	case ".git":
		// A submodule or a linked work tree names its repository in a file.
		text, _ := newFiles().text(path)
		gitDir, isLink := strings.CutPrefix(strings.TrimSpace(text), "gitdir: ")
		if !isLink {
			return false, nil
		}
		gitDir = fspath.Resolved(fspath.Absolute(dir, gitDir))
		common, _ := newFiles().text(filepath.Join(gitDir, "commondir"))
		for _, repository := range []string{filepath.Join(gitDir, strings.TrimSpace(common)), gitDir} {
			if _, err := m.reach(repository); err != nil {
				return true, err
			}
			if err := m.copyDir(repository); err != nil {
				return true, err
			}
		}
		return true, m.write(path, "gitdir: "+m.root+gitDir+"\n")
	case "objects", "config", "hooks", "lfs", "gitdir":
		if !exists(filepath.Join(dir, "HEAD")) || !exists(filepath.Join(dir, "refs")) && name != "gitdir" {
			return false, nil
		}
	default:
		return false, nil
	}
	switch name {
	case "objects":
		if err := m.makeDir(path); err != nil {
			return true, err
		}
		return true, m.write(filepath.Join(path, "info", "alternates"), path+"\n")
	case "config":
		// Copies have their originals' times and sizes, but other inodes.
		text, _ := newFiles().text(path)
		text = strings.ReplaceAll(text, "worktree = /", "worktree = "+m.root+"/")
		return true, m.write(path, text+"\n[core]\ncheckStat = minimal\ntrustCtime = false\nfsmonitor = false\n")
	}
	return true, nil
}

// workTreeOf returns the top of the git work tree that holds a folder, or "".
func workTreeOf(dir string) string {
	for dir = fspath.Resolved(dir); dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// excuseUncopied keeps the copy from looking dirty for the tracked files that it lacks or only links to.
func (c *privateCopy) excuseUncopied(ctx context.Context, top string) {
	modified := func(dir string) []string {
		out, _ := c.command(ctx, dir, "git", "ls-files", "--modified", "-z").Output()
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
	}
	uncopied := modified(c.root + top)
	if len(uncopied) == 0 {
		return
	}
	edited := modified(top)
	uncopied = slices.DeleteFunc(uncopied, func(path string) bool { return slices.Contains(edited, path) })
	update := c.command(ctx, c.root+top, "git", "update-index", "--assume-unchanged", "-z", "--stdin")
	update.Stdin = strings.NewReader(strings.Join(uncopied, "\x00"))
	_ = update.Run() // at worst the project sees a dirty work tree
}
