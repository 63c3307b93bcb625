package cmakeparse

import (
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/cmakeparse/internal/words"
)

const changedGlob = "the files that a CONFIGURE_DEPENDS glob matches"

// configureInputs returns the files that make the build run CMake again when they are newer than mainFile.
func (t *buildTree) configureInputs() []string {
	text, _ := t.files.text(t.mainFile())
	var names []string
	if !t.cache.ninja() {
		_, list, _ := strings.Cut(text, "set(CMAKE_MAKEFILE_DEPENDS\n")
		list, _, _ = strings.Cut(list, "\n  )")
		names = words.Split(list)
	} else {
		if t.cache.multiConfig() {
			text, _ = t.files.text(t.path("CMakeFiles", "common.ninja"))
		}
		// The rest of the manifest is large, and not needed here.
		_, list, _ := strings.Cut(text, ": RERUN_CMAKE ")
		list, _, _ = strings.Cut(list, "\n")
		manifest, err := ninja.Parse("", func(string) (string, error) { return "build x: RERUN_CMAKE " + list, nil })
		if err == nil {
			names = manifest.Statements[0].Implicit
		}
	}
	for i, name := range names {
		names[i] = fspath.Absolute(t.buildDir, name)
	}
	return names
}

// outdatedBy names what will make the build run CMake again, as the build tool would see it, or returns "".
// Only a record, which may be nil, tells of globs, and of the inputs of a tree that never regenerates itself.
func (t *buildTree) outdatedBy(r *record) string {
	generated := stampOf(t.files.stat(t.mainFile()))
	if generated == (stamp{}) {
		return t.mainFile()
	}
	inputs := t.configureInputs()
	if len(inputs) == 0 && r != nil {
		for _, in := range r.Inputs {
			if in.Own {
				inputs = append(inputs, in.Path)
			}
		}
	}
	for _, path := range inputs {
		// Times advance in ticks, so a listfile of the same time may have been saved later.
		now := stampOf(t.files.stat(path))
		if now == (stamp{}) || now.Time > generated.Time || now.Time == generated.Time && !fspath.InAny(path, t.buildDir) {
			return path
		}
	}
	if r != nil && generated.Time <= r.Made.UnixNano() {
		if r.globsChanged(t) || t.files.with(r.files).differs(t.path("CMakeFiles", "VerifyGlobs.cmake")) {
			return changedGlob
		}
	}
	return ""
}
