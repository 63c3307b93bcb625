package cmakeparse

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
)

var errNoConfig = errors.New("no configuration")

var (
	defaultNinjaConfig = regexp.MustCompile(`(?m)^include CMakeFiles/impl-(.+)\.ninja$`)
	installConfig      = regexp.MustCompile(`set\(CMAKE_INSTALL_CONFIG_NAME "(.*)"\)`)
)

// chooseConfig sets t.Config. It prefers what CMake generated to the cache, since a project can set
// the build type in an ordinary variable.
func (t *reader) chooseConfig(wanted string, reply *fileapi.Reply) error {
	var configs []string
	if reply != nil {
		var err error
		if configs, err = reply.Configurations(); err != nil {
			return err
		}
	} else {
		configs = t.generatedConfigs()
	}
	if wanted == "" {
		t.Config = configs[0]
		if t.cache.multiConfig() {
			t.Config = t.generatedValue("build.ninja", defaultNinjaConfig, configs[0])
		}
		return nil
	}
	for _, config := range configs {
		if strings.EqualFold(config, wanted) {
			t.Config = config
			return nil
		}
	}
	return fmt.Errorf("%s has %w %q; it has %q", t.BuildDir, errNoConfig, wanted, configs)
}

func (t *reader) generatedConfigs() []string {
	if !t.cache.multiConfig() {
		return []string{t.generatedValue("cmake_install.cmake", installConfig, t.cache["CMAKE_BUILD_TYPE"])}
	}
	var configs []string
	for _, path := range t.files.entries(t.BuildDir, "build-") {
		if name, ok := strings.CutSuffix(filepath.Base(path), ".ninja"); ok {
			configs = append(configs, strings.TrimPrefix(name, "build-"))
		}
	}
	if configs == nil {
		return strings.Split(t.cache["CMAKE_CONFIGURATION_TYPES"], ";")
	}
	return configs
}

func (t *reader) generatedValue(file string, pattern *regexp.Regexp, fallback string) string {
	text, _ := t.files.text(filepath.Join(t.BuildDir, file))
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return fallback
}
