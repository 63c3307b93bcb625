package lsp

import (
	"context"
	"maps"
	"os"
	"time"
)

// Polling needs no watch per folder, and works on network and container mounts.
const (
	pollInterval = 500 * time.Millisecond
	// restFactor keeps the polling of a large tree to about a twentieth of one core.
	restFactor = 20
)

// fileState is the zero value for a file that is absent.
type fileState struct{ size, modified int64 }

func stateOf(path string) fileState {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}
	}
	return fileState{info.Size(), info.ModTime().UnixNano()}
}

// watch holds files as they were when an analysis used them.
type watch struct {
	states map[string]fileState
	// appeared, if set, reports a change that no known path would show.
	appeared func() bool
}

func newWatch() *watch { return &watch{states: map[string]fileState{}} }

// add keeps the earlier state of a path that it has already.
func (w *watch) add(paths ...string) {
	for _, path := range paths {
		if _, known := w.states[path]; !known {
			w.states[path] = stateOf(path)
		}
	}
}

// poll reports whether anything changed since the last call.
func (w *watch) poll() bool {
	now := make(map[string]fileState, len(w.states))
	for path := range w.states {
		now[path] = stateOf(path)
	}
	changed := !maps.Equal(now, w.states)
	w.states = now
	return changed
}

// wait returns once files have changed and then stayed as they are for one poll, or ctx ends.
func (w *watch) wait(ctx context.Context) {
	dirty := false
	for rest := pollInterval; pause(ctx, rest); {
		started := time.Now()
		switch {
		case w.poll():
			dirty = true
		case dirty:
			return
		case w.appeared != nil:
			dirty = w.appeared()
		}
		rest = max(pollInterval, restFactor*time.Since(started))
	}
}

// untilChange returns a context that also ends when wait would return.
func (w *watch) untilChange(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	own := &watch{states: maps.Clone(w.states)}
	go func() {
		own.wait(ctx)
		cancel()
	}()
	return ctx, cancel
}

// pause returns false if ctx ends first.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
