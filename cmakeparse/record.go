package cmakeparse

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
)

// The number changes with the layout of record and with what a trace keeps.
const recordFile = "CMakeFiles/linkgraph-trace-3.gz"

// record is the last trace, kept in the build tree with a stamp of the inputs it was made from.
type record struct {
	Stamp stamp
	Trace *trace.Trace
}

type stamp struct{ Inputs, Globs [sha256.Size]byte }

// loadRecord returns nil if the record is missing or damaged; gzip's checksum tells.
func (t *reader) loadRecord() *record {
	packed, err := t.files.read(filepath.Join(t.BuildDir, recordFile))
	if err != nil {
		return nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxGeneratedFile))
	var saved record
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&saved) != nil || saved.Trace == nil {
		return nil
	}
	return &saved
}

// saveRecord ignores failure: without a record the next run configures again.
func (t *reader) saveRecord(saved record) {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if gob.NewEncoder(writer).Encode(saved) == nil && writer.Close() == nil {
		_ = os.WriteFile(filepath.Join(t.BuildDir, recordFile), packed.Bytes(), 0o644)
	}
}

// stamp sums up everything whose change would make the build run CMake again. It compares times
// for equality, so a listfile from the future or restored from a backup is handled too.
func (t *reader) stamp(reply *fileapi.Reply, calls *trace.Trace) (sum stamp, err error) {
	inputs, err := reply.Inputs()
	if err != nil {
		return sum, err
	}
	settings, err := t.files.read(filepath.Join(t.BuildDir, cacheFile))
	if err != nil {
		return sum, err
	}
	text := fmt.Appendln(settings, reply.Fingerprint())
	for _, input := range inputs {
		if info, err := t.files.stat(input.Path); err == nil {
			text = fmt.Appendln(text, input.Path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp{Inputs: sha256.Sum256(text), Globs: t.globSum(calls)}, nil
}
