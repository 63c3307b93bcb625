package driver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
)

const probeTimeout = 30 * time.Second

// variables can change what a driver, ccache, a linker or the loader does. Those of other wrappers need no
// place here, since nothing that such a wrapper says is kept.
var variables = strings.Fields(`PATH LIBRARY_PATH LPATH COMPILER_PATH GCC_EXEC_PREFIX GCC_ROOT BINUTILS_ROOT GCC_COMPARE_DEBUG
	CCC_OVERRIDE_OPTIONS CLANG_NO_DEFAULT_CONFIG ROCM_PATH HIP_PATH LDEMULATION GNUTARGET LLD_VERSION
	LD_LIBRARY_PATH LD_RUN_PATH LD_PRELOAD ASAN_OPTIONS
	CCACHE_COMPILER CCACHE_CC CCACHE_PATH CCACHE_PREFIX CCACHE_CONFIGPATH CCACHE_DIR HOME XDG_CONFIG_HOME`)

// Environment returns the values of the variables that an answer may depend on, as part of a cache key.
// The NAME=value entries of env override this process's.
func Environment(env []string) []string {
	values := make([]string, len(variables))
	for i, name := range variables {
		values[i] = question{Env: env}.getenv(name)
	}
	return values
}

// Prober asks each question once, and keeps the answers between runs. It is safe for concurrent use.
type Prober struct {
	stat     func(path string) (fs.FileInfo, error)
	env      []string
	answers  memo.Results[string, answer]
	linkers  memo.Results[string, *linker.Identity]
	volatile atomic.Bool
}

// NewProber returns a Prober that passes every file on which an answer depends to stat. It runs the
// tools with the NAME=value entries of env over this process's environment.
func NewProber(stat func(path string) (fs.FileInfo, error), env ...string) *Prober {
	return &Prober{stat: stat, env: env}
}

// Volatile reports whether any answer so far could change while Environment and the files given to stat
// stay the same. Nothing that rests on such an answer may be cached.
func (p *Prober) Volatile() bool { return p.volatile.Load() }

type question struct {
	Program, Dir string
	Args, Env    []string
	// Scratch runs the program in an empty directory instead of Dir.
	Scratch bool
	// Driver is set when Program is a compiler driver. Options, which come before Args, are then the build's own.
	Driver  bool
	Options []string
	// Launcher starts the program, unless it is nil.
	Launcher []string
}

func (q question) title() string {
	return strings.Join(append(slices.Clone(q.Launcher), q.Program), " ")
}

func (q question) getenv(name string) string {
	for _, entry := range slices.Backward(q.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

type answer struct {
	Output string
	Failed bool
	// Made is the library that a probe linked.
	Made []byte
	dependencies
}

func (p *Prober) ask(ctx context.Context, q question) (answer, error) {
	key := slices.Concat(q.Launcher, []string{q.Program}, q.Options, q.Args, q.Env)
	if q.dependsOnDir() {
		key = append(key, q.Dir)
	}
	reply, err := p.answers.Get(strings.Join(key, "\x00"), func() (answer, error) {
		return p.loadOrRun(ctx, q, append(key, Environment(q.Env)...))
	})
	if reply.Volatile || err != nil && !errors.Is(err, exec.ErrNotFound) {
		p.volatile.Store(true)
	}
	return reply, err
}

var noRoom = memo.Regexp(`(?i)no space|quota|too large`)

func (p *Prober) loadOrRun(ctx context.Context, q question, key []string) (answer, error) {
	if saved, ok := cache.Load[answer](key...); ok && cache.Unchanged(saved.Stamps, p.stat) {
		return saved, nil
	}
	t := p.newTracker(q)
	program, found := t.findProgram(q.Program, nil)
	if !found {
		return answer{}, &exec.Error{Name: q.Program, Err: exec.ErrNotFound}
	}
	t.addProgram(program)
	if q.Launcher != nil {
		// It may write a log where it runs.
		t.Volatile, q.Scratch = true, q.Scratch || !q.dependsOnDir()
	}
	fresh, err := run(ctx, program, q)
	if err != nil {
		return fresh, err
	}
	t.Volatile = t.Volatile || fresh.Failed && noRoom().MatchString(fresh.Output)
	for _, arg := range q.Args {
		if strings.HasSuffix(arg, "/crtn.o") {
			t.add(arg)
		}
	}
	if q.Driver && q.Launcher == nil {
		// A driver fails when it has no room for a temporary file.
		t.Volatile = t.Volatile || fresh.Failed
		t.addDriverFiles(ctx, fresh.Output)
	}
	fresh.dependencies = t.dependencies
	if !t.Volatile && !t.recent {
		cache.Save(fresh, key...)
	}
	return fresh, nil
}

func run(ctx context.Context, program string, q question) (answer, error) {
	limited, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if q.Scratch {
		var err error
		if q.Dir, err = os.MkdirTemp("", "linkgraph-probe"); err != nil {
			return answer{}, err
		}
		defer func() { _ = os.RemoveAll(q.Dir) }()
	}
	args := slices.Concat(q.Options, q.Args)
	if q.Launcher != nil {
		// env takes a launcher's assignments.
		program, args = "env", slices.Concat(q.Launcher, []string{program}, args)
	}
	command := exec.CommandContext(limited, program, args...)
	command.Dir, command.WaitDelay = q.Dir, time.Second
	// The loader's complaint about a preload would be taken for the answer.
	command.Env = slices.Concat(command.Environ(), q.Env, []string{"LC_ALL=C", "LD_PRELOAD="})
	if q.Scratch && q.Launcher == nil { // a launcher may start a server that outlives the folder
		command.Env = append(command.Env, "TMPDIR="+q.Dir)
	}
	output, err := command.CombinedOutput()
	if limited.Err() != nil {
		return answer{}, fmt.Errorf("%s did not answer: %w", q.title(), limited.Err())
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || !exit.Exited()) {
		return answer{}, fmt.Errorf("cannot run %s: %w", program, err)
	}
	reply := answer{Output: string(output), Failed: err != nil}
	if q.Scratch && slices.Contains(q.Args, "-rpath") {
		reply.Made, _ = os.ReadFile(q.abs(probeOutput))
	}
	return reply, nil
}
