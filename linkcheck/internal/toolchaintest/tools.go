// Package toolchaintest lets tests make their inputs with the real compilers and ask the real linkers.
package toolchaintest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"linkgraph/testdata/tooltest"
)

// Main runs a package's tests with a cache directory of their own.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "linkgraph-cache")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Setenv("XDG_CACHE_HOME", dir)
	}
	if err != nil {
		panic(err)
	}
	return m.Run()
}

// Need is [tooltest.Need].
func Need(t testing.TB, programs ...string) {
	t.Helper()
	tooltest.Need(t, programs...)
}

// Dir is a scratch directory in which a test writes files and runs tools.
type Dir struct {
	Path string
	t    testing.TB
}

// NewDir makes a directory that is removed when the test ends.
func NewDir(t testing.TB) Dir {
	t.Helper()
	path, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return Dir{Path: path, t: t}
}

// For returns the same directory, reporting to a subtest.
func (d Dir) For(t testing.TB) Dir { return Dir{Path: d.Path, t: t} }

// Join returns the absolute path of a file.
func (d Dir) Join(name string) string { return filepath.Join(d.Path, name) }

// Write makes a file and its directory, and returns its path.
func (d Dir) Write(name, text string) string {
	d.t.Helper()
	path := d.Join(name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		d.t.Fatal(err)
	}
	return path
}

// Read returns a file's contents.
func (d Dir) Read(name string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(d.Join(name))
	if err != nil {
		d.t.Fatal(err)
	}
	return data
}

// Try runs a command that may fail, and returns all that it printed.
func (d Dir) Try(args ...string) (output string, ok bool) {
	d.t.Helper()
	Need(d.t, args[0])
	command := exec.CommandContext(d.t.Context(), args[0], args[1:]...)
	command.Dir = d.Path
	command.Env = append(command.Environ(), "LC_ALL=C")
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		d.t.Fatal(err)
	}
	return string(printed), err == nil
}

// Run runs a command that must succeed.
func (d Dir) Run(args ...string) string {
	d.t.Helper()
	output, ok := d.Try(args...)
	if !ok {
		d.t.Fatalf("%q failed:\n%s", args, output)
	}
	return output
}

// NeedLink ends the test unless a driver command, less its inputs, can link an empty program.
func (d Dir) NeedLink(command ...string) {
	d.t.Helper()
	d.Write("probe.c", "int main(void) { return 0; }\n")
	if output, ok := d.Try(append(command[:len(command):len(command)], "probe.c", "-o", "probe")...); !ok {
		reason := fmt.Sprintf("%q cannot link an empty program here:\n%s", command, output)
		if runtime.GOARCH != "amd64" { // not every linker and mode exists for every CPU
			d.t.Skip(reason)
		}
		tooltest.Missing(d.t, reason)
	}
}
