package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// editedFile is a file of a generated project, to which each round adds another ending.
type editedFile struct{ path, original string }

const editMark = "\n\n\n"

// openEdited drops the ending that an interrupted run left.
func openEdited(tree, name string) (editedFile, error) {
	path := filepath.Join(filepath.Dir(tree), "src", name)
	text, err := os.ReadFile(path)
	original, _, _ := strings.Cut(string(text), editMark)
	return editedFile{path, strings.TrimSuffix(original, "\n")}, err
}

func (f editedFile) endWith(text string) error {
	return os.WriteFile(f.path, []byte(f.original+editMark+text), 0o644)
}

func (f editedFile) restore() error { return os.WriteFile(f.path, []byte(f.original+"\n"), 0o644) }

// settle waits because a verdict on files that changed an instant ago is not kept.
func settle() { time.Sleep(100 * time.Millisecond) }

// editedLibrary is a library of a layered project's bottom layer. Each counter is one kind of edit.
type editedLibrary struct {
	editedFile
	tree, name           string
	body, call, function int
}

// bottomLibrary takes SHARED or STATIC.
func (c *compiled) bottomLibrary(kind string) (*editedLibrary, error) {
	listfile, err := openEdited(c.tree, "CMakeLists.txt")
	found := regexp.MustCompile(`add_library\((t0_\d+) ` + kind).FindStringSubmatch(listfile.original)
	if found == nil {
		return nil, errors.Join(err, fmt.Errorf("%s has no %s library in its bottom layer", listfile.path, kind))
	}
	source, err := openEdited(c.tree, found[1]+".c")
	return &editedLibrary{editedFile: source, tree: c.tree, name: found[1]}, err
}

// edit returns a step that advances one of the library's counters, and has Ninja compile the result.
func (l *editedLibrary) edit(counter *int) func(context.Context) error {
	return func(ctx context.Context) error {
		*counter++
		callee := []string{"close", "dup", "isatty"}[l.call%3]
		text := fmt.Sprintf("int %s(int);\nint %s_edited(int n) { return %[1]s(n) * %[3]d; }\n", callee, l.name, l.body)
		for i := range l.function {
			text += fmt.Sprintf("int %s_new%d(int n) { return n; }\n", l.name, i)
		}
		defer settle()
		return errors.Join(l.endWith(text), l.compile(ctx))
	}
}

func (l *editedLibrary) compile(ctx context.Context) error {
	_, err := output(ctx, "ninja", "-C", l.tree, fmt.Sprintf("CMakeFiles/%s.dir/%[1]s.c.o", l.name))
	return err
}

// listfileRows times what needs a run of CMake in the private copy, beside CMake's own re-run.
func (b *bench) listfileRows(ctx context.Context) ([]row, error) {
	c, err := b.compile(ctx, 300)
	if err != nil {
		return nil, err
	}
	listfile, err := openEdited(c.tree, "CMakeLists.txt")
	if err != nil {
		return nil, err
	}
	relink := func(context.Context) error {
		return listfile.endWith(fmt.Sprintf("string(APPEND CMAKE_SHARED_LINKER_FLAGS \" -Wl,-rpath,/absent/%d\")\n", time.Now().UnixNano()))
	}
	rerun := job{args: []string{"cmake", c.tree}}
	costs, err := b.race(ctx, b.check(c.tree, b.forgetAll), b.check(c.tree, relink), rerun)
	if err = errors.Join(err, listfile.restore()); err != nil {
		return nil, err
	}
	_, err = rerun.run(ctx)
	return []row{
		slower("first check of a tree, 300 targets", costs[0], "cmake", costs[2], 0),
		slower("  after a listfile edit that changes nearly every link", costs[1], "cmake", costs[2], 0),
	}, err
}
