package cmakeparse

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	defaultNinjaConfig = lazyRegexp(`(?m)^include CMakeFiles/impl-(.+)\.ninja$`)
	installConfig      = lazyRegexp(`set\(CMAKE_INSTALL_CONFIG_NAME "(.*)"\)`)
)

// chooseConfig prefers what CMake generated to the cache, since a project can set the build type in an
// ordinary variable.
func (t *buildTree) chooseConfig(wanted string) error {
	configs := t.generatedConfigs()
	if wanted == "" {
		t.config = configs[0]
		if t.cache.multiConfig() {
			t.config = t.generatedValue("build.ninja", defaultNinjaConfig(), configs[0])
		}
		return nil
	}
	for _, config := range configs {
		if strings.EqualFold(config, wanted) {
			t.config = config
			return nil
		}
	}
	return fmt.Errorf("%s has no configuration %q; it has %q", t.buildDir, wanted, configs)
}

func (t *buildTree) generatedConfigs() []string {
	if !t.cache.multiConfig() {
		return []string{t.generatedValue("cmake_install.cmake", installConfig(), t.cache["CMAKE_BUILD_TYPE"])}
	}
	var configs []string
	for _, path := range t.files.entries(t.buildDir, "build-") {
		if name, ok := strings.CutSuffix(filepath.Base(path), ".ninja"); ok {
			configs = append(configs, strings.TrimPrefix(name, "build-"))
		}
	}
	if configs == nil {
		return strings.Split(t.cache["CMAKE_CONFIGURATION_TYPES"], ";")
	}
	return configs
}

func (t *buildTree) generatedValue(file string, pattern *regexp.Regexp, fallback string) string {
	text, _ := t.files.text(t.path(file))
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return fallback
}
