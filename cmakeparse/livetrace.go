package cmakeparse

import (
	"bytes"
	"io"
	"os"
	"time"

	"linkgraph/cmakeparse/internal/trace"
)

// liveTrace reads a trace while CMake writes it. A pipe would wake the reader for every line, and slow CMake down.
type liveTrace struct {
	// These are set once finish has returned.
	raw   []byte
	calls *trace.Trace
	err   error

	written, parsed chan struct{}
}

func (c *privateCopy) followTrace(path string) (*liveTrace, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	read := trace.ReadText
	if c.tree.cache.atLeast("3.17") {
		read = trace.ReadJSON
	}
	t := &liveTrace{written: make(chan struct{}), parsed: make(chan struct{})}
	lines, sink := io.Pipe()
	go func() {
		defer file.Close()
		sink.CloseWithError(t.follow(file, func(whole []byte) { _, _ = sink.Write(c.cut(whole)) }))
	}()
	go func() {
		defer close(t.parsed)
		t.calls, t.err = read(lines)
		_, _ = io.Copy(io.Discard, lines)
	}()
	return t, nil
}

// follow passes on whole lines as the file grows.
func (t *liveTrace) follow(file *os.File, pass func(lines []byte)) error {
	var text bytes.Buffer
	for passed, last := 0, false; !last; {
		select {
		case <-t.written:
			last = true
		case <-time.After(20 * time.Millisecond):
		}
		if _, err := text.ReadFrom(file); err != nil {
			return err
		}
		t.raw = text.Bytes()
		end := bytes.LastIndexByte(t.raw, '\n') + 1
		if end > passed {
			pass(t.raw[passed:end])
			passed = end
		}
	}
	return nil
}

// finish is called when CMake has ended.
func (t *liveTrace) finish() {
	close(t.written)
	<-t.parsed
}
