package baseline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// formatVersion is the format that this release writes, and the newest that it reads.
const formatVersion = 1

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

// Read opens a baseline. Every error names the file.
func Read(ctx context.Context, path string) (*Baseline, error) {
	data, err := readUntilDone(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline at %s; --write-baseline makes one", path)
	} else if err != nil {
		return nil, err
	}
	var doc document
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err = json.Unmarshal(data, &doc)
	if doc.Version > formatVersion {
		return nil, fmt.Errorf("%s is a baseline of version %d; this linkgraph reads version %d", path, doc.Version, formatVersion)
	}
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("line %d: %s takes no %s", line(wrong.Offset), cmp.Or(wrong.Field, "the top level"), wrong.Value)
	} else if err == nil {
		err = doc.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the baseline %s is damaged: %w", path, err)
	}
	// A person may have edited the file.
	for _, e := range doc.Findings {
		slices.Sort(e.Symbols)
	}
	return &Baseline{doc.Findings}, nil
}

const maxSize = 64 << 20

// readUntilDone takes a pipe too, as in --baseline <(git show main:known.json). The wait for a pipe's
// writer cannot be cancelled, so it is left behind.
func readUntilDone(ctx context.Context, path string) ([]byte, error) {
	type outcome struct {
		data []byte
		err  error
	}
	done := make(chan outcome, 1)
	go func() {
		data, err := readBounded(path)
		done <- outcome{data, err}
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case read := <-done:
		return read.data, read.err
	}
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if len(data) > maxSize {
		return nil, fmt.Errorf("the baseline %s is over the limit of %d MiB", path, maxSize>>20)
	}
	return data, err
}

func (d document) validate() error {
	if d.Version < 1 || d.Findings == nil {
		return errors.New(`it needs a "version" and a list of "findings"`)
	}
	if at := slices.IndexFunc(d.Findings, func(e entry) bool { return e.Rule == "" || e.Phase == "" }); at >= 0 {
		return fmt.Errorf(`finding %d needs a "rule" and a "phase"`, at+1)
	}
	return nil
}

// Encode returns the text of the file.
func (b *Baseline) Encode() (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document{formatVersion, b.entries})
	return text.String(), err
}
