package cmakeparse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

// A tree does not record the preset that made it, and CMake does not print a preset's binaryDir, so
// the preset files are read here.

// preset is what matters of the configure preset that made a tree, or that a variant names.
type preset struct {
	env []string
	// files are the preset files that were looked for.
	files []string

	name, generator string
	// settings are its cache variables, with its toolchain file and install folder.
	settings settings
}

func (p preset) getenv(name string) string {
	for _, entry := range p.env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

type configurePreset struct {
	Name, BinaryDir, Generator string
	ToolchainFile, InstallDir  string
	Hidden                     bool
	Inherits                   json.RawMessage // a name, or a list of them
	Environment                map[string]*string
	CacheVariables             map[string]json.RawMessage
	fileDir                    string
}

type presetFiles struct {
	tree    *buildTree
	paths   []string
	presets []configurePreset
}

func readPresets(t *buildTree) *presetFiles {
	all := &presetFiles{tree: t}
	all.read(filepath.Join(t.sourceDir, "CMakeUserPresets.json"))
	all.read(filepath.Join(t.sourceDir, "CMakePresets.json"))
	return all
}

// Presets returns the names of the project's configure presets that are not hidden.
func (t *Tree) Presets() (names []string) {
	for _, p := range readPresets(&buildTree{sourceDir: t.SourceDir, files: newFiles()}).presets {
		if !p.Hidden {
			names = append(names, p.Name)
		}
	}
	return names
}

func (f *presetFiles) named(name string) (preset, error) {
	for _, p := range f.presets {
		if p.Name == name && !p.Hidden {
			return f.resolve(f.inherit(p, map[string]bool{})), nil
		}
	}
	return preset{}, fmt.Errorf("%s has no configure preset %q that can be read", f.tree.sourceDir, name)
}

// resolve expands a preset that has inherited.
func (f *presetFiles) resolve(p configurePreset) preset {
	found := preset{files: f.paths, name: p.Name, generator: p.Generator, settings: settings{}}
	for _, name := range slices.Sorted(maps.Keys(p.Environment)) {
		if p.Environment[name] != nil {
			found.env = append(found.env, name+"="+f.expand(p, "$env{"+name+"}"))
		}
	}
	for name, raw := range p.CacheVariables {
		if string(raw) != "null" {
			found.settings[name] = f.variable(p, raw)
		}
	}
	if p.ToolchainFile != "" {
		path := f.expand(p, p.ToolchainFile)
		if inBuild := fspath.Absolute(f.tree.buildDir, path); exists(inBuild) {
			path = inBuild
		}
		found.settings[toolchainVariable] = setting{"FILEPATH", fspath.Absolute(f.tree.sourceDir, path)}
	}
	if p.InstallDir != "" {
		found.settings["CMAKE_INSTALL_PREFIX"] = setting{"PATH", fspath.Absolute(f.tree.sourceDir, f.expand(p, p.InstallDir))}
	}
	return found
}

// variable reads a cache variable, which is a string, a Boolean, or one of those with a type.
func (f *presetFiles) variable(p configurePreset, raw json.RawMessage) setting {
	typed := struct {
		Type  string
		Value json.RawMessage
	}{Value: raw}
	_ = json.Unmarshal(raw, &typed)
	var text string
	if json.Unmarshal(typed.Value, &text) != nil {
		return setting{cmp.Or(typed.Type, "BOOL"), strings.ToUpper(string(typed.Value))}
	}
	return setting{typed.Type, f.expand(p, text)}
}

// findPreset picks, among the presets with this binaryDir, the one whose cache variables fit best.
func findPreset(t *buildTree) preset {
	all := readPresets(t)
	found, best := preset{files: all.paths}, -1
	for _, p := range all.presets {
		if p.Hidden {
			continue
		}
		p = all.inherit(p, map[string]bool{})
		if p.BinaryDir == "" || !sameFile(fspath.Absolute(t.sourceDir, all.expand(p, p.BinaryDir)), t.buildDir) {
			continue
		}
		if fit := all.fit(p); fit > best {
			best, found = fit, all.resolve(p)
		}
	}
	return found
}

// read passes over a file that CMake would refuse, since then no preset of it made the tree.
func (f *presetFiles) read(path string) {
	if slices.Contains(f.paths, path) {
		return
	}
	f.paths = append(f.paths, path)
	data, err := f.tree.files.read(path)
	var file struct {
		Include          []string
		ConfigurePresets []configurePreset
	}
	if err != nil || json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file) != nil {
		return
	}
	dir := filepath.Dir(path)
	for _, p := range file.ConfigurePresets {
		p.fileDir = dir
		f.presets = append(f.presets, p)
	}
	for _, name := range file.Include {
		f.read(filepath.Clean(fspath.Absolute(dir, f.expand(configurePreset{fileDir: dir}, name))))
	}
}

// inherit fills in what a preset's parents set. An earlier parent wins.
func (f *presetFiles) inherit(p configurePreset, seen map[string]bool) configurePreset {
	parents := make([]string, 1)
	if json.Unmarshal(p.Inherits, &parents[0]) != nil {
		_ = json.Unmarshal(p.Inherits, &parents)
	}
	for _, name := range parents {
		at := slices.IndexFunc(f.presets, func(other configurePreset) bool { return other.Name == name })
		if at < 0 || seen[name] {
			continue
		}
		seen[name] = true
		parent := f.inherit(f.presets[at], seen)
		p.BinaryDir, p.Generator = cmp.Or(p.BinaryDir, parent.BinaryDir), cmp.Or(p.Generator, parent.Generator)
		p.ToolchainFile, p.InstallDir = cmp.Or(p.ToolchainFile, parent.ToolchainFile), cmp.Or(p.InstallDir, parent.InstallDir)
		p.Environment, p.CacheVariables = merged(parent.Environment, p.Environment), merged(parent.CacheVariables, p.CacheVariables)
	}
	return p
}

func merged[V any](under, over map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// fit counts the preset's cache variables that have its values, or is -1 if it cannot have made the tree.
func (f *presetFiles) fit(p configurePreset) int {
	count := 0
	for name, raw := range p.CacheVariables {
		value, set := f.tree.cache[name]
		if !set && string(raw) != "null" {
			return -1
		}
		if f.variable(p, raw).Value == value {
			count++
		}
	}
	return count
}

var presetMacro = lazyRegexp(`\$(|env|penv)\{([^}]*)\}`)

func (f *presetFiles) expand(p configurePreset, text string) string {
	source := f.tree.sourceDir
	return presetMacro().ReplaceAllStringFunc(text, func(macro string) string {
		m := presetMacro().FindStringSubmatch(macro)
		switch value := p.Environment[m[2]]; {
		case m[1] == "env" && value != nil:
			// Without the variable itself, a cycle ends.
			inner := p
			inner.Environment = merged(p.Environment, map[string]*string{m[2]: nil})
			return f.expand(inner, *value)
		case m[1] != "":
			return os.Getenv(m[2])
		}
		return map[string]string{
			"sourceDir": source, "sourceParentDir": filepath.Dir(source), "sourceDirName": filepath.Base(source),
			"presetName": p.Name, "generator": p.Generator, "fileDir": p.fileDir,
			"hostSystemName": "Linux", "dollar": "$", "pathListSep": ":",
		}[m[2]]
	})
}
