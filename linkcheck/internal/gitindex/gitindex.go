// Package gitindex reads what git is about to commit. It never writes or refreshes the index.
package gitindex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Commit is how the index differs from the work tree and from HEAD. Paths are absolute, with no symbolic links.
type Commit struct {
	// Texts holds the index's text, as a checkout would write it, of each file that is otherwise on disk.
	Texts map[string]string
	// Changed holds the files that the commit changes, and Untracked those that it lacks and git does not ignore.
	Changed, Untracked map[string]bool
}

// Read returns nil outside a work tree, and when git is not committing and nothing is staged.
func Read(ctx context.Context, dir string) (*Commit, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) || err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	top = strings.TrimSuffix(top, "\n")
	status, err := git(ctx, top, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	c := &Commit{Texts: map[string]string{}, Changed: map[string]bool{}, Untracked: map[string]bool{}}
	blobs := map[string]string{}
	for entry := range strings.SplitSeq(status, "\x00") {
		switch kind, rest, _ := strings.Cut(entry, " "); kind {
		case "?":
			c.Untracked[filepath.Join(top, rest)] = true
		case "u":
			return nil, fmt.Errorf("%s is unmerged, so there is no commit to judge; resolve it and run `git add`", strings.SplitN(rest, " ", 10)[9])
		case "1":
			fields := strings.SplitN(rest, " ", 8)
			staged, unstaged, indexMode, diskMode, blob, name := fields[0][0], fields[0][1], fields[3], fields[4], fields[6], fields[7]
			if staged != '.' {
				c.Changed[filepath.Join(top, name)] = true
			}
			if unstaged == 'A' { // `git add -N` commits nothing
				c.Untracked[filepath.Join(top, name)] = true
			} else if isFile(indexMode) && (unstaged == 'D' || unstaged == 'M' && isFile(diskMode)) {
				blobs[name] = blob
			}
		}
	}
	if len(c.Changed) == 0 && os.Getenv("GIT_INDEX_FILE") == "" {
		return nil, nil
	}
	return c, c.readTexts(ctx, top, blobs)
}

// isFile is false for the modes of symbolic links and submodules.
func isFile(mode string) bool { return strings.HasPrefix(mode, "100") }

// readTexts leaves out binary files. It asks for each file alone, since a batch gives the sizes from before the filters.
func (c *Commit) readTexts(ctx context.Context, top string, blobs map[string]string) error {
	for name, blob := range blobs {
		text, err := git(ctx, top, "cat-file", "--filters", "--path="+name, blob)
		if err != nil {
			return err
		}
		if !strings.Contains(text, "\x00") {
			c.Texts[filepath.Join(top, name)] = text
		}
	}
	return nil
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	command.Dir = dir
	command.Env = append(command.Environ(), "LC_ALL=C")
	// A hook in a linked work tree gets GIT_DIR alone, with which git would take any folder for the top.
	if os.Getenv("GIT_WORK_TREE") == "" {
		command.Env = slices.DeleteFunc(command.Env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_DIR=") })
	}
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("cannot read what is staged: git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return string(out), cmp.Or(ctx.Err(), err)
}
