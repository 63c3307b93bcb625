package settings

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/internal/fspath"

	"github.com/pelletier/go-toml/v2"
)

// formatVersion is the newest format that this release reads. A file without a version is version 1.
const formatVersion = 1

type document struct {
	Version       int                `toml:"version"`
	BuildDir      string             `toml:"build-dir"`
	Config        string             `toml:"config"`
	HostLibraries []hostPattern      `toml:"host-libraries"`
	ShipLibraries []hostPattern      `toml:"ship-libraries"`
	Platforms     []string           `toml:"platforms"`
	Rules         map[ruleName]level `toml:"rules"`
	Ignore        []ignore           `toml:"ignore"`
	Matrix        matrixTable        `toml:"matrix"`
	compileKeys
}

func read(path string, ruleNames []string) (*Settings, error) {
	text, err := listfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, line, err := decode([]byte(strings.TrimPrefix(text, "\ufeff")), ruleNames)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	s := &Settings{BuildDir: doc.BuildDir, Config: doc.Config, Platforms: doc.Platforms, levels: doc.Rules, ignores: doc.Ignore}
	s.Compile, _, _ = doc.compileKeys.read()
	s.Matrix, _, _ = doc.Matrix.read()
	for i, file := range s.Matrix.Toolchains {
		s.Matrix.Toolchains[i] = fspath.Absolute(filepath.Dir(path), file)
	}
	if s.BuildDir != "" {
		s.BuildDir = fspath.Absolute(filepath.Dir(path), s.BuildDir)
	}
	for _, pattern := range doc.HostLibraries {
		s.HostLibraries = append(s.HostLibraries, string(pattern))
	}
	for _, pattern := range doc.ShipLibraries {
		s.ShipLibraries = append(s.ShipLibraries, string(pattern))
	}
	return s, nil
}

// decode returns the line at fault with any error.
func decode(data []byte, ruleNames []string) (doc document, line int, err error) {
	doc.Version = 1
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&doc)
	// The version comes first, since it explains any unknown key.
	if doc.Version < 1 || doc.Version > formatVersion {
		return doc, lineOf(data, 0, "version"), fmt.Errorf("this linkgraph reads settings of version %d, not %d", formatVersion, doc.Version)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ = unknown.Errors[0].Position()
		return doc, line, fmt.Errorf("unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = malformed.Position()
	}
	if err != nil {
		return doc, max(line, 1), errors.New(plainly(err))
	}
	line, err = doc.validate(data, ruleNames)
	return doc, line, err
}

// plainly leaves the names of Go types out of the decoder's message.
func plainly(err error) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if rest, ok := strings.CutPrefix(message, "cannot decode TOML "); ok {
		kind, _, _ := strings.Cut(rest, " into ")
		return "this key takes no " + kind
	}
	return message
}
