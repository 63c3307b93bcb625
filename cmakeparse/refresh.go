package cmakeparse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
)

// evidence is what one run of CMake left. Either part may be nil if CMake could not be run.
type evidence struct {
	reply *fileapi.Reply
	trace *trace.Trace
}

// refresh returns a reply and a trace that match the listfiles, running CMake if it must and may.
func (t *Tree) refresh(ctx context.Context, options Options) (evidence, error) {
	reply, damage := t.newestReply()
	saved := t.loadRecord()
	if reply != nil && saved != nil {
		if stamp, err := t.stamp(reply, saved.Trace); err == nil && stamp == saved.Stamp {
			return evidence{reply, saved.Trace}, nil
		}
	}
	reason := "--no-configure was given"
	if !options.NoConfigure {
		if unix.Access(t.BuildDir, unix.W_OK) == nil {
			return t.reconfigure(ctx, options, reply != nil && saved != nil)
		}
		reason = "the tree is read-only"
	}
	if damage != nil {
		return evidence{}, damage
	}
	t.Caveats = append(t.Caveats, "CMake was not run because "+reason+
		": edges and their visibility are inferred, and some have no source line")
	return evidence{reply: reply}, nil
}

func (t *Tree) reconfigure(ctx context.Context, options Options, outdated bool) (evidence, error) {
	if options.Notify != nil {
		why := "to read its targets"
		if outdated {
			why = "because its inputs changed"
		}
		options.Notify(fmt.Sprintf("re-running CMake in %s %s", t.BuildDir, why))
	}
	// CMake keeps a reply file whose name it would write again, even a damaged one.
	if reply, _ := t.newestReply(); reply != nil {
		if _, err := reply.Inputs(); err != nil {
			_ = os.RemoveAll(filepath.Join(t.BuildDir, fileapi.ReplyDir))
		}
	}
	started := time.Now()
	found, err := t.configure(ctx)
	if err != nil {
		return found, err
	}
	stamp, err := t.stamp(found.reply, found.trace)
	if err == nil && !t.editedSince(found.reply, started) {
		t.saveRecord(record{Stamp: stamp, Trace: found.trace})
	}
	return found, err
}

// newestReply returns nil if there is no usable reply, with an error if one is there but damaged.
func (t *Tree) newestReply() (*fileapi.Reply, error) {
	dir := filepath.Join(t.BuildDir, fileapi.ReplyDir)
	t.files.watch(dir)
	indexes := t.entries(dir, "index-")
	if len(indexes) == 0 {
		return nil, nil
	}
	reply, err := fileapi.Open(indexes[len(indexes)-1], t.files.read)
	if err != nil || !reply.Complete() {
		return nil, err
	}
	return reply, nil
}

// editedSince reports whether a listfile was saved while CMake ran, so that CMake may have missed it.
func (t *Tree) editedSince(reply *fileapi.Reply, started time.Time) bool {
	inputs, _ := reply.Inputs()
	for _, input := range inputs {
		if input.IsGenerated || filepath.Base(input.Path) != "CMakeLists.txt" && !strings.HasSuffix(input.Path, ".cmake") {
			continue
		}
		if info, err := os.Stat(input.Path); err == nil && info.ModTime().After(started) && info.ModTime().Before(time.Now()) {
			return true
		}
	}
	return false
}

// noteStaleness compares the generated build system with its inputs, as the build tool would.
func (t *Tree) noteStaleness(system *buildSystem, found *evidence) {
	for _, input := range system.inputs {
		if _, err := t.files.stat(input); err != nil || t.files.newer(input, system.generated) {
			t.Stale = true
			t.Caveats = append(t.Caveats, t.Relative(input)+" changed after CMake last ran, so the link lines are out of date")
			return
		}
		if found.reply != nil && t.files.newer(input, found.reply.Index) && filepath.Base(input) != cacheFile {
			found.reply = nil
		}
	}
}

// lockTree keeps two linkgraph runs from reading a tree while the other one regenerates it.
func lockTree(ctx context.Context, dir string) (unlock func(), err error) {
	handle, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = handle.Close() }
	// Any other error means that the file system has no locks, which is no reason to stop.
	for errors.Is(unix.Flock(int(handle.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			unlock()
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return unlock, nil
}
