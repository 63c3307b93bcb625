package cmakeparse

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph/build"
)

// A rule's name holds its job and its target, with odd characters as ".xx".
var (
	ruleName     = lazyRegexp(`^.+?_(COMPILER|(?:EXECUTABLE|(?:SHARED|MODULE|STATIC)_LIBRARY)_LINKER)__(.+)$`)
	encodedByte  = lazyRegexp(`\.(?:ffffff)?[0-9a-f]{2}`)
	scannedOrNot = lazyRegexp(`_(un)?scanned$`)
)

func (s *buildSystem) readNinja() error {
	main := s.tree.mainFile()
	manifest, err := ninja.Parse(main, func(name string) (string, error) {
		return s.files.text(fspath.Absolute(s.tree.buildDir, name))
	})
	if err != nil {
		return err
	}
	products := map[string]*build.Product{}
	s.statements = manifest.Statements
	preprocessed := map[string]*ninja.Statement{}
	for _, statement := range s.statements {
		if strings.HasPrefix(statement.Rule, "Fortran_PREPROCESS_SCAN__") && len(statement.Outputs) > 0 && len(statement.Inputs) > 0 {
			preprocessed[statement.Outputs[0]] = statement
		}
		job, name, ok := s.ruleTarget(statement.Rule)
		if !ok || len(statement.Outputs) == 0 {
			continue
		}
		if !manifest.HasRule(statement.Rule) {
			return fmt.Errorf("%s is damaged: it has no rule %s", filepath.Join(s.tree.buildDir, "CMakeFiles", "rules.ninja"), statement.Rule)
		}
		if products[name] == nil {
			products[name] = newProduct(name)
			s.products = append(s.products, products[name])
		}
		if err := s.addStatement(products[name], job, statement, preprocessed); err != nil {
			return fmt.Errorf("%s: target %s: %w", main, name, err)
		}
	}
	// CMake writes these statements last, so a truncated file lacks them.
	if !slices.ContainsFunc(manifest.Statements, func(s *ninja.Statement) bool { return s.Rule == "HELP" || s.Rule == "CLEAN" }) {
		return fmt.Errorf("%s is damaged: it ends early", main)
	}
	return nil
}

func (s *buildSystem) ruleTarget(rule string) (job, name string, ok bool) {
	if !strings.Contains(rule, "ER__") {
		return "", "", false
	}
	m := ruleName().FindStringSubmatch(rule)
	if m == nil {
		return "", "", false
	}
	name, ok = encodedByte().ReplaceAllStringFunc(m[2], func(code string) string {
		value, _ := strconv.ParseUint(code[len(code)-2:], 16, 8)
		return string([]byte{byte(value)})
	}), true
	if s.tree.cache.atLeast("3.17") {
		name, ok = strings.CutSuffix(name, "_"+s.tree.config)
		if at := strings.LastIndexByte(name, '_'); !ok && at > 0 && !s.tree.cache.multiConfig() {
			name, ok = name[:at], true // its directory has a build type of its own
		}
	}
	if m[1] == "COMPILER" {
		name = scannedOrNot().ReplaceAllString(name, "")
	}
	return m[1], name, ok
}

func (s *buildSystem) addStatement(p *build.Product, job string, statement *ninja.Statement, preprocessed map[string]*ninja.Statement) error {
	if job == "COMPILER" {
		if len(statement.Inputs) > 0 {
			from := step{statement: statement, preprocess: preprocessed[statement.Inputs[0]]}
			source := cmp.Or(from.preprocess, statement).Inputs[0]
			s.addUnit(p, &build.Unit{Source: fspath.Absolute(s.tree.buildDir, source), Object: fspath.Absolute(s.tree.buildDir, statement.Outputs[0])}, from)
		}
		return nil
	}
	s.links[p.Target.Name] = step{statement: statement}
	commands, err := words.Shell(statement.CommandWithout("PRE_LINK", "POST_BUILD"), s.tree.preset.getenv)
	if err != nil {
		p.Output, p.Unreadable = fspath.Absolute(s.tree.buildDir, statement.Outputs[0]), err.Error()
		return nil
	}
	// Ninja writes the response file just before the link and deletes it after.
	response := fspath.Absolute(s.tree.buildDir, statement.Variable("rspfile"))
	err = readCommands(p, s.tree.buildDir, commands, s.compilers, func(path string) (string, error) {
		if path == response {
			return statement.Variable("rspfile_content"), nil
		}
		return s.files.text(path)
	})
	if err == nil && p.Output == "" {
		p.Output, p.Unreadable = fspath.Absolute(s.tree.buildDir, statement.Outputs[0]), "its rule holds no link or archive command"
	}
	return err
}
