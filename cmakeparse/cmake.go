package cmakeparse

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

	"linkgraph/cmakeparse/internal/fspath"
)

// ConfigureError says that CMake ran and failed.
type ConfigureError struct {
	BuildDir string
	Output   string // CMake's own message
}

func (e *ConfigureError) Error() string {
	return fmt.Sprintf("CMake failed to configure %s:\n%s", e.BuildDir, e.Output)
}

// Tracing turns on optional policy warnings, which -Werror=dev makes into errors of this form.
var promotedWarning = lazyRegexp(`CMake Error \((dev|author|policy)\)`)

// runTraced runs CMake in the copy and returns its trace, which after a *ConfigureError goes as far as CMake did.
func (c *privateCopy) runTraced(ctx context.Context) (*liveTrace, error) {
	traceFile := filepath.Join(c.root, "trace")
	defer os.Remove(traceFile)
	traced, err := c.followTrace(traceFile)
	if err != nil {
		return nil, fmt.Errorf("CMake could not write in %s: %w", filepath.Dir(c.root), err)
	}
	var args []string
	if c.fresh != nil {
		args = convert(c.fresh.args, c.mover())
	}
	flags := append([]string{"--trace-expand", "--trace-redirect=" + traceFile}, args...)
	if c.tree.cache.atLeast("3.17") {
		flags = append(flags, "--trace-format=json-v1")
	}
	err = c.runCMake(ctx, flags...)
	traced.finish()
	if failure, ok := errors.AsType[*ConfigureError](err); ok && promotedWarning().MatchString(failure.Output) {
		err = c.runCMake(ctx, args...)
	}
	c.unregister()
	// On a full disk CMake truncates files and may even exit with 0. The listfiles are not at fault.
	if full := c.tryRoom(); full != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("CMake could not write in %s: %w", filepath.Dir(c.root), full)
	}
	return traced, err
}

// unregister removes the entries that export(PACKAGE) made for this copy in the user's package registry.
func (c *privateCopy) unregister() {
	registry := filepath.Join(c.tree.preset.getenv("HOME"), ".cmake", "packages")
	entries, _ := fs.Glob(os.DirFS(registry), "*/*")
	for _, entry := range entries {
		path := filepath.Join(registry, entry)
		if dir, err := os.ReadFile(path); err == nil && fspath.InAny(string(dir), c.root) {
			_ = os.Remove(path)
		}
	}
}

// repositoryVariables tie git, in a hook, to the repository being committed to. A project's CMake code may run
// git on others, as FetchContent does, and with these set would overwrite the index of the commit.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

// command prepares a tool that works in the copy.
func (c *privateCopy) command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.Cancel = func() error {
		c.ending = endDescendants(command.Process.Pid)
		return nil
	}
	command.Env = slices.DeleteFunc(append(command.Environ(), c.tree.preset.env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	// A repository around the cache folder is not the project's.
	command.Env = append(command.Env, "GIT_CEILING_DIRECTORIES="+c.root+":"+c.tree.preset.getenv("GIT_CEILING_DIRECTORIES"))
	// If linkgraph is killed, the copy stays locked until the tool has ended too.
	command.ExtraFiles = []*os.File{c.lock}
	return command
}

// runCMake runs the tree's own CMake, since any other would generate other commands.
func (c *privateCopy) runCMake(ctx context.Context, flags ...string) error {
	buildDir := c.tree.buildDir
	command := c.command(ctx, c.root+buildDir, c.tree.cache["CMAKE_COMMAND"], append(flags, "-S", c.root+c.tree.sourceDir, "-B", c.root+buildDir)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	err := command.Run()
	for _, process := range c.ending {
		_ = process.Kill() // it may ignore the request to end
	}
	output := strings.ReplaceAll(stderr.String(), c.root, "")
	if _, list, warned := strings.Cut(output, "variables were not used by the project:\n\n"); warned && c.fresh != nil {
		list, _, _ = strings.Cut(list, "\n\n")
		c.fresh.reached.unused = strings.Fields(list)
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failed && !exit.Exited():
		return fmt.Errorf("CMake did not finish configuring %s: %w", buildDir, err)
	case strings.Contains(output, "require your cache to be deleted"):
		return obstacleError("it finds another compiler here than the tree has")
	case failed:
		return &ConfigureError{BuildDir: buildDir, Output: strings.TrimSpace(output[max(strings.Index(output, "CMake Error"), 0):])}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("cannot run the CMake that made %s (--no-configure reads the tree without it): %w", buildDir, err)
	}
	return nil
}
