package cmakeparse

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph/build"
)

// Command reads a compile command only when asked, since most runs need none.
func (h *history) Command(u *build.Unit) (*build.Command, error) {
	step, script := h.system.units[u.Object], ""
	switch {
	case step.statement != nil:
		script = step.statement.Variable("command")
	case step.commandFiles != nil:
		dir := filepath.Dir(step.commandFiles[0])
		recipes, _ := h.recipes.LoadOrStore(dir, sync.OnceValue(func() map[string]string { return h.system.compileRecipes(dir) }))
		script = recipes.(func() map[string]string)()[u.Object]
	}
	commands, err := words.Shell(script, h.tree.preset.getenv)
	if err != nil {
		return nil, fmt.Errorf("its compile command cannot be read: %w", err)
	}
	dir := h.tree.buildDir
	for _, command := range commands {
		if len(command) == 2 && command[0] == "cd" {
			dir = fspath.Absolute(dir, command[1])
			continue
		}
		// This is nvcc's form of a response file.
		for at := slices.Index(command, "--options-file"); at >= 0 && at+1 < len(command); at = slices.Index(command, "--options-file") {
			command = slices.Replace(command, at, at+2, "@"+command[at+1])
		}
		args, err := words.Expand(command, func(name string) (string, error) {
			switch {
			case step.statement != nil && name == step.statement.Variable("rspfile"):
				return step.statement.Variable("rspfile_content"), nil
			case strings.HasSuffix(name, ".modmap"):
				return "", nil // it names the modules that the last build found
			}
			return h.system.files.text(fspath.Absolute(dir, name))
		})
		if err != nil {
			return nil, err
		}
		// CMake's wrapper for linters names the compiler among their arguments.
		start := slices.Index(args[:max(slices.Index(args, "-o"), 0)], "--") + 1
		if slices.Contains(args, "-o") {
			driver := start + driverIndex(args[start:], h.system.compilers)
			return &build.Command{Dir: dir, Launcher: args[:driver], Args: args[driver:]}, nil
		}
	}
	return nil, errors.New("the build files have no compile command for it")
}

var makeVariable = lazyRegexp(`\$\$|\$\(\w+\)`)

// compileRecipes returns, by object, the shell commands in a target's build.make.
func (s *buildSystem) compileRecipes(dir string) map[string]string {
	flags, _ := s.files.text(filepath.Join(dir, "flags.make"))
	rules, _ := s.files.text(filepath.Join(dir, "build.make"))
	variables, recipes := map[string]string{"$$": "$"}, map[string]string{}
	expand := func(text string) string {
		return makeVariable().ReplaceAllStringFunc(text, func(name string) string { return variables[name] })
	}
	target := ""
	for line := range strings.Lines(flags + "\n" + rules) {
		line = strings.TrimRight(line, "\r\n")
		name, value, _ := strings.Cut(line, " =")
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			if _, isUnit := s.units[target]; isUnit && recipes[target] == "" && !strings.HasPrefix(recipe, "@") {
				recipes[target] = expand(recipe)
			}
		} else if name != line && !strings.ContainsAny(name, " :#") {
			variables["$("+name+")"] = expand(strings.ReplaceAll(strings.TrimSpace(value), `\#`, "#"))
		} else if name, _, ok := strings.Cut(line, ": "); ok {
			target = fspath.Absolute(s.tree.buildDir, restoreSpaces.Replace(protectMakeEscapes.Replace(name)))
		}
	}
	return recipes
}

func (h *history) LastCommand(u *build.Unit) (*build.Command, error) {
	if own := h.own(); own != nil && own.CompiledBy(u) == build.SameCommand {
		return own.Command(u)
	}
	return nil, errors.New("the build files no longer have the command that made it")
}

func (h *history) Listed(u *build.Unit) bool {
	own := h.own()
	if own == nil {
		return true
	}
	_, listed := own.system.units[u.Object]
	return listed
}

// readOwn returns the history under the user's own build files, or nil if they cannot be read.
func (h *history) readOwn() *history {
	if h.system.files == h.tree.files {
		return h
	}
	system, err := readBuildSystem(cmp.Or(h.tree.user, h.tree), h.tree.files, nil)
	if err != nil {
		return nil
	}
	own := newHistory(system)
	own.ninjaLog = h.ninjaLog
	return own
}

func isPrecompiledHeader(object string) bool {
	return strings.HasSuffix(object, ".gch") || strings.HasSuffix(object, ".pch")
}

// addUnit keeps a precompiled header apart, since nothing links it.
func (s *buildSystem) addUnit(p *build.Product, unit *build.Unit, from step) {
	if filepath.Ext(unit.Object) == ".res" || strings.EqualFold(filepath.Ext(unit.Source), ".rc") {
		p.Resources = append(p.Resources, unit.Object)
		return
	}
	s.units[unit.Object] = from
	if isPrecompiledHeader(unit.Object) {
		s.precompiled = append(s.precompiled, unit)
	} else {
		p.Units = append(p.Units, unit)
	}
}

// linkPrecompiled finds each unit's precompiled header, which may be another target's, by its command.
func (h *history) linkPrecompiled() {
	if len(h.system.precompiled) == 0 {
		return
	}
	for _, product := range h.system.products {
		for _, unit := range product.Units {
			flags := strings.Join(unit.Flags, " ")
			if unit.Language == "" {
				if command, err := h.Command(unit); err == nil {
					flags = strings.Join(command.Args, " ")
				}
			}
			for _, header := range h.system.precompiled {
				if strings.Contains(flags+" ", strings.TrimSuffix(header.Object, filepath.Ext(header.Object))+" ") {
					unit.Precompiled = header
				}
			}
		}
	}
}
