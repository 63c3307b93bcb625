package cmakeparse

import (
	"context"
	"errors"
	"path/filepath"

	"linkgraph/cmakeparse/internal/fspath"
)

// After an edit to a listfile, the rest of a large project's copy is usually right. So CMake starts once its
// inputs and the build tree are copied, and the source folders are checked while it runs.

// leastPostponed is the number of files from which that pays.
const leastPostponed = 500

var errStartedEarly = errors.New("the copy was out of date when CMake started")

// postponable picks the subfolders of the sources that hold nothing else that is copied.
func (c *privateCopy) postponable() func(dir string) bool {
	sourceDir, buildDir := fspath.Resolved(c.tree.sourceDir), fspath.Resolved(c.tree.buildDir)
	return func(dir string) bool {
		return filepath.Dir(dir) == sourceDir && filepath.Base(dir) != ".git" && !fspath.InAny(dir, buildDir) && !fspath.InAny(buildDir, dir)
	}
}

// selfContained reports whether the copy is right without a look at the postponed folders' links and large files.
func (m *mirror) selfContained() bool { return !m.linked.Load() && !m.linksOut }

// syncInputs copies CMake's inputs in the postponed folders. What it cannot copy, syncPostponed finds.
func (m *mirror) syncInputs(inputs []input) {
	for _, in := range inputs {
		if !in.Own {
			continue
		}
		path := fspath.Resolved(in.Path)
		if dir := m.root + filepath.Dir(path); fspath.InAny(path, m.postponed...) && fspath.Resolved(dir) == dir {
			_, _ = m.syncFile(path)
		}
	}
}

// syncPostponed reports whether the postponed folders were right.
func (m *mirror) syncPostponed() bool {
	dirs := m.postponed
	m.postpone, m.postponed = nil, nil
	m.changed.Store(false)
	return m.fill(dirs, dirs...) == nil && !m.changed.Load()
}

// runWhileSyncing is runTraced, which it ends with errStartedEarly if a postponed folder was not right.
func (c *privateCopy) runWhileSyncing(ctx context.Context, copied *mirror) (*liveTrace, error) {
	if copied.postponed == nil {
		return c.runTraced(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	right := make(chan bool, 1)
	go func() {
		same := copied.syncPostponed()
		if !same {
			cancel()
		}
		right <- same
	}()
	traced, err := c.runTraced(ctx)
	if !<-right {
		return nil, errStartedEarly
	}
	return traced, err
}
