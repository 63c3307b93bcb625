package cmakeparse

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/words"
)

var (
	// DependInfo.cmake pairs each source with its object, one pair to a line.
	sourceAndObject = regexp.MustCompile(`(?m)^  "(/(?:[^"\\]|\\.)*)" "((?:[^"\\]|\\.)*\.(?:o|obj))"`)
	// A target's folder may be named by a hash, but its rules name it.
	targetName     = regexp.MustCompile(`\n# Object files for target (.+)\n`)
	makefileInputs = regexp.MustCompile(`(?s)set\(CMAKE_MAKEFILE_DEPENDS\n(.*?)\n  \)`)
)

func (t *reader) readMakefiles(compilers []string) (*buildSystem, error) {
	meta := filepath.Join(t.BuildDir, "CMakeFiles")
	dirs, err := t.files.text(filepath.Join(meta, "TargetDirectories.txt"))
	if err != nil {
		return nil, fmt.Errorf("%s was never generated completely: %w", t.BuildDir, err)
	}
	if !strings.HasSuffix(dirs, "\n") {
		return nil, fmt.Errorf("%s is damaged: it ends early", filepath.Join(meta, "TargetDirectories.txt"))
	}
	system := &buildSystem{generated: filepath.Join(meta, "Makefile.cmake")}
	text, _ := t.files.text(system.generated)
	if m := makefileInputs.FindStringSubmatch(text); m != nil {
		for _, input := range words.Split(m[1]) {
			system.inputs = append(system.inputs, fspath.Absolute(t.BuildDir, input))
		}
	}
	for line := range strings.Lines(dirs) {
		product, err := t.readTargetDir(strings.TrimRight(line, "\r\n"), compilers)
		if err != nil {
			return nil, err
		}
		if product.Output != "" || len(product.Units) > 0 {
			system.products = append(system.products, product)
		}
	}
	return system, nil
}

func (t *reader) readTargetDir(dir string, compilers []string) (*Product, error) {
	product := newProduct(strings.TrimSuffix(filepath.Base(dir), ".dir"))
	info, _ := t.files.text(filepath.Join(dir, "DependInfo.cmake"))
	seen := map[string]bool{}
	for _, m := range sourceAndObject.FindAllString(info, -1) {
		pair := words.Split(m)
		if object := fspath.Absolute(t.BuildDir, pair[1]); !seen[object] {
			seen[object] = true
			unit := &Unit{Source: pair[0], Object: object}
			product.Units, t.units[unit] = append(product.Units, unit), step{commandFile: filepath.Join(dir, "flags.make")}
		}
	}
	rules, err := t.files.text(filepath.Join(dir, "build.make"))
	t.generators.makefiles = append(t.generators.makefiles, filepath.Join(dir, "build.make"))
	if m := targetName.FindStringSubmatch(rules); m != nil {
		product.Target.Name = m[1]
	}
	// A link.txt outlives a change of the target's type, so the rules say whether it counts.
	if errors.Is(err, fs.ErrNotExist) && len(product.Units) == 0 || err == nil && !strings.Contains(rules, "cmake_link_script") {
		return product, nil
	} else if err != nil {
		return nil, err
	}
	t.links[product] = step{commandFile: filepath.Join(dir, "link.txt")}
	script, err := t.files.text(t.links[product].commandFile)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(script, "\n") {
		return nil, fmt.Errorf("%s is damaged: it ends early", t.links[product].commandFile)
	}
	var commands [][]string
	for line := range strings.Lines(script) {
		commands = append(commands, words.Split(line))
	}
	if err := readCommands(product, filepath.Dir(filepath.Dir(dir)), commands, compilers, t.files.text); err != nil {
		return nil, fmt.Errorf("%s: %w", t.links[product].commandFile, err)
	}
	if product.Output == "" {
		return nil, fmt.Errorf("%s is damaged: it holds no link or archive command", t.links[product].commandFile)
	}
	return product, nil
}
