package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// job is a command to time.
type job struct {
	args       []string
	dir, stdin string
	// prepare runs before each round, off the clock. It may be nil.
	prepare func(context.Context) error
	// highestExit is the highest exit code that still means the work was done.
	highestExit int
}

// cost is the median wall time of a job's rounds, and their highest resident size in MiB.
type cost struct {
	seconds, memory float64
}

// race runs the jobs in turn, round after round, so that a busy spell slows them all. A first round
// fills the page cache and is not counted.
func (b *bench) race(ctx context.Context, jobs ...job) ([]cost, error) {
	samples := make([][]cost, len(jobs))
	for range b.rounds + 1 {
		for i, j := range jobs {
			sample, err := j.run(ctx)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	costs := make([]cost, len(jobs))
	for i := range jobs {
		counted := samples[i][1:]
		slices.SortFunc(counted, func(x, y cost) int { return cmp.Compare(x.seconds, y.seconds) })
		costs[i].seconds = counted[len(counted)/2].seconds
		for _, sample := range counted {
			costs[i].memory = max(costs[i].memory, sample.memory)
		}
	}
	return costs, nil
}

func (j job) run(ctx context.Context) (cost, error) {
	if j.prepare != nil {
		if err := j.prepare(ctx); err != nil {
			return cost{}, err
		}
	}
	command := exec.CommandContext(ctx, j.args[0], j.args[1:]...)
	command.Dir, command.Stdin = j.dir, strings.NewReader(j.stdin)
	started := time.Now()
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	// Output goes to /dev/null: a pipe would stay open, and count, while mold's child tidies up.
	err := command.Wait()
	elapsed := time.Since(started)
	if code := command.ProcessState.ExitCode(); code < 0 || code > j.highestExit {
		return cost{}, fmt.Errorf("%.200s: %w", strings.Join(j.args, " "), err)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{seconds: elapsed.Seconds(), memory: float64(usage.Maxrss) / 1024}, nil
}

// output runs a command that is not timed.
func output(ctx context.Context, args ...string) (string, error) {
	text, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%.200s: %w\n%s", strings.Join(args, " "), err, text)
	}
	return string(text), nil
}
