package cmakeparse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

// A tree does not record the preset that made it, and CMake does not print a preset's binaryDir, so
// the preset files are read here.

// preset is what matters of the configure preset that made a tree.
type preset struct {
	env []string
	// files are the preset files that were looked for.
	files []string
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

// findPreset picks, among the presets with this binaryDir, the one whose cache variables fit best.
func findPreset(t *buildTree) preset {
	all := &presetFiles{tree: t}
	all.read(filepath.Join(t.sourceDir, "CMakeUserPresets.json"))
	all.read(filepath.Join(t.sourceDir, "CMakePresets.json"))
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
			best, found.env = fit, nil
			for _, name := range slices.Sorted(maps.Keys(p.Environment)) {
				if p.Environment[name] != nil {
					found.env = append(found.env, name+"="+all.expand(p, "$env{"+name+"}"))
				}
			}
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
		typed := struct{ Value json.RawMessage }{raw}
		_ = json.Unmarshal(raw, &typed)
		wanted := strings.ToUpper(string(typed.Value)) // a Boolean, unless it is a string
		_ = json.Unmarshal(typed.Value, &wanted)
		if f.expand(p, wanted) == value {
			count++
		}
	}
	return count
}

var presetMacro = regexp.MustCompile(`\$(|env|penv)\{([^}]*)\}`)

func (f *presetFiles) expand(p configurePreset, text string) string {
	source := f.tree.sourceDir
	return presetMacro.ReplaceAllStringFunc(text, func(macro string) string {
		m := presetMacro.FindStringSubmatch(macro)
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
