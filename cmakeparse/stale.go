package cmakeparse

import (
	"path/filepath"

	"linkgraph/cmakeparse/internal/fileapi"
)

// noteStaleness compares the generated build system with its inputs, as the build tool would.
func (t *reader) noteStaleness(system *buildSystem, reply *fileapi.Reply) {
	for _, input := range system.inputs {
		if _, err := t.files.stat(input); err != nil || t.files.newer(input, system.generated) {
			t.markStale(t.Relative(input))
			return
		}
		// A run that fails while generating rewrites the build system, but not the reply.
		if reply != nil && t.files.newer(input, reply.Index) && filepath.Base(input) != cacheFile {
			t.markStale(t.Relative(input))
			return
		}
	}
}

func (t *reader) markStale(what string) {
	t.Stale = true
	t.Caveats = append(t.Caveats, what+" changed after CMake last ran, so the link lines are out of date")
}
