package compiler

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/linkcheck/internal/memo"
)

// questionTimeout holds where there is no budget too.
const questionTimeout = 30 * time.Second

// Identity sums up what a command does to a preprocessed text: its options as the driver expands them,
// the programs that really run, and the files that its options name. The driver is asked on every run,
// so the sum sees through wrappers, links and -march=native, and holds on another machine with the same tools.
func (r *Runner) Identity(ctx context.Context, c *Command) (string, error) {
	options := wordsOf(c.codegen())
	question := slices.Concat(c.transformers(), []string{c.driver, filepath.Ext(c.Source)}, options)
	return r.identities.Get(strings.Join(question, "\x00"), func() (string, error) {
		args := []string{"--version"}
		if c.dialect == gnu {
			args = slices.Concat(options, []string{"-###", "-E", "-x", "c", os.DevNull})
		}
		ctx, cancel := context.WithTimeout(ctx, questionTimeout)
		defer cancel()
		said, err := r.execute(ctx, c.bare(), args, nil)
		// A driver that rejects an option says so again when it compiles.
		if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || exit.ExitCode() != 1) {
			return "", cmp.Or(ctx.Err(), fmt.Errorf("cannot run %s: %s", c.driver, cmp.Or(firstLine(said), err.Error())))
		}
		sum := sha256.New()
		_, _ = fmt.Fprintln(sum, question, workingDir().ReplaceAllString(said, ""))
		for _, word := range slices.Concat(question, programsIn(said)) {
			_, value, _ := strings.Cut(word, "=")
			if path := cmp.Or(value, word); strings.Contains(path, "/") {
				if info, err := r.Stat(c.abs(path)); err == nil && info.Mode().IsRegular() {
					_, _ = fmt.Fprintln(sum, path, info.Size(), info.ModTime().Unix())
				}
			}
		}
		return string(sum.Sum(nil)), nil
	})
}

// Predefined returns a set that holds the macros which the compiler, a wrapper or an option other than -D defines.
// It is nil if the compiler does not say.
func (r *Runner) Predefined(ctx context.Context, c *Command) map[string]bool {
	if c.dialect != gnu {
		return nil
	}
	language := "c++"
	if filepath.Ext(c.Source) == ".c" {
		language = "c"
	}
	bare, args := c.bare(), append(wordsOf(c.codegen()), "-dM", "-E", "-x", language, os.DevNull)
	return r.predefined.Get(strings.Join(slices.Concat(bare.launcher, []string{c.driver}, args), "\x00"), func() map[string]bool {
		ctx, cancel := context.WithTimeout(ctx, questionTimeout)
		defer cancel()
		said, err := r.execute(ctx, bare, args, nil)
		if err != nil || !strings.Contains(said, "#define ") {
			return nil
		}
		return IdentifierSet(said)
	})
}

// bare leaves out a launcher that only caches or distributes, so that a question goes to the compiler itself.
func (c *Command) bare() *Command {
	bare := *c
	bare.launcher = c.transformers()
	return &bare
}

var (
	workingDir = memo.Regexp(`"-f(debug|coverage)-compilation-dir(=|" ")[^"]*"`)
	program    = memo.Regexp(`(?m)^(?: "([^"]+)"| (/\S+)|Reading specs from (.+)|Configuration file: (.+))`)
)

// programsIn returns the programs, spec files and configuration files in an answer to -###.
func programsIn(said string) (paths []string) {
	for _, m := range program().FindAllStringSubmatch(said, -1) {
		paths = append(paths, cmp.Or(m[1:]...))
	}
	return paths
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// SearchVariables returns the values of the variables that add to the include path.
func (r *Runner) SearchVariables() []string {
	return slices.DeleteFunc(append(os.Environ(), r.Env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != "CPATH" && !strings.HasSuffix(name, "_INCLUDE_PATH") && !strings.HasPrefix(name, "NVCC_") && !strings.HasPrefix(name, "NIX_CFLAGS")
	})
}
