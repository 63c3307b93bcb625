package cmakeparse

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph/build"
)

const installScript = "cmake_install.cmake"

// Installation reads what `cmake --install` will do, from the scripts that CMake generates for it. It runs none.
func Installation(plan *build.Plan) (*build.Installation, error) {
	h, ok := plan.History.(*history)
	if !ok {
		return nil, errors.New("the plan was not read from a build tree")
	}
	r := &installReader{
		plan: plan, files: h.system.files, result: &build.Installation{Texts: map[string]string{}},
		variables: map[string]string{}, runPaths: map[string]string{}, read: map[string]bool{}, dirs: map[string]bool{},
	}
	if plan.Config != "" {
		r.variables[configVariable] = plan.Config
	}
	if build.IsTrue(plan.Cache["CMAKE_SKIP_INSTALL_RULES"]) {
		return r.result, nil
	}
	if err := r.script(filepath.Join(plan.BuildDir, installScript)); err != nil {
		return nil, err
	}
	r.result.Prefix = cmp.Or(r.variables[prefixVariable], "/")
	for _, file := range r.result.Files {
		if _, replaced := r.files.replaced[file.Source]; replaced {
			text, err := r.files.text(file.Source)
			if err != nil {
				return nil, err
			}
			r.result.Texts[file.Source] = text
		}
	}
	r.traceRules()
	return r.result, nil
}

const (
	prefixVariable = "CMAKE_INSTALL_PREFIX"
	configVariable = "CMAKE_INSTALL_CONFIG_NAME"
)

// installReader knows the forms that CMake writes, and passes over the project's own code between them.
type installReader struct {
	plan      *build.Plan
	files     *files
	result    *build.Installation
	variables map[string]string
	// runPaths holds the run path that each installed program or library is meant to have.
	runPaths map[string]string
	// read holds the scripts so far, and dirs the source folders that they are for.
	read, dirs map[string]bool
}

func (r *installReader) script(path string) error {
	if r.read[path] {
		return nil
	}
	r.read[path] = true
	text, err := r.files.text(path)
	if err != nil {
		return fmt.Errorf("cannot read the install rules: %w", err)
	}
	file, err := listfile.Parse(path, text)
	if err != nil {
		return fmt.Errorf("cannot read the install rules: %w", err)
	}
	heading, _, _ := strings.Cut(text, "\n")
	r.dirs[strings.TrimPrefix(strings.TrimSpace(heading), "# Install script for directory: ")] = true
	for _, c := range file.Commands {
		args := convert(c.Args, func(arg listfile.Argument) string { return r.expand(arg.Value, "") })
		switch {
		case len(args) == 0:
		case c.Is("set") && len(args) == 2 && (args[0] == prefixVariable || args[0] == configVariable):
			if _, known := r.variables[args[0]]; !known {
				r.variables[args[0]] = strings.TrimSuffix(args[1], "/")
			}
		case c.Is("include") && filepath.Base(args[0]) == installScript && fromCMake(c.Block):
			err = r.script(args[0])
		case c.Is("file"):
			err = r.fileCommand(c, args)
		}
		if err != nil {
			return err
		}
	}
	if len(r.plan.Calls) == 0 {
		r.findScripts(path, file)
	}
	return nil
}

func fromCMake(block *listfile.Command) bool {
	return block != nil && len(block.Args) == 2 && block.Args[1].Value == "CMAKE_INSTALL_LOCAL_ONLY"
}

var escapeOrVariable = lazyRegexp(`\\.|\$(ENV)?\{[\w./+-]*\}`)

// expand takes the value of the variable that CMake's own loops use.
func (r *installReader) expand(argument, file string) string {
	return escapeOrVariable().ReplaceAllStringFunc(argument, func(found string) string {
		name := strings.TrimSuffix(found[strings.IndexByte(found, '{')+1:], "}")
		switch {
		case found[0] == '\\':
			return found[1:]
		case found == "$ENV{DESTDIR}":
			return ""
		case found[1] == 'E':
			return os.Getenv(name)
		case name == "file":
			return file
		}
		return r.variables[name]
	})
}

// place is what the blocks around a command say of it.
type place struct {
	component string
	excluded  bool
	// skipped is set for another build type, and foreign under a block that is not one of CMake's own conditions.
	skipped, foreign bool
	// files are the items of the loop around it.
	files []string
}

func (r *installReader) placeOf(c *listfile.Command) (p place) {
	for block := c.Block; block != nil; block = block.Block {
		args := convert(block.Args, func(arg listfile.Argument) string { return arg.Value })
		switch {
		case len(args) >= 3 && args[1] == "STREQUAL" && strings.Contains(args[0], "CMAKE_INSTALL_COMPONENT"):
			p.component, p.excluded = args[2], len(args) == 3
			if args[0][0] == 'x' { // before CMake 3.24, both sides are padded
				p.component = strings.TrimSuffix(strings.TrimPrefix(args[2], "x"), "x")
			}
		case len(args) == 3 && args[1] == "MATCHES" && strings.Contains(args[0], configVariable):
			matches, _ := regexp.MatchString(args[2], r.variables[configVariable])
			p.skipped = p.skipped || !matches
		case block.Is("foreach") && len(args) > 0:
			p.files, p.foreign = convert(args[1:], func(item string) string { return r.expand(item, "") }), true
		default:
			p.foreign = true
		}
	}
	return p
}

func (r *installReader) fileCommand(c *listfile.Command, args []string) error {
	p := r.placeOf(c)
	switch {
	case p.skipped:
	case args[0] == "INSTALL" && !p.foreign:
		return r.install(parseCopy(args[1:]), p)
	case strings.HasPrefix(args[0], "RPATH_"):
		files := p.files
		if files == nil {
			files = []string{""}
		}
		for _, file := range files {
			r.changeRunPath(convert(c.Args, func(arg listfile.Argument) string { return r.expand(arg.Value, file) }))
		}
	}
	return nil
}

func valueAfter(args []string, keyword string) string {
	if at := slices.Index(args, keyword); at >= 0 && at+1 < len(args) {
		return args[at+1]
	}
	return ""
}

func (r *installReader) changeRunPath(args []string) {
	path := filepath.Clean(valueAfter(args, "FILE"))
	// The check comes before the copy, and is all that there is for a file that is linked again.
	if args[0] == "RPATH_CHECK" {
		r.runPaths[path] = valueAfter(args, "RPATH")
		return
	}
	for i := range slices.Backward(r.result.Files) {
		if file := &r.result.Files[i]; file.Path == path {
			file.RunPath = &build.RunPathChange{Old: valueAfter(args, "OLD_RPATH"), New: valueAfter(args, "NEW_RPATH"), Whole: args[0] != "RPATH_CHANGE"}
			return
		}
	}
}
