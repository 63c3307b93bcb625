package cmakeparse

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/genex"
	"linkgraph/cmakeparse/internal/trace"
)

// The number changes with the layout of record and with what a trace keeps.
const recordFile = "CMakeFiles/linkgraph-trace-1.gz"

// record is the last trace, kept in the build tree with a stamp of the inputs it was made from.
type record struct {
	Stamp [sha256.Size]byte
	Trace *trace.Trace
}

// loadRecord returns nil if the record is missing or damaged; gzip's checksum tells.
func (t *Tree) loadRecord() *record {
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
func (t *Tree) saveRecord(saved record) {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if gob.NewEncoder(writer).Encode(saved) == nil && writer.Close() == nil {
		_ = os.WriteFile(filepath.Join(t.BuildDir, recordFile), packed.Bytes(), 0o644)
	}
}

// stamp sums up everything whose change would make the build run CMake again. It compares times
// for equality, so a listfile from the future or restored from a backup is handled too.
func (t *Tree) stamp(reply *fileapi.Reply, calls *trace.Trace) (sum [sha256.Size]byte, err error) {
	inputs, err := reply.Inputs()
	if err != nil {
		return sum, err
	}
	settings, err := t.files.read(filepath.Join(t.BuildDir, cacheFile))
	if err != nil {
		return sum, err
	}
	text := append(settings, reply.Fingerprint()...)
	for _, input := range inputs {
		if info, err := t.files.stat(input.Path); err == nil {
			text = fmt.Appendln(text, input.Path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, call := range calls.Calls {
		if call.Stack[0].Command == "file" {
			text = fmt.Appendln(text, t.globMatches(genex.Split(call.Args), calls.Dirs[call.Dir].Path))
		}
	}
	return sha256.Sum256(text), nil
}

// globMatches repeats a file(GLOB ... CONFIGURE_DEPENDS).
func (t *Tree) globMatches(args []string, dir string) []string {
	var matches []string
	for _, pattern := range args[min(2, len(args)):] {
		if !strings.ContainsAny(pattern, "*?[") {
			continue
		}
		pattern = fileapi.Absolute(dir, pattern)
		folders, _ := filepath.Glob(filepath.Dir(pattern))
		for _, folder := range folders {
			_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					if path != folder && (args[0] != "GLOB_RECURSE" || path == t.BuildDir || entry.Name() == ".git") {
						return filepath.SkipDir
					}
					t.files.watch(path)
				} else if ok, _ := filepath.Match(filepath.Base(pattern), filepath.Base(path)); ok {
					matches = append(matches, path)
				}
				return nil
			})
		}
	}
	return matches
}
