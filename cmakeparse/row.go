package cmakeparse

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// row is how a variant is configured.
type row struct {
	preset    preset
	generator string
	// config picks a configuration if the generator has several.
	config string
	// given holds what the command line adds to the preset's settings.
	given settings
}

var compilerVariables = map[string]string{"C": "CC", "CXX": "CXX", "CUDA": "CUDACXX", "Fortran": "FC", "ASM": "ASM", "HIP": "HIPCXX"}

// namesCompiler reports whether a preset picks the compiler of a language.
func (p preset) namesCompiler(language string) bool {
	sets := func(entry string) bool { return strings.HasPrefix(entry, compilerVariables[language]+"=") }
	return p.settings[toolchainVariable].Value != "" || p.settings["CMAKE_"+language+"_COMPILER"].Value != "" || slices.ContainsFunc(p.env, sets)
}

// planRow puts the variant's preset over the user's choices, and its settings over both.
func (v *Variants) planRow(variant Variant, choices settings) (row, error) {
	t := v.tree
	r := row{preset: t.preset, generator: t.cache["CMAKE_GENERATOR"], config: t.config, given: merged(choices, nil)}
	if variant.Preset != "" {
		var err error
		if r.preset, err = v.presets.named(variant.Preset); err != nil {
			return r, err
		}
		if other := r.preset.generator; other != "" && other != r.generator {
			r.generator = other
			delete(r.given, "CMAKE_MAKE_PROGRAM")
		}
		maps.DeleteFunc(r.given, func(name string, _ setting) bool { _, set := r.preset.settings[name]; return set })
	}
	// The tree's compilers stay whatever PATH is now, unless the variant or the preset it replaces picks them.
	for name, value := range t.cache {
		m := compilerEntry().FindStringSubmatch(name)
		if m == nil {
			continue
		}
		if variant.Toolchain != "" || variant.Preset != "" && (r.preset.namesCompiler(m[1]) || t.preset.namesCompiler(m[1])) {
			delete(r.given, name)
			delete(r.given, name+"_ARG1")
			continue
		}
		if path := cmp.Or(t.detected("CMake" + m[1] + "Compiler.cmake")[name], value); filepath.IsAbs(path) {
			r.given[name] = setting{"FILEPATH", path}
		}
		// A compiler's own arguments, as in CC="ccache gcc", go with it.
		if _, varied := variant.Settings[name]; varied {
			delete(r.given, name+"_ARG1")
		}
	}
	if variant.Toolchain != "" {
		path, _ := filepath.Abs(variant.Toolchain)
		if _, err := os.Stat(path); err != nil {
			return r, fmt.Errorf("cannot read the toolchain file: %w", err)
		}
		r.given[toolchainVariable] = setting{"FILEPATH", path}
	}
	for key, value := range variant.Settings {
		name, kind, _ := strings.Cut(key, ":")
		r.given[name] = setting{cmp.Or(kind, r.given[name].Type), value}
	}
	if wanted, varied := variant.Settings["CMAKE_BUILD_TYPE"]; varied && r.generator == "Ninja Multi-Config" {
		r.config = wanted
		delete(r.given, "CMAKE_BUILD_TYPE")
		r.given["CMAKE_DEFAULT_BUILD_TYPE"] = setting{Value: wanted}
	} else if variant.Preset != "" {
		r.config = ""
	}
	return r, checkGenerator("the preset "+variant.Preset, r.generator)
}

// tree returns the user's tree as it would be after the row's run.
func (w row) tree(user *buildTree, r *record) (*buildTree, error) {
	own, t := *user, *user
	own.files = newFiles()
	t.files, t.preset, t.cache, t.detection, t.config, t.user = own.files, w.preset, r.Cache, r.files, r.Config, &own
	if t.cache.multiConfig() {
		main, _ := t.files.with(r.files).text(t.path("build.ninja"))
		t.config = w.config
		if m := defaultNinjaConfig().FindStringSubmatch(main); m != nil && w.config == "" {
			t.config = m[1]
		}
		if r.files[t.mainFile()] == nil {
			return nil, fmt.Errorf("the project has no configuration %q", t.config)
		}
		if own.cache.multiConfig() {
			own.config = t.config
		}
	}
	return &t, t.checkPlatform("this configuration")
}
