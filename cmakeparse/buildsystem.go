package cmakeparse

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// buildSystem is what the generated Makefiles or Ninja files say, with no help from the file API.
type buildSystem struct {
	tree      *buildTree
	files     *files // the tree's own, or those of a configured copy
	compilers []string

	products []*build.Product // their Target has only a name and a type
	units    map[string]step  // by object
	links    map[string]step  // by target
	// precompiled holds the units that make precompiled headers.
	precompiled []*build.Unit
	// lacks names the targets that only a copy which does not match the tree has.
	lacks map[string]bool
	// statements is filled for Ninja only.
	statements []*ninja.Statement
}

// step is where the build tool keeps the command for an output.
type step struct {
	statement *ninja.Statement
	// preprocess makes the text that statement compiles, as for Fortran. It is usually nil.
	preprocess *ninja.Statement
	// commandFiles are flags.make, or link.txt and its response files. CMake rewrites them only when the command changes.
	commandFiles []string
}

// readBuildSystem takes the compilers from the reply, if there is one.
func readBuildSystem(tree *buildTree, files *files, reply *fileapi.Reply) (*buildSystem, error) {
	_, compilers, err := tree.compilers(reply)
	if err != nil {
		return nil, err
	}
	s := &buildSystem{tree: tree, files: files, compilers: compilers, units: map[string]step{}, links: map[string]step{}}
	if tree.cache.ninja() {
		return s, s.readNinja()
	}
	return s, s.readMakefiles()
}

const targetDirsFile = "CMakeFiles/TargetDirectories.txt"

// listedPaths reads a file of CMake's that has a path on each line.
func listedPaths(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == '\r' || r == '\n' })
}

func newProduct(name string) *build.Product {
	return &build.Product{Target: &graph.Target{Name: name, Type: graph.ObjectLibrary}}
}

// readCommands finds the link or archive command among the commands that make a target.
func readCommands(p *build.Product, dir string, commands [][]string, compilers []string, read func(string) (string, error)) error {
	for _, command := range commands {
		var responseFiles []string
		args, err := words.Expand(command, func(name string) (string, error) {
			path := fspath.Absolute(dir, name)
			text, err := read(path)
			if err == nil && !strings.HasPrefix(name, "CMakeFiles/") && !strings.Contains(name, "/CMakeFiles/") {
				responseFiles = append(responseFiles, filepath.Clean(path))
			}
			return text, err
		})
		if err != nil {
			return err
		}
		if len(args) == 2 && args[0] == "cd" {
			dir = fspath.Absolute(dir, args[1])
			continue
		}
		if at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "@CMakeFiles/") }); at >= 0 {
			return fmt.Errorf("cannot read the response file %s", fspath.Absolute(dir, args[at][1:]))
		}
		driver := driverIndex(args, compilers)
		if output := driver + slices.Index(args[driver:], "-o"); output > driver && output+1 < len(args) {
			p.Link, p.ResponseFiles = &build.Command{Dir: dir, Launcher: args[:driver], Args: args[driver:]}, responseFiles
			p.Output, p.Target.Type = fspath.Absolute(dir, args[output+1]), linkedType(args)
			return readWindowsLink(p, read)
		}
		archiver, operands := archiveOperands(args)
		if archiver != "" {
			p.Indexer = []string{archiver, "s"}
		} else if p.Indexer != nil && len(args) > 0 && strings.HasSuffix(programName(args[0]), "ranlib") {
			p.Indexer = args[:1]
		}
		for i, operand := range operands {
			if path := fspath.Absolute(dir, operand); i == 0 {
				p.Output, p.Target.Type = path, graph.StaticLibrary
			} else {
				p.Members = append(p.Members, path)
			}
		}
	}
	return nil
}

var archiveMode = lazyRegexp(`^-?[a-zA-Z]*[qr][a-zA-Z]*$`)

// archiveOperands returns the archive and its members if args run ar, perhaps through a launcher.
func archiveOperands(args []string) (archiver string, operands []string) {
	for i := 0; i+2 < len(args); i++ {
		if strings.HasSuffix(programName(args[i]), "ar") && archiveMode().MatchString(args[i+1]) {
			return args[i], slices.DeleteFunc(args[i+2:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
		}
	}
	return "", nil
}

// programName drops the folder and a version suffix.
func programName(path string) string { return strings.TrimRight(filepath.Base(path), "-.0123456789") }

func linkedType(args []string) graph.Type {
	switch {
	case !slices.Contains(args, "-shared"):
		return graph.Executable
	case slices.ContainsFunc(args, func(arg string) bool {
		return strings.Contains(arg, "-soname") || strings.HasPrefix(arg, importLibraryOption)
	}):
		return graph.SharedLibrary
	}
	return graph.ModuleLibrary
}

// driverIndex skips a launcher such as `ccache`, `env A=1` or `cmake -E time`.
func driverIndex(args, compilers []string) int {
	for i, arg := range args {
		// With CC="ccache gcc", CMake takes ccache for the compiler.
		if slices.Contains(compilers, arg) && !strings.HasSuffix(arg, "ccache") {
			return i
		}
	}
	for i, arg := range args {
		if arg == "-o" {
			break
		}
		name := programName(arg)
		if !strings.Contains(arg, "=") && !strings.HasPrefix(arg, "-") &&
			(strings.HasSuffix(name, "cc") && name != "distcc" || strings.HasSuffix(name, "++") || strings.HasSuffix(name, "clang")) {
			return i
		}
	}
	return 0
}
