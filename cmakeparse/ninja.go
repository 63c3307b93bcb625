package cmakeparse

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/cmakeparse/internal/words"
)

// A rule's name holds its job and its target, with odd characters as ".xx".
var (
	ruleName     = regexp.MustCompile(`^.+?_(COMPILER|(?:EXECUTABLE|(?:SHARED|MODULE|STATIC)_LIBRARY)_LINKER)__(.+)$`)
	encodedByte  = regexp.MustCompile(`\.(?:ffffff)?[0-9a-f]{2}`)
	scannedOrNot = regexp.MustCompile(`_(un)?scanned$`)
)

func (t *reader) readNinja(compilers []string) (*buildSystem, error) {
	main := "build.ninja"
	if t.cache.multiConfig() {
		main = "build-" + t.Config + ".ninja"
	}
	manifest, err := ninja.Parse(filepath.Join(t.BuildDir, main), func(name string) (string, error) {
		return t.files.text(fspath.Absolute(t.BuildDir, name))
	})
	if err != nil {
		return nil, err
	}
	system := &buildSystem{generated: filepath.Join(t.BuildDir, main)}
	products := map[string]*Product{}
	for _, statement := range manifest.Statements {
		if statement.Rule == "RERUN_CMAKE" {
			for _, input := range statement.Implicit {
				system.inputs = append(system.inputs, fspath.Absolute(t.BuildDir, input))
			}
		}
		if statement.Rule == "CUSTOM_COMMAND" {
			t.generators.statements = append(t.generators.statements, statement)
		}
		job, name, ok := t.ruleTarget(statement.Rule)
		if !ok || len(statement.Outputs) == 0 {
			continue
		}
		if !manifest.HasRule(statement.Rule) {
			return nil, fmt.Errorf("%s is damaged: it has no rule %s", filepath.Join(t.BuildDir, "CMakeFiles", "rules.ninja"), statement.Rule)
		}
		if products[name] == nil {
			products[name] = newProduct(name)
			system.products = append(system.products, products[name])
		}
		if err := t.addStatement(products[name], job, statement, compilers); err != nil {
			return nil, fmt.Errorf("%s: target %s: %w", system.generated, name, err)
		}
	}
	// CMake writes these statements last, so a truncated file lacks them.
	if !slices.ContainsFunc(manifest.Statements, func(s *ninja.Statement) bool { return s.Rule == "HELP" || s.Rule == "CLEAN" }) {
		return nil, fmt.Errorf("%s is damaged: it ends early", system.generated)
	}
	return system, nil
}

func (t *reader) ruleTarget(rule string) (job, name string, ok bool) {
	if !strings.Contains(rule, "ER__") {
		return "", "", false
	}
	m := ruleName.FindStringSubmatch(rule)
	if m == nil {
		return "", "", false
	}
	name, ok = encodedByte.ReplaceAllStringFunc(m[2], func(code string) string {
		value, _ := strconv.ParseUint(code[len(code)-2:], 16, 8)
		return string([]byte{byte(value)})
	}), true
	if t.CMakeAtLeast("3.17") {
		name, ok = strings.CutSuffix(name, "_"+t.Config)
		if at := strings.LastIndexByte(name, '_'); !ok && at > 0 && !t.cache.multiConfig() {
			name, ok = name[:at], true // its directory has a build type of its own
		}
	}
	if m[1] == "COMPILER" {
		name = scannedOrNot.ReplaceAllString(name, "")
	}
	return m[1], name, ok
}

func (t *reader) addStatement(p *Product, job string, statement *ninja.Statement, compilers []string) error {
	if job == "COMPILER" {
		if kind := filepath.Ext(statement.Outputs[0]); len(statement.Inputs) > 0 && kind != ".gch" && kind != ".pch" {
			unit := &Unit{Source: fspath.Absolute(t.BuildDir, statement.Inputs[0]), Object: fspath.Absolute(t.BuildDir, statement.Outputs[0])}
			p.Units, t.units[unit] = append(p.Units, unit), step{statement: statement}
		}
		return nil
	}
	t.links[p] = step{statement: statement}
	commands, err := words.Shell(statement.CommandWithout("PRE_LINK", "POST_BUILD"), os.Getenv)
	if err != nil {
		p.Output, p.Unreadable = fspath.Absolute(t.BuildDir, statement.Outputs[0]), err.Error()
		return nil
	}
	// Ninja writes the response file just before the link and deletes it after.
	response := fspath.Absolute(t.BuildDir, statement.Variable("rspfile"))
	err = readCommands(p, t.BuildDir, commands, compilers, func(path string) (string, error) {
		if path == response {
			return statement.Variable("rspfile_content"), nil
		}
		return t.files.text(path)
	})
	if err == nil && p.Output == "" {
		p.Output, p.Unreadable = fspath.Absolute(t.BuildDir, statement.Outputs[0]), "its rule holds no link or archive command"
	}
	return err
}
