// Package contrast compares configurations of one project: which condition sets a broken one apart from a sound
// one, and whether two flips of options can affect each other.
package contrast

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/linkcheck/internal/memo"
)

// Listfiles holds every command of a project's listfiles, whether or not a configuration runs it.
type Listfiles struct{ statements []statement }

type statement struct {
	*listfile.Command
	path string
	file *listfile.File
	// tests are the if() and elseif() commands that decide whether it runs, innermost first.
	tests []*listfile.Command
}

// ReadListfiles passes over the files that CMake could not read either, and over build trees.
func ReadListfiles(sourceDir string, read func(path string) (string, error)) *Listfiles {
	l := &Listfiles{}
	_ = filepath.WalkDir(sourceDir+"/", func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil || path == sourceDir:
		case entry.IsDir():
			if _, absent := os.Stat(filepath.Join(path, "CMakeCache.txt")); absent == nil || entry.Name() == ".git" || entry.Name() == "CMakeFiles" {
				return filepath.SkipDir
			}
		case entry.Name() == "CMakeLists.txt" || strings.HasSuffix(path, ".cmake"):
			text, _ := read(path)
			if file, err := listfile.Parse(path, text); err == nil {
				l.add(path, file)
			}
		}
		return nil
	})
	return l
}

func (l *Listfiles) add(path string, file *listfile.File) {
	previous := map[*listfile.Command]*listfile.Command{}
	// returns holds, by function, the tests of the early returns so far.
	returns := map[*listfile.Command][]*listfile.Command{}
	for _, c := range file.Commands {
		if c.Is("if", "elseif") {
			previous[c.Closer] = c
		}
		var tests []*listfile.Command
		for block := c.Block; block != nil; block = block.Block {
			for branch := block; branch != nil; branch = previous[branch] {
				if branch.Is("if", "elseif") {
					tests = append(tests, branch)
				}
			}
		}
		body := bodyOf(c)
		l.statements = append(l.statements, statement{Command: c, path: path, file: file, tests: slices.Concat(tests, returns[body])})
		if c.Is("return") {
			returns[body] = append(returns[body], tests...)
		}
	}
}

// bodyOf returns the function or macro that holds a command, or nil.
func bodyOf(c *listfile.Command) *listfile.Command {
	block := c.Block
	for block != nil && !block.Is("function", "macro") {
		block = block.Block
	}
	return block
}

var word = memo.Regexp(`[\pL\pN_.+-]+`)

// wordsOf splits arguments into what could be the names of variables, targets and files.
func wordsOf(commands ...*listfile.Command) (words []string) {
	for _, c := range commands {
		for _, arg := range c.Args {
			words = append(words, word().FindAllString(arg.Value, -1)...)
		}
	}
	return words
}
