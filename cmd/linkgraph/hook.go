package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/disk"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/cmd/linkgraph/internal/settings"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

type hook struct {
	con      *console
	source   *treeFlags
	baseline *baselineFlags
}

func newHookCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "hook",
		Short: "Check the project's build trees before a commit",
		Long: `Check the project's build trees before a commit. Exit with 1 on an error, or on a
link failure that uncompiled sources foretell; other warnings are only printed.
With no build tree, say so and exit with 0.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	h := hook{con, addTreeFlags(command), addBaselineFlag(command)}
	command.RunE = func(command *cobra.Command, _ []string) error { return h.run(command.Context()) }
	return command
}

func (h hook) run(ctx context.Context) error {
	trees, err := h.trees()
	if err != nil {
		return err
	}
	checked, blocked := 0, false
	for _, tree := range trees {
		if len(trees) > 1 {
			h.con.status.Say("checking " + tree.buildDir)
		}
		blocks, err := h.check(ctx, tree)
		if err != nil && (len(trees) == 1 || ctx.Err() != nil) {
			return err
		} else if err != nil {
			// An abandoned tree must not stand in the way of every commit.
			h.con.status.Say("not checked: " + err.Error())
			continue
		}
		checked, blocked = checked+1, blocked || blocks
	}
	switch {
	case blocked:
		h.con.status.Say("this blocks the commit; `linkgraph fix` looks for a patch")
		return errFindings
	case len(trees) > 0 && checked == 0:
		return errors.New("none of the build trees could be analysed")
	}
	return nil
}

// trees says why, if it returns none. Hooks are shared with people who have not configured one.
func (h hook) trees() ([]treeChoice, error) {
	named, err := h.source.named()
	if err != nil {
		return nil, err
	}
	if named.buildDir != "" {
		if _, err := os.Stat(filepath.Join(named.buildDir, disk.CacheFile)); errors.Is(err, fs.ErrNotExist) {
			h.con.status.Say(fmt.Sprintf("no CMake build tree at %s, so nothing was checked", named.buildDir))
			return nil, nil
		}
		return []treeChoice{named}, nil
	}
	var trees []treeChoice
	for _, dir := range cmakeparse.FindAll(workingDir()) {
		chosen, err := settings.LoadFor(workingDir(), dir)
		if err != nil {
			return nil, err
		}
		trees = append(trees, treeChoice{dir, chosen})
	}
	if len(trees) == 0 {
		h.con.status.Say("no CMake build tree found, so nothing was checked; `cmake -B build` makes one")
	}
	return trees, nil
}

func (h hook) check(ctx context.Context, choice treeChoice) (blocks bool, err error) {
	tree, err := h.source.loadChoice(ctx, choice, h.con.status)
	if err != nil {
		return false, err
	}
	checked, err := linkcheck.Check(ctx, tree, checkOptions(choice.settings, h.con.status))
	h.con.status.Clear()
	if err != nil {
		return false, err
	}
	result := newResult(tree, checked)
	if err := h.baseline.sift(h.con.status, choice.settings, result); err != nil {
		return false, err
	}
	blocks = slices.ContainsFunc(result.Findings, func(found finding.Finding) bool { return choice.settings.Blocks(&found) })
	return blocks, result.WriteText(h.con.out, report.Style{Colour: h.con.colour})
}
