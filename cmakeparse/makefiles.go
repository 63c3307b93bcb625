package cmakeparse

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph/build"
)

var (
	// DependInfo.cmake pairs each source with its object, one pair to a line.
	sourceAndObject = lazyRegexp(`(?m)^  "(/(?:[^"\\]|\\.)*)" "((?:[^"\\]|\\.)*\.(?:o|obj|res|gch|pch))"`)
	// A target's folder may be named by a hash, but its rules name it.
	targetName = lazyRegexp(`\n# Object files for target (.+)\n`)
)

func (s *buildSystem) readMakefiles() error {
	dirs, err := s.files.text(s.tree.path(targetDirsFile))
	if err != nil {
		return fmt.Errorf("%s was never generated completely: %w", s.tree.buildDir, err)
	}
	if !strings.HasSuffix(dirs, "\n") {
		return fmt.Errorf("%s is damaged: it ends early", s.tree.path(targetDirsFile))
	}
	for _, dir := range listedPaths(dirs) {
		product, err := s.readTargetDir(dir)
		if err != nil {
			return err
		}
		if product.Output != "" || len(product.Units)+len(product.Resources) > 0 {
			s.products = append(s.products, product)
		}
	}
	return nil
}

func (s *buildSystem) readTargetDir(dir string) (*build.Product, error) {
	product := newProduct(strings.TrimSuffix(filepath.Base(dir), ".dir"))
	info, _ := s.files.text(filepath.Join(dir, "DependInfo.cmake"))
	seen := map[string]bool{}
	for _, m := range sourceAndObject().FindAllString(info, -1) {
		pair := words.Split(m)
		if object := fspath.Absolute(s.tree.buildDir, pair[1]); !seen[object] {
			seen[object] = true
			s.addUnit(product, &build.Unit{Source: pair[0], Object: object}, step{commandFiles: []string{filepath.Join(dir, "flags.make")}})
		}
	}
	rules, err := s.files.text(filepath.Join(dir, "build.make"))
	if m := targetName().FindStringSubmatch(rules); m != nil {
		product.Target.Name = m[1]
	}
	// A link.txt outlives a change of the target's type, so the rules say whether it counts.
	if errors.Is(err, fs.ErrNotExist) && len(product.Units) == 0 || err == nil && !strings.Contains(rules, "cmake_link_script") {
		return product, nil
	} else if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "link.txt")
	read := func(file string) (string, error) {
		if fspath.InAny(file, dir) {
			s.links[product.Target.Name] = step{commandFiles: append(s.links[product.Target.Name].commandFiles, file)}
		}
		return s.files.text(file)
	}
	script, err := read(path)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(script, "\n") {
		return nil, fmt.Errorf("%s is damaged: it ends early", path)
	}
	var commands [][]string
	for line := range strings.Lines(script) {
		commands = append(commands, words.Split(line))
	}
	if err := readCommands(product, filepath.Dir(filepath.Dir(dir)), commands, s.compilers, read); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if product.Output == "" {
		return nil, fmt.Errorf("%s is damaged: it holds no link or archive command", path)
	}
	return product, nil
}
