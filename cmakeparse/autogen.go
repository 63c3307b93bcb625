package cmakeparse

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"

	"linkgraph/graph/build"
)

// The step of AUTOMOC and AUTOUIC declares no inputs to the build tool. It finds them in AutogenInfo.json,
// and lists those it has read in a parse cache. AUTORCC is an ordinary custom command.

// autogenInfo returns a step's settings, without the list of listfiles, which differs from run to run.
func autogenInfo(f *files, path string) map[string]json.RawMessage {
	var info map[string]json.RawMessage
	data, _ := f.read(path)
	_ = json.Unmarshal(data, &info) // a damaged file differs from the plan's
	delete(info, "CMAKE_LIST_FILES")
	return info
}

// indexAutogen returns each target's step by the folder that it writes to.
func (h *history) indexAutogen() map[string]build.Generation {
	steps := map[string]build.Generation{}
	dirs, _ := h.system.files.text(h.tree.path(targetDirsFile))
	for _, dir := range listedPaths(dirs) {
		if !strings.HasSuffix(dir, "_autogen.dir") {
			continue
		}
		path := filepath.Join(dir, "AutogenInfo.json")
		info := autogenInfo(h.system.files, path)
		setting := func(name string) (value string) {
			if json.Unmarshal(info[name+"_"+h.tree.config], &value) != nil {
				_ = json.Unmarshal(info[name], &value)
			}
			return value
		}
		step := build.Generation{Changed: !reflect.DeepEqual(info, autogenInfo(h.tree.files, path))}
		parseCache := setting("PARSE_CACHE_FILE")
		if stat, err := h.tree.files.stat(parseCache); err == nil {
			step.Ran = stat.ModTime()
		}
		parsed, _ := h.tree.files.text(parseCache)
		for _, input := range append(autogenInputs(info["HEADERS"]), autogenInputs(info["SOURCES"])...) {
			step.Inputs = append(step.Inputs, input)
			step.Changed = step.Changed || !strings.Contains(parsed, "\n"+input+"\n") && h.tree.files.newer(path, parseCache)
		}
		steps[setting("BUILD_DIR")] = step
	}
	return steps
}

// autogenInputs reads entries that start with a path and flags, in which a capital M or U means moc or uic.
func autogenInputs(list json.RawMessage) []string {
	var entries [][2]string
	_ = json.Unmarshal(list, &entries)
	var paths []string
	for _, entry := range entries {
		if strings.ContainsAny(entry[1], "MU") {
			paths = append(paths, entry[0])
		}
	}
	return paths
}

// autogenStep returns the step that writes mocs_compilation.cpp, a moc file or a form's header.
func (h *history) autogenStep(path string) (build.Generation, bool) {
	for dir, step := range h.autogen() {
		if dir != "" && strings.HasPrefix(path, dir+"/") && !strings.HasPrefix(filepath.Base(path), "qrc_") {
			return step, true
		}
	}
	return build.Generation{}, false
}
