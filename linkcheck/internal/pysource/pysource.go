// Package pysource finds the folders in which a Python module has Windows look for DLLs, without running it.
//
// It follows paths that are built from __file__ through assignments, loops and the usual functions of os.path and
// pathlib. It knows nothing of conditions or scopes: every statement counts, in the order written.
package pysource

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// Effects is what running a module does to the search for DLLs.
type Effects struct {
	// Added are given to os.add_dll_directory, and OnPath put on PATH.
	Added, OnPath []string
	// Opened are patterns for the files that it loads with ctypes.
	Opened []string
	// AddsUnknown, SetsUnknownPath and OpensUnknown are set if such a path could not be worked out.
	AddsUnknown, SetsUnknownPath, OpensUnknown bool
	// Imported holds each name in its import statements.
	Imported []string
}

// MayAffect is a quick test for a text in which Read could find more than imports.
func MayAffect(text []byte) bool {
	marks := []string{"add_dll_directory", "DllDirectory", "DLL(", "LoadLibrary", `"PATH"`, `'PATH'`}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}

// A closing mark is optional, so that no text is scanned twice.
var (
	token      = memo.Regexp(`(?s)#[^\n]*|[rRuUfFbB]{0,2}(?:""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|\w+|[-+:=!<>]=|[^\s\\]`)
	importLine = memo.Regexp(`(?m)^[ \t]*(?:from[ \t]+[\w.]+[ \t]+)?import\b(?:[ \t]*\([^)]*|[^#\n]*)`)
	word       = memo.Regexp(`\w+`)
)

// Read takes a module's absolute path and its text.
func Read(file string, text []byte) Effects {
	r := &reader{names: map[string][]string{"__file__": {file}, "__path__": {path.Dir(file)}}}
	for _, line := range importLine().FindAllString(string(text), -1) {
		r.Imported = append(r.Imported, word().FindAllString(line, -1)...)
	}
	if !MayAffect(text) {
		return r.Effects
	}
	r.tokens = slices.DeleteFunc(token().FindAllString(string(text), -1), func(t string) bool { return t[0] == '#' })
	for len(r.tokens) > 0 {
		r.expression()
	}
	return r.Effects
}

// record sorts the values that a call may be given. A bare name is one of the system's DLLs.
func (r *reader) record(function string, values []string) {
	switch function {
	case "add_dll_directory", "AddDllDirectory", "SetDllDirectoryW", "SetDllDirectoryA":
		known := folders(values)
		r.Added, r.AddsUnknown = append(r.Added, known...), r.AddsUnknown || len(known) == 0 || len(known) < len(values)
	case "CDLL", "WinDLL", "PyDLL", "OleDLL", "LoadLibrary", "LoadLibraryW", "LoadLibraryExW":
		for _, value := range values {
			if path.IsAbs(value) {
				r.Opened = append(r.Opened, path.Clean(value))
			} else if strings.ContainsAny(value, unknown+"/") {
				r.OpensUnknown = true
			}
		}
	}
}

// recordPath takes a new value of PATH, in which the old one is an entry.
func (r *reader) recordPath(values []string) {
	var known []string
	for _, value := range values {
		known = append(known, folders(strings.Split(value, ";"))...)
	}
	r.OnPath, r.SetsUnknownPath = append(r.OnPath, known...), r.SetsUnknownPath || len(known) == 0
}

func folders(values []string) (known []string) {
	for _, value := range values {
		if path.IsAbs(value) && !strings.Contains(value, unknown) {
			known = append(known, path.Clean(value))
		}
	}
	return known
}
