package cmakeparse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
)

// privateCopy is the only place where CMake runs. It holds the sources and the build tree under a scratch
// folder, each at its own absolute path. Cutting that folder's name out of what CMake writes there gives
// the commands that the real tree would get, which name the real tree's objects. A tree can have several at once.
type privateCopy struct {
	*scratch
	tree *buildTree
	// dirs are the project's folders, and beside what it reaches outside them.
	dirs, beside []string
	// skipped holds what the build made, and linkgraph's own folders.
	skipped map[string]bool
	// fresh is set for runs from nothing.
	fresh *freshRun
	// last is what the tree's last run left for this one, or nil.
	last *record
	// outputs is what the user's build system links.
	outputs outputs
	// ending are the processes that were asked to end when a run was cancelled.
	ending []*os.Process
}

// outputs spares reading a build system again while its main file has the same stamp.
type outputs struct {
	Generated stamp
	Paths     []string
}

// variant is how a run of CMake departs from the user's tree.
type variant struct {
	// texts replace files, by absolute path.
	texts map[string]string
}

// obstacleError says why a copy cannot stand for the tree. The listfiles are not at fault.
type obstacleError string

func (e obstacleError) Error() string { return string(e) }

// Each round can uncover more that lies beside the project.
const mostRounds = 8

// openCopy takes what lies beside the project from an earlier record. That and fresh may be nil. The caller must
// close the copy.
func openCopy(tree *buildTree, earlier *record, fresh *freshRun) (*privateCopy, error) {
	c := &privateCopy{tree: tree, dirs: []string{tree.sourceDir, tree.buildDir}, skipped: map[string]bool{}, fresh: fresh}
	// Variants have copies of their own, since they empty the build folder.
	name := tree.buildDir
	if fresh != nil {
		name += "\x00variants"
	}
	if earlier != nil {
		c.last, c.beside, c.outputs = earlier, slices.Clone(earlier.Beside), earlier.Outputs
	}
	if err := c.survey(); err != nil {
		return nil, err
	}
	var err error
	if c.scratch, err = openScratch(name); err != nil {
		return nil, fmt.Errorf("CMake was not run, since there is no place to copy the project to (--no-configure reads the tree without it): %w", err)
	}
	c.skipped[c.root], c.skipped[fspath.Resolved(filepath.Dir(filepath.Dir(cachePath(tree.buildDir))))] = true, true
	return c, nil
}

// survey learns from the user's build system, as far as it can be read, what to copy and what to leave out.
func (c *privateCopy) survey() error {
	t := c.tree
	add := func(dir string) {
		if filepath.IsAbs(dir) && exists(dir) && !fspath.InAny(dir, c.dirs...) {
			c.dirs = append(c.dirs, dir)
		}
	}
	add(t.cache["FETCHCONTENT_BASE_DIR"])
	for _, input := range t.configureInputs() {
		if filepath.Base(input) == "CMakeLists.txt" {
			add(filepath.Dir(input))
			add(fspath.Resolved(filepath.Dir(input)))
		}
	}
	add(fspath.Resolved(t.sourceDir))
	add(fspath.Resolved(t.buildDir))
	buildDir := fspath.Resolved(t.buildDir)
	skip := func(path string) {
		if fspath.InAny(path, t.buildDir) {
			path = buildDir + path[len(t.buildDir):]
		}
		c.skipped[path] = true
	}
	list, _ := t.files.text(t.path(targetDirsFile))
	for _, dir := range listedPaths(list) {
		if !fspath.InAny(dir, c.dirs...) {
			return obstacleError("it would write in " + filepath.Dir(filepath.Dir(dir)) + ", which is outside the build tree")
		}
		skip(dir)
	}
	for _, name := range []string{".cmake", ".ninja_log", ".ninja_deps", "build.ninja", "compile_commands.json", cacheFile} {
		skip(t.path(name))
	}
	if generated := stampOf(os.Stat(t.mainFile())); generated != c.outputs.Generated {
		c.outputs = outputs{Generated: generated}
		c.readOutputs()
	}
	for _, path := range c.outputs.Paths {
		skip(path)
	}
	return nil
}

func (c *privateCopy) readOutputs() {
	system, _ := readBuildSystem(c.tree, newFiles(), nil)
	if system == nil {
		return
	}
	for _, product := range system.products {
		c.outputs.Paths = append(c.outputs.Paths, product.Output)
		for _, unit := range product.Units {
			// A source near the project is likely named by a relative path.
			if fspath.InAny(unit.Source, filepath.Dir(filepath.Dir(c.tree.sourceDir))) {
				c.wantBeside(unit.Source)
			}
		}
	}
}

// skip leaves out other build trees too, unless the project has found a package, a library or headers there.
func (c *privateCopy) skip(path string, entry fs.DirEntry) bool {
	isOther := func(dir string) bool { return exists(filepath.Join(dir, cacheFile)) && !sameFile(dir, c.tree.buildDir) }
	switch {
	case c.fresh != nil && c.fresh.leavesOut(path), c.skipped[path], entry.Name() == installScript, entry.Name() == "CTestTestfile.cmake":
		return true
	case entry.Name() == cacheFile || entry.Name() == "CMakeFiles":
		// Its cache would send a nested run of CMake back to the original.
		return isOther(filepath.Dir(path))
	case !entry.IsDir() || !isOther(path) || exists(filepath.Join(path, "CMakeLists.txt")) && !strings.HasSuffix(path, "-subbuild"):
		return false
	}
	for _, value := range c.tree.cache {
		if strings.Contains(value+"/", path+"/") {
			return false
		}
	}
	return true
}

// configure brings the copy up to date and runs CMake there.
func (c *privateCopy) configure(ctx context.Context, v variant) (*record, error) {
	for range mostRounds {
		known := len(c.beside)
		r, err := c.attempt(ctx, v)
		c.last = nil
		if len(c.beside) == known && !errors.Is(err, errStartedEarly) || ctx.Err() != nil {
			return r, err
		}
	}
	return nil, obstacleError("the project keeps reaching for more files outside its folder")
}

// attempt is one run of CMake. Its result does not count if it adds to c.beside.
func (c *privateCopy) attempt(ctx context.Context, v variant) (*record, error) {
	started := time.Now()
	copied, err := c.prepare(ctx, v)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot copy the project to %s: %w", filepath.Dir(c.root), err))
	}
	traced, err := c.runWhileSyncing(ctx, copied)
	failure, rejected := errors.AsType[*ConfigureError](err)
	if err != nil && !rejected {
		return nil, err
	}
	var r *record
	var collecting sync.WaitGroup
	if !rejected {
		collecting.Go(func() { r, err = c.collect(copied, started) })
	}
	c.wantTraced(traced.raw)
	calls, unread := traced.calls, traced.err
	collecting.Wait()
	missing := ""
	if unread == nil && c.fresh != nil {
		data, _ := c.read(c.tree.path(cacheFile))
		c.fresh.reached = reached{cache: parseCache(string(data)), definitions: calls.Definitions, files: calls.Files, unused: c.fresh.reached.unused}
	}
	if unread == nil {
		missing = c.unfetched(calls)
	}
	switch {
	case missing != "" || rejected && strings.Contains(failure.Output, "FETCHCONTENT_FULLY_DISCONNECTED"):
		return nil, obstacleError("FetchContent has yet to download " + cmp.Or(missing, "a dependency"))
	case err != nil:
		return nil, err
	case unread != nil:
		return nil, fmt.Errorf("cannot read CMake's trace: %w", unread)
	}
	r.Trace, r.Globs, r.Beside, r.Outputs = calls, c.tree.globSum(calls), c.beside, c.outputs
	err = c.noteCache(r, calls.Definitions)
	calls.Definitions, calls.Files = nil, nil
	return r, err
}

func (c *privateCopy) prepare(ctx context.Context, v variant) (*mirror, error) {
	m := &mirror{ctx: ctx, root: c.root, skip: c.skip}
	// CMake is quicker where its own files are there already, but trusts some of them, so only a finished run's stay.
	if exists(filepath.Join(c.root, sizeFile)) {
		if c.fresh == nil {
			m.spared = c.skipped
		}
		if c.last != nil && c.last.StartsEarly && len(v.texts) == 0 {
			m.postpone = c.postponable()
		}
	}
	dirs, beside, top := c.dirs, c.beside, workTreeOf(c.tree.sourceDir)
	if info, err := os.Stat(top + "/.git"); top != "" && err == nil && info.IsDir() {
		dirs = append(slices.Clone(dirs), top+"/.git")
	} else if top != "" {
		beside = append(slices.Clone(beside), top+"/.git")
	}
	if err := m.sync(dirs, beside); err != nil {
		return nil, err
	}
	if m.postpone != nil {
		m.syncInputs(c.last.Inputs)
	}
	if top != "" && (m.linked.Load() || !slices.Contains(m.dirs, top)) {
		c.excuseUncopied(ctx, top)
	}
	err := m.write(c.tree.path(fileapi.QueryFile), fileapi.Query)
	if c.fresh != nil {
		err = errors.Join(err, m.write(c.tree.path(checksFile), c.fresh.checksScript(c.root)))
	} else {
		settings, unread := c.movedCache()
		err = errors.Join(err, unread, m.write(c.tree.path(cacheFile), settings))
	}
	for path, text := range v.texts {
		err = errors.Join(err, m.write(fspath.Resolved(path), text))
	}
	return m, err
}

func (c *privateCopy) cut(data []byte) []byte { return bytes.ReplaceAll(data, []byte(c.root), nil) }

// read returns a file of the copy as it would be in the user's tree.
func (c *privateCopy) read(path string) ([]byte, error) {
	data, err := newFiles().read(c.root + path)
	return c.cut(data), err
}
