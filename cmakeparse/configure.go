package cmakeparse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/trace"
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
var promotedWarning = regexp.MustCompile(`CMake Error \((dev|author|policy)\)`)

// configure runs the tree's own CMake with a trace. Any other CMake would cause a rebuild.
func (t *reader) configure(ctx context.Context) (found evidence, err error) {
	query := t.files.root + filepath.Join(t.BuildDir, fileapi.QueryFile)
	if err := errors.Join(os.MkdirAll(filepath.Dir(query), 0o755), os.WriteFile(query, []byte(fileapi.Query), 0o644)); err != nil {
		return evidence{}, fmt.Errorf("cannot ask CMake for its targets: %w", err)
	}
	traceFile := filepath.Join(filepath.Dir(query), "trace.tmp")
	defer func() {
		// Removing the trace first would free the room whose lack explains the failure.
		if err != nil && ctx.Err() == nil {
			if full := tryRoom(filepath.Dir(query)); full != nil {
				err = t.outOfRoom(causeOf(full))
			}
		}
		os.Remove(traceFile)
	}()
	flags, read := []string{"--trace-expand", "--trace-redirect=" + traceFile}, trace.ReadText
	if t.CMakeAtLeast("3.17") {
		flags, read = append(flags, "--trace-format=json-v1"), trace.ReadJSON
	}
	err = t.runCMake(ctx, flags...)
	if failure, ok := errors.AsType[*ConfigureError](err); ok && promotedWarning.MatchString(failure.Output) {
		err = t.runCMake(ctx)
	}
	if err != nil {
		return evidence{}, err
	}

	data, err := t.files.read(strings.TrimPrefix(traceFile, t.files.root))
	if err == nil {
		found.trace, err = read(bytes.NewReader(data))
	}
	if err != nil {
		return found, fmt.Errorf("cannot read CMake's trace %s: %w", traceFile, err)
	}
	settings, err := t.files.text(filepath.Join(t.BuildDir, cacheFile))
	if err != nil {
		return found, err
	}
	t.cache = parseCache(settings)
	t.Cache, t.CMakeVersion = t.cache, t.cache.version()
	if found.reply, err = t.newestReply(); found.reply == nil && err == nil {
		err = fmt.Errorf("CMake wrote no reply in %s", filepath.Join(t.BuildDir, fileapi.ReplyDir))
	}
	return found, err
}

// repositoryVariables tie git, in a hook, to the repository being committed to. A project's CMake code may run
// git on others, as FetchContent does, and with these set would overwrite the index of the commit.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

func (t *reader) runCMake(ctx context.Context, flags ...string) error {
	program, dir := t.cache["CMAKE_COMMAND"], t.files.root+t.BuildDir
	command := exec.CommandContext(ctx, program, append(flags, dir)...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.Cancel = func() error {
		endDescendants(command.Process.Pid)
		return nil
	}
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
	var stderr strings.Builder
	command.Stderr = &stderr
	err := command.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, ran := errors.AsType[*exec.ExitError](err); ran && !exit.Exited() {
		return fmt.Errorf("CMake did not finish configuring %s: %w", t.BuildDir, err)
	} else if ran {
		output := stderr.String()
		if t.files.root != "" {
			output = strings.ReplaceAll(output, t.files.root, "")
		}
		return &ConfigureError{BuildDir: t.BuildDir, Output: strings.TrimSpace(output[max(strings.Index(output, "CMake Error"), 0):])}
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("cannot run the CMake that made %s (--no-configure reads the tree without it): %w", t.BuildDir, err)
	}
	return nil
}
