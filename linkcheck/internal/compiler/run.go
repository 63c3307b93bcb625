package compiler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// Runner runs compilers. It is safe for concurrent use.
type Runner struct {
	// Scratch is the only folder that the compilers are given to write to.
	Scratch func() (string, error)
	// Env holds NAME=value entries over this process's environment.
	Env []string
	// Stat is given every file on which an identity depends.
	Stat func(path string) (fs.FileInfo, error)

	identities memo.Results[string, string]
	predefined memo.Table[string, map[string]bool]
}

// Job is one run of a command.
type Job struct {
	*Command
	// Shadow is nil if the compiler is to see the files as they are.
	Shadow *Shadow
	// Precompiled is set if the tree's precompiled header is known to be current.
	Precompiled bool
}

// Output is a preprocessed text or an object.
type Output struct {
	Data []byte
	// Read lists the source and its headers, by their own paths.
	Read []string
}

// Preprocess returns the text that the compiler would see.
func (r *Runner) Preprocess(ctx context.Context, job Job) (Output, error) {
	job.Precompiled = false
	// Only the preprocessor's own warnings may stop it, and the date must not make each text new.
	output, err := r.run(ctx, job, []string{"-E", "-P", "-Wno-unused-command-line-argument"}, "SOURCE_DATE_EPOCH=0")
	if job.Shadow != nil {
		output.Data = bytes.ReplaceAll(output.Data, []byte(job.Shadow.root), nil)
	}
	return output, err
}

// Compile returns the object. If the source is at fault, the error is an *Error.
func (r *Runner) Compile(ctx context.Context, job Job) (Output, error) {
	if job.dialect == nasm {
		return r.run(ctx, job, nil)
	}
	return r.run(ctx, job, []string{"-c"})
}

func (r *Runner) run(ctx context.Context, job Job, mode []string, env ...string) (output Output, err error) {
	scratch, err := r.Scratch()
	if err == nil {
		scratch, err = os.MkdirTemp(scratch, "")
	}
	if err != nil {
		return output, err
	}
	defer os.RemoveAll(scratch)
	args, copies, err := job.arguments(scratch)
	if err != nil {
		return output, err
	}
	result, depfile := filepath.Join(scratch, "output.o"), filepath.Join(scratch, "output.d")
	if job.dialect == nasm {
		args = append(args, "-MD", depfile)
	} else {
		args = append(args, "-MD", "-MF", depfile)
	}
	// A launcher may start a server that outlives this folder.
	if len(job.launcher) == 0 {
		env = append(env, "TMPDIR="+scratch)
	}
	said, err := r.execute(ctx, job.Command, slices.Concat(args, mode, []string{"-o", result, job.Shadow.path(job.Source)}), env)
	if _, exited := errors.AsType[*exec.ExitError](err); exited && ctx.Err() == nil {
		return output, firstError(job, said, err)
	} else if err != nil {
		return output, cmp.Or(ctx.Err(), err)
	}
	output.Data, err = os.ReadFile(result)
	if err != nil {
		return output, err
	}
	listed, _ := os.ReadFile(depfile) // an assembler writes none
	read := build.ParseDepfile(string(listed))
	if at := slices.IndexFunc(read, job.Shadow.bypassed); at >= 0 {
		return output, fmt.Errorf("it includes %s by a path for which no other text can be put in", job.Shadow.real(read[at]))
	}
	output.Read = lists.Distinct(append([]string{job.Source}, read...), func(path string) string {
		return cmp.Or(copies[path], job.Shadow.real(clean(job.abs(path))))
	})
	return output, nil
}

// arguments returns the options to run with, and the original of each header that it copied.
func (job Job) arguments(scratch string) (args []string, copies map[string]string, err error) {
	copies = map[string]string{}
	for _, o := range job.options {
		switch {
		// Debug information takes a fifth of the time, but a launcher's cache and a precompiled header were made with it.
		case o.role == passive && strings.HasPrefix(o.name, "-g") && len(job.launcher) == 0 && !job.Precompiled:
			continue
		case o.role == precompiled && !job.Precompiled:
			continue
		case o.role == search:
			o.value = job.Shadow.path(o.value)
		case o.role == forcedInclude && filepath.IsAbs(o.value):
			header := o.value
			o.value = job.Shadow.path(header)
			// GCC takes a .gch beside the header without asking whether it is out of date.
			if !job.Precompiled && exists(header+".gch") {
				text, err := os.ReadFile(o.value)
				args, o.value = append(args, "-iquote", filepath.Dir(o.value)), filepath.Join(scratch, filepath.Base(header))
				copies[o.value] = header
				if err := cmp.Or(err, os.WriteFile(o.value, text, 0o600)); err != nil {
					return nil, nil, err
				}
			}
		}
		args = append(args, o.words()...)
	}
	return args, copies, nil
}

// Run gives the compiler a command's options and then args. If it fails, the error is an *exec.ExitError, and
// what it printed and said is still returned.
func (r *Runner) Run(ctx context.Context, c *Command, args ...string) (printed, said string, err error) {
	var stdout, stderr strings.Builder
	err = r.start(ctx, c, append(wordsOf(c.options), args...), nil, &stdout, &stderr)
	return stdout.String(), stderr.String(), cmp.Or(ctx.Err(), err)
}

// Exec runs another of the compiler's programs in a folder. The words may start with NAME=value entries.
func (r *Runner) Exec(ctx context.Context, dir string, words []string) (string, error) {
	var printed, said strings.Builder
	if err := r.start(ctx, &Command{dir: dir, driver: "env"}, words, nil, &printed, &said); err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", err, said.String()))
	}
	return printed.String(), nil
}

// execute returns what the compiler said.
func (r *Runner) execute(ctx context.Context, c *Command, args, env []string) (string, error) {
	var said strings.Builder
	err := r.start(ctx, c, args, env, &said, &said)
	return said.String(), err
}

// start waits for the compiler. When ctx ends, so does every process that the command started.
func (r *Runner) start(ctx context.Context, c *Command, args, env []string, stdout, stderr io.Writer) error {
	words := slices.Concat(c.launcher, []string{c.driver}, args)
	// env looks the program up on the PATH that it is given, and takes a launcher's assignments.
	command := exec.CommandContext(ctx, "env", slices.Concat(r.Env, env, []string{"LC_ALL=C"}, words)...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = time.Second
	// The folder of a target that is new does not exist yet, and no path in the command is relative to it.
	command.Dir = c.dir
	for !isDir(command.Dir) {
		command.Dir = filepath.Dir(command.Dir)
	}
	command.Stdout, command.Stderr = stdout, stderr
	err := command.Run()
	if ctx.Err() != nil && command.Process != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}

// clean is filepath.Clean, except where ".." follows a symbolic link, as in Clang's /bin/../include.
func clean(path string) string {
	cleaned := filepath.Clean(path)
	if cleaned == path {
		return path
	}
	file, _ := os.Stat(path)
	if other, _ := os.Stat(cleaned); os.SameFile(file, other) {
		return cleaned
	}
	return fspath.Resolved(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path == filepath.Dir(path)
}
