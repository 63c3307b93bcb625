package cmakeparse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// load fills the tree from a reply and a trace that match the listfiles, running CMake if it must and may.
func (t *reader) load(ctx context.Context, options Options) error {
	reply, damage := t.newestReply()
	saved := t.loadRecord()
	current := false
	if reply != nil && saved != nil {
		var now stamp
		now, damage = t.stamp(reply, saved.Trace)
		current = damage == nil && now == saved.Stamp
	}
	if current {
		if damage = t.read(options, evidence{reply, saved.Trace}); damage == nil || errors.Is(damage, errNoConfig) {
			return damage
		}
	}

	var obstacle string
	switch {
	case options.NoConfigure:
		obstacle = "--no-configure was given"
	case unix.Access(t.BuildDir, unix.W_OK) != nil:
		obstacle = "the tree is read-only"
	case damage != nil:
		return t.reconfigure(ctx, options, "to repair it: "+damage.Error())
	case reply != nil && saved != nil:
		return t.reconfigure(ctx, options, "because its inputs changed")
	default:
		return t.reconfigure(ctx, options, "to read its targets")
	}
	if damage != nil {
		return damage
	}
	t.Caveats = append(t.Caveats, "CMake was not run because "+obstacle+
		": edges and their visibility are inferred, and some have no source line")
	if saved != nil && t.globsChanged(saved) {
		t.markStale("the files that a CONFIGURE_DEPENDS glob matches")
	}
	return t.read(options, evidence{reply: reply})
}

func (t *reader) read(options Options, found evidence) error {
	if err := t.chooseConfig(options.Config, found.reply); err != nil {
		return err
	}
	return t.assemble(found)
}

func (t *reader) reconfigure(ctx context.Context, options Options, why string) error {
	if options.Notify != nil {
		options.Notify(fmt.Sprintf("re-running CMake in %s %s", t.BuildDir, why))
	}
	return t.safeguarded(func() error { return t.regenerate(ctx, options) })
}

func (t *reader) regenerate(ctx context.Context, options Options) error {
	// CMake keeps a reply file whose name it would write again, even a damaged one.
	for _, path := range t.files.entries(filepath.Join(t.BuildDir, fileapi.ReplyDir), "") {
		if data, err := newFiles("").read(path); err != nil || !fileapi.Intact(data) {
			_ = os.Remove(path)
		}
	}
	// If this run fails, it may leave half of its output, which the old record must not vouch for.
	_ = os.Remove(filepath.Join(t.BuildDir, recordFile))
	started := time.Now()
	found, err := t.configure(ctx)
	if err != nil {
		return err
	}
	now, err := t.stamp(found.reply, found.trace)
	if err != nil {
		return err
	}
	if !t.editedSince(found.reply, started) {
		t.saveRecord(record{Stamp: now, Trace: found.trace})
	}
	return t.read(options, found)
}

// newestReply returns nil if there is no usable reply, with an error if one is there but damaged.
func (t *reader) newestReply() (*fileapi.Reply, error) {
	dir := filepath.Join(t.BuildDir, fileapi.ReplyDir)
	t.files.watch(dir)
	indexes := t.files.entries(dir, "index-")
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
func (t *reader) editedSince(reply *fileapi.Reply, started time.Time) bool {
	inputs, _ := reply.Inputs()
	for _, input := range inputs {
		if input.IsGenerated || !isListfile(input.Path) {
			continue
		}
		if info, err := os.Stat(input.Path); err == nil && info.ModTime().After(started) && info.ModTime().Before(time.Now()) {
			return true
		}
	}
	return false
}
