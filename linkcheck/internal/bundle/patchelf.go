package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

func findPatchelf(changes []Change) error {
	if _, err := exec.LookPath("patchelf"); err != nil && slices.ContainsFunc(changes, Change.Patches) {
		return errors.New("setting run paths needs patchelf, which is not on PATH")
	}
	return nil
}

// patches gives the arguments of each run. Some versions of patchelf damage a file when they make two changes at once.
func (c Change) patches() (runs [][]string) {
	for _, name := range c.Renamed {
		runs = append(runs, []string{"--replace-needed", name, path.Base(name)})
	}
	if c.Interpreter != "" {
		runs = append(runs, []string{"--set-interpreter", c.Interpreter})
	}
	switch value := strings.Join(c.RunPath, ":"); {
	case slices.Equal(c.RunPath, c.OldRunPath):
	case value == "":
		runs = append(runs, []string{"--remove-rpath"})
	case c.RPath:
		runs = append(runs, []string{"--force-rpath", "--set-rpath", value})
	default:
		runs = append(runs, []string{"--set-rpath", value})
	}
	return runs
}

func (c Change) patch(ctx context.Context, name string) error {
	if !c.Patches() {
		return nil
	}
	if slices.ContainsFunc(c.RunPath, func(entry string) bool { return strings.Contains(entry, ":") }) {
		return errors.New("a run path cannot name a folder with a colon")
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	for _, arguments := range c.patches() {
		if output, err := exec.CommandContext(ctx, "patchelf", append(arguments, name)...).CombinedOutput(); err != nil {
			return fmt.Errorf("patchelf: %s (%w)", strings.TrimSpace(string(output)), err)
		}
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	file, _ := objfile.Parse(name, data, nil)
	module, _ := file.(*objfile.Module)
	if module == nil || module.Unloadable != "" || !slices.Equal(c.RunPath, module.RunPath) && !slices.Equal(c.RunPath, module.RPath) {
		return errors.New("patchelf left it damaged or unchanged")
	}
	return nil
}
