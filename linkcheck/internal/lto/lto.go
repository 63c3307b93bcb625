// Package lto has the compiler optimise a link's bytecode, told what the linker would tell it. No linker runs.
// What comes out shows which references survive.
package lto

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/objfile"
)

// Holder is the kind of file that has the definition which a symbol resolves to.
type Holder uint8

// The holders.
const (
	Nobody Holder = iota
	ThisFile
	OtherBytecode
	MachineCode
	SharedLibrary
)

// Symbol is what the link has decided about one of a file's symbols.
type Symbol struct {
	objfile.BytecodeSymbol
	Holder Holder
	// Used is set if anything but bytecode refers to it, and Exported if it goes into the dynamic symbol table.
	Used, Exported bool
}

// File is one object's bytecode.
type File struct {
	Data    []byte
	Symbols []Symbol
}

// Job is the bytecode of one link, all from one compiler.
type Job struct {
	Files []File
	LLVM  bool
	// Shared and PIE say what the link makes.
	Shared, PIE bool
}

// Tool is GCC's lto-wrapper or LLVM's llvm-lto2, with what the driver would give it. The zero Tool is none.
type Tool struct {
	Program   string
	Args, Env []string
}

// Sum covers all that a run depends on, but for the program's own file.
func (j *Job) Sum(tool Tool) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %t %t %s", tool, j.Shared, j.PIE, j.resolutions())
	for _, file := range j.Files {
		_, _ = hash.Write(file.Data)
	}
	return string(hash.Sum(nil))
}

// Exec runs a command in a folder, and returns its standard output.
type Exec func(ctx context.Context, dir string, words []string) (string, error)

const resolutionFile = "resolutions"

func fileName(i int) string { return fmt.Sprintf("in%d.o", i) }

// Run returns the objects that the optimiser makes. dir is empty, and is all that it writes to.
func (j *Job) Run(ctx context.Context, tool Tool, dir string, exec Exec) ([][]byte, error) {
	err := os.WriteFile(filepath.Join(dir, resolutionFile), []byte(j.resolutions()), 0o600)
	var names []string
	for i, file := range j.Files {
		names, err = append(names, fileName(i)), errors.Join(err, os.WriteFile(filepath.Join(dir, fileName(i)), file.Data, 0o600))
	}
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "inputs"), []byte(strings.Join(names, "\n")), 0o600)); err != nil {
		return nil, err
	}
	printed, err := exec(ctx, dir, slices.Concat(tool.Env, []string{"TMPDIR=" + dir, tool.Program}, j.arguments(), tool.Args, []string{"@inputs"}))
	if err != nil {
		return nil, err
	}
	paths := strings.FieldsFunc(printed, func(r rune) bool { return r == '\n' })
	if j.LLVM {
		paths, _ = fs.Glob(os.DirFS(dir), "out.*")
	}
	objects := make([][]byte, len(paths))
	for i, path := range paths {
		if objects[i], err = os.ReadFile(fspath.Absolute(dir, path)); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (j *Job) arguments() []string {
	output, model := "exec", "static"
	if j.Shared {
		output, model = "dyn", "pic"
	} else if j.PIE {
		output, model = "pie", "pic"
	}
	if j.LLVM {
		return []string{"run", "-o", "out", "-relocation-model=" + model, "-function-sections", "-data-sections", "@" + resolutionFile}
	}
	return []string{"-fresolution=" + resolutionFile, "-flinker-output=" + output}
}

func (j *Job) resolutions() string {
	var text strings.Builder
	if !j.LLVM {
		fmt.Fprintln(&text, len(j.Files))
	}
	for i, file := range j.Files {
		if !j.LLVM {
			fmt.Fprintln(&text, fileName(i), len(file.Symbols))
		}
		for _, s := range file.Symbols {
			if j.LLVM {
				fmt.Fprintf(&text, "-r=%s,%s,%s\n", fileName(i), s.Name, s.forLLVM(j.Shared))
			} else {
				fmt.Fprintln(&text, s.Slot, s.forGCC(), s.Name)
			}
		}
	}
	return text.String()
}

func (s *Symbol) forGCC() string {
	switch {
	case s.Kind == objfile.Undefined:
		return [...]string{Nobody: "UNDEF", ThisFile: "RESOLVED_IR", OtherBytecode: "RESOLVED_IR", MachineCode: "RESOLVED_EXEC", SharedLibrary: "RESOLVED_DYN"}[s.Holder]
	case s.Holder == OtherBytecode:
		return "PREEMPTED_IR"
	case s.Holder != ThisFile:
		return "PREEMPTED_REG"
	case s.Used:
		return "PREVAILING_DEF"
	case s.Exported:
		return "PREVAILING_DEF_IRONLY_EXP"
	}
	return "PREVAILING_DEF_IRONLY"
}

func (s *Symbol) forLLVM(shared bool) (flags string) {
	if s.Holder == ThisFile && s.Kind != objfile.Undefined {
		flags += "p"
	}
	if s.Holder != Nobody && s.Holder != SharedLibrary && (!shared || !s.Exported) {
		flags += "l"
	}
	if s.Used || s.Exported {
		flags += "x"
	}
	return flags
}
