package cmakeparse

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph/build"
)

// The number changes with the layout of record and with what a trace keeps.
const (
	recordSuffix = ".record-4"
	recordEntry  = "record"
)

// record is all that a run of CMake in the private copy gave, and what it was made from. It is saved as
// a zip archive, so that each file is checked, and read only if it is needed.
type record struct {
	Made   time.Time
	Inputs []input
	Globs  [sha256.Size]byte
	// Seed is the cache before the run, and Cache after it.
	Seed, Cache cache
	Beside      []string
	Outputs     outputs
	// StartsEarly is set if the next run may start before the bulk of the copy is checked.
	StartsEarly bool

	// Failure is why the copy did not configure although the tree was up to date. Then nothing below is set.
	Failure string
	Trace   *trace.Trace
	Index   string
	// Config is the build type, unless the tree has several.
	Config  string
	Overlay map[string]string
	Options []build.Option
	Unused  []string
	files   snapshot

	// Only variants have these: the user's choices, and a sum of each variable that the listfiles mention.
	Choices   settings
	Variables map[string][sha256.Size]byte

	// Environment sums up that of the run. Only a run that did not match the tree is repeated in another.
	Environment [sha256.Size]byte
	// Matches holds the last comparison with the user's tree, by configuration.
	Matches map[string]match
}

// input is a file that CMake read.
type input struct {
	Path  string
	Stamp stamp
	// Sum is set for a file that CMake may write itself. The user's own run may renew it with that text.
	Sum [sha256.Size]byte
	// Own is set for the project's files.
	Own bool
}

func (r *record) noteInputs(t *buildTree, paths []string) {
	for _, path := range paths {
		r.Inputs = append(r.Inputs, input{Path: path, Stamp: stampOf(t.files.stat(path))})
	}
}

// current reports whether CMake would give the same again.
func (r *record) current(t *buildTree) bool {
	if !maps.Equal(t.cache, r.Seed) && !sameSettings(t.cache, r.Cache) {
		return false
	}
	changed := func(in input) bool {
		if stampOf(t.files.stat(in.Path)) == in.Stamp {
			return false
		}
		data, err := t.files.read(in.Path)
		return err != nil || sha256.Sum256(data) != in.Sum
	}
	return !slices.ContainsFunc(r.Inputs, changed) && !r.globsChanged(t)
}

func (r *record) globsChanged(t *buildTree) bool {
	return r.Trace != nil && t.globSum(r.Trace) != r.Globs
}

// sameSettings passes over the entries that the copy overrides, and the marks of advanced ones.
func sameSettings(a, b cache) bool {
	for name := range merged(a, b) {
		if _, overridden := isolation[name]; a[name] != b[name] && !overridden && !strings.HasSuffix(name, "-ADVANCED") {
			return false
		}
	}
	return true
}

func (r *record) reply(t *buildTree) (*fileapi.Reply, error) {
	if r.Index == "" {
		return nil, fmt.Errorf("CMake wrote no reply for %s", t.buildDir)
	}
	return fileapi.Open(r.Index, t.files.with(r.files).read)
}

// planned returns the user's files as they will be once CMake has run there.
func (r *record) planned(t *buildTree) *files {
	replaced := maps.Clone(r.files)
	for path, text := range r.Overlay {
		replaced.put(path, []byte(text))
	}
	return t.files.with(replaced)
}

var errDamagedRecord = errors.New("linkgraph's record of the tree is damaged")

func recordPath(buildDir string) string { return cachePath(buildDir) + recordSuffix }

func loadRecord(buildDir string) *record { return readRecord(recordPath(buildDir)) }

// readRecord returns nil if the record is missing or damaged. The file stays open while its entries are in use.
func readRecord(path string) *record {
	if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() {
		return nil
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	r := &record{files: snapshot{}}
	for _, entry := range archive.File {
		r.files[entry.Name] = func() ([]byte, error) { return unzip(entry) }
	}
	data, err := newFiles().with(r.files).read(recordEntry)
	delete(r.files, recordEntry)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(r) != nil {
		return nil
	}
	return r
}

func unzip(entry *zip.File) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, min(entry.UncompressedSize64, maxGeneratedFile)+bytes.MinRead))
	reader, err := entry.Open()
	if err == nil {
		_, err = data.ReadFrom(reader)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamagedRecord, err)
	}
	return data.Bytes(), nil
}

func (r *record) save(buildDir string) {
	if path := recordPath(buildDir); filepath.IsAbs(path) {
		r.saveAs(path, zip.Store)
		trimCache(filepath.Dir(path))
	}
}

// saveAs ignores failure: without a record the next run configures again.
func (r *record) saveAs(path string, method uint16) {
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new.")
	if err != nil {
		return
	}
	if errors.Join(r.write(file, method), file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
}

func (r *record) write(to io.Writer, method uint16) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(r); err != nil {
		return err
	}
	entries := snapshot(merged(r.files, nil))
	entries.put(recordEntry, encoded.Bytes())
	archive := zip.NewWriter(to)
	for name, read := range entries {
		data, unread := read()
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = entry.Write(data)
		}
		if err := errors.Join(unread, err); err != nil {
			return err
		}
	}
	return archive.Close()
}
