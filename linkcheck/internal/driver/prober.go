package driver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/memo"
)

const probeTimeout = 30 * time.Second

// Environment lists the variables that can change what a driver, a linker or the loader does.
var Environment = []string{
	"PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LD_PRELOAD",
	"LDEMULATION", "CCC_OVERRIDE_OPTIONS", "OMPI_CC", "OMPI_CXX", "MPICH_CC", "MPICH_CXX", "NIX_LDFLAGS",
}

// Prober asks each question once, and keeps the answers between runs. It is safe for concurrent use.
type Prober struct {
	stat    func(path string) (fs.FileInfo, error)
	answers memo.Results[string, answer]
}

// NewProber returns a Prober that looks at files through stat.
func NewProber(stat func(path string) (fs.FileInfo, error)) *Prober {
	return &Prober{stat: stat}
}

type question struct {
	Program, Dir string
	Args, Env    []string
	// Scratch runs the program in an empty directory instead of Dir.
	Scratch bool
}

type answer struct {
	Output string
	Failed bool
	// Stamps holds the state of the program and of the places where it looks for its parts.
	Stamps map[string]string
}

func (p *Prober) ask(ctx context.Context, q question) (answer, error) {
	key := slices.Concat([]string{q.Program}, q.Args, q.Env)
	isRelative := func(dir string) bool { return !filepath.IsAbs(dir) }
	if slices.ContainsFunc(key, mayBeRelativePath) || slices.ContainsFunc(filepath.SplitList(q.getenv("LIBRARY_PATH")), isRelative) {
		key = append(key, q.Dir)
	}
	return p.answers.Get(strings.Join(key, "\x00"), func() (answer, error) { return p.recall(ctx, q, key) })
}

func mayBeRelativePath(arg string) bool {
	for _, prefix := range []string{"-B", "--sysroot", "-specs", "--ld-path", "--config"} {
		if rest, ok := strings.CutPrefix(arg, prefix); ok {
			return !filepath.IsAbs(strings.TrimPrefix(rest, "="))
		}
	}
	return strings.HasPrefix(arg, ".")
}

func (p *Prober) stamp(path string) string {
	info, _ := p.stat(path)
	return cache.Stamp(info)
}

func (p *Prober) recall(ctx context.Context, q question, key []string) (answer, error) {
	for _, name := range Environment {
		key = append(key, q.getenv(name))
	}
	if saved, ok := cache.Load[answer](key...); ok {
		for path, stamp := range saved.Stamps {
			ok = ok && p.stamp(path) == stamp
		}
		if ok {
			return saved, nil
		}
	}
	program, found := p.findProgram(q, q.Program)
	if !found {
		return answer{}, notInstalled(q.Program)
	}
	fresh, err := run(ctx, program, q)
	if err != nil {
		return fresh, err
	}
	// A driver fails when it has no room for a temporary file, and a script may read anything.
	if slices.Contains(q.Args, "-###") && (fresh.Failed || cache.IsScript(program)) {
		return fresh, nil
	}
	fresh.Stamps = map[string]string{}
	for _, path := range dependencies(program, q, fresh.Output) {
		fresh.Stamps[path] = p.stamp(path)
	}
	cache.Save(fresh, key...)
	return fresh, nil
}

// dependencies lists where a newly installed linker, compiler or start file would show.
func dependencies(program string, q question, output string) []string {
	paths := append(filepath.SplitList(q.getenv("PATH")), program, filepath.Dir(program))
	// GCC leaves out the folders that do not exist yet.
	for _, dir := range slices.Concat(filepath.SplitList(q.getenv("LIBRARY_PATH")), filepath.SplitList(q.getenv("COMPILER_PATH"))) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(q.Dir, dir)
		}
		paths = append(paths, dir)
	}
	for _, word := range slices.Concat(q.Args, splitQuoted(strings.ReplaceAll(output, "\n", " "))) {
		if start := strings.IndexByte(word, '/'); start >= 0 && !strings.Contains(word, "-plugin-opt") && !strings.Contains(word, ":") {
			paths = append(paths, word[start:])
		}
	}
	return paths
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
	command := exec.CommandContext(limited, program, q.Args...)
	command.Dir, command.WaitDelay = q.Dir, time.Second
	// The loader's complaint about a preload would be taken for the answer.
	command.Env = slices.Concat(command.Environ(), q.Env, []string{"LC_ALL=C", "LD_PRELOAD="})
	output, err := command.CombinedOutput()
	if limited.Err() != nil {
		return answer{}, fmt.Errorf("%s did not answer: %w", program, limited.Err())
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || !exit.Exited()) {
		return answer{}, fmt.Errorf("cannot run %s: %w", program, err)
	}
	return answer{Output: string(output), Failed: err != nil}, nil
}
