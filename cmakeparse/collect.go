package cmakeparse

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/words"
)

var (
	// The build system's own files that a plan is read from.
	planFile = lazyRegexp(`^(.*\.(ninja|rsp)|(build|flags)\.make|Makefile2|link\.txt|objects\d+|DependInfo\.cmake|` +
		`TargetDirectories\.txt|(VerifyGlobs|cmake_install)\.cmake|Auto(gen|Rcc_.*_)Info\.json)$`)
	// What CMake found out about the system and the compilers, which a variant cannot take from the tree.
	detectionFile = lazyRegexp(`^CMake(System|\w+Compiler)\.cmake$`)
	// Its other files outside the folders named CMakeFiles.
	ownFile = lazyRegexp(`^(Makefile|CMakeCache\.txt|cmake_install\.cmake|CTestTestfile\.cmake|compile_commands\.json|.*\.ninja|\.ninja_.*)$`)
)

// collect makes the record of a run that has just succeeded in the copy, but for its trace and cache.
func (c *privateCopy) collect(copied *mirror, started time.Time) (*record, error) {
	t := c.tree
	r := &record{Seed: t.cache, Overlay: map[string]string{}, Made: started, files: snapshot{}}
	list, err := c.read(t.path(targetDirsFile))
	if err != nil {
		return nil, err
	}
	ownDirs := map[string]bool{}
	for _, dir := range listedPaths(string(list)) {
		ownDirs[dir] = true
	}
	buildDir, sourceDir := fspath.Resolved(t.buildDir), fspath.Resolved(t.sourceDir)
	written := map[string]bool{}
	var size int64
	now, err := copied.stamps()
	if err != nil {
		return nil, err
	}
	r.StartsEarly = len(now) >= leastPostponed && copied.selfContained()
	for path, present := range now {
		size += present.Size
		if present == copied.placed[path] {
			continue
		}
		if fspath.InAny(path, buildDir) {
			path = t.path(path[len(buildDir):])
		} else if fspath.InAny(path, sourceDir) {
			path, r.StartsEarly = filepath.Join(t.sourceDir, path[len(sourceDir):]), false
		}
		written[path] = true
		if err := c.keep(r, path, ownDirs[filepath.Dir(path)]); err != nil {
			return nil, err
		}
	}
	if err := c.keepInstalled(r, written); err != nil {
		return nil, err
	}
	c.noteSize(size)
	reply, err := r.reply(t)
	if err != nil {
		return nil, err
	}
	inputs, err := reply.Inputs()
	for _, in := range inputs {
		if in.Path == t.path(checksFile) {
			continue
		}
		noted := input{Path: in.Path, Stamp: stampOf(t.files.stat(in.Path)), Own: !in.IsCMake && !in.IsGenerated}
		// CMake may have missed an edit that was saved while it ran.
		if placed := copied.placed[in.Path]; placed != (stamp{}) {
			noted.Stamp = placed
		} else if noted.Stamp.Time > started.UnixNano() && noted.Stamp.Time < time.Now().UnixNano() {
			noted.Stamp = stamp{}
		}
		if written[in.Path] || in.IsGenerated {
			data, _ := c.read(in.Path)
			noted.Sum, noted.Own = sha256.Sum256(data), false
		}
		r.Inputs = append(r.Inputs, noted)
	}
	r.noteInputs(t, t.preset.files)
	return r, err
}

// keep files what CMake wrote under the build system or under the overlay.
func (c *privateCopy) keep(r *record, path string, inTargetDir bool) error {
	name := filepath.Base(path)
	compiled := strings.HasPrefix(name, "cmake_pch") || strings.HasPrefix(name, "unity_")
	own := !compiled && (inTargetDir || strings.Contains(path, "/CMakeFiles/") || ownFile().MatchString(name))
	isReply := filepath.Dir(path) == c.tree.path(fileapi.ReplyDir)
	if own && !planFile().MatchString(name) && (c.fresh == nil || !detectionFile().MatchString(name)) {
		return nil
	}
	data, err := c.read(path)
	switch {
	case err != nil:
		return err
	case own || isReply:
		r.files[path] = sync.OnceValues(func() ([]byte, error) { return fileapi.Slim(name, c.renameDepfiles(data)), nil })
		if isReply && strings.HasPrefix(name, "index-") {
			r.Index = max(r.Index, path)
		}
	case bytes.IndexByte(data, 0) < 0 && c.fresh != nil:
		// The record of a variant outlives changes to the user's files.
		r.Overlay[path] = string(data)
	case bytes.IndexByte(data, 0) < 0:
		if present, err := c.tree.files.read(path); err != nil || !bytes.Equal(present, data) {
			r.Overlay[path] = string(data)
		}
	}
	return nil
}

var quotedOwnFile = lazyRegexp(`"(/[^"\n]*/CMakeFiles/[^"\n]*)"`)

// keepInstalled adds the files in CMake's own folders that are to be installed, such as export files.
func (c *privateCopy) keepInstalled(r *record, written map[string]bool) error {
	for path := range written {
		if filepath.Base(path) != installScript {
			continue
		}
		script, err := r.files[path]()
		if err != nil {
			return err
		}
		for _, quoted := range quotedOwnFile().FindAllSubmatch(script, -1) {
			if source := filepath.Clean(string(quoted[1])); written[source] {
				data, err := c.read(source)
				if err != nil {
					return err
				}
				r.files.put(source, data)
			}
		}
	}
	return nil
}

// renameDepfiles mends the names of converted depfiles, which are hashes of the originals' absolute paths.
func (c *privateCopy) renameDepfiles(data []byte) []byte {
	var renames []string
	for _, rest := range bytes.Split(data, []byte(" cmake_transform_depfile "))[1:] {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		// The depfile comes after the generator, the format and four folders.
		if args := words.Split(string(line)); len(args) > 6 {
			hash := func(path string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(path))) }
			renames = append(renames, hash(c.root+args[6]), hash(args[6]))
		}
	}
	if renames == nil {
		return data
	}
	return []byte(strings.NewReplacer(renames...).Replace(string(data)))
}
