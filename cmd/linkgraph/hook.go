package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

type hook struct {
	con       *console
	source    *treeFlags
	baseline  *baselineFlags
	compile   *linkcheck.CompileOptions
	platforms *[]string
}

func newHookCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "hook",
		Short: "Check the project's build trees before a commit",
		Long: `Check the project's build trees before a commit. It judges what is staged, or the
working tree if run by hand with nothing staged. Sources that changed since the last
build are compiled into linkgraph's own cache.
Exit with 1 on an error, or on a link failure that uncompiled sources predict; other
warnings are only printed. With no build tree, say so and exit with 0.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	h := hook{con, addTreeFlags(command), addBaselineFlag(command), addCompileFlags(command), addPlatformFlag(command)}
	command.RunE = func(command *cobra.Command, _ []string) error { return h.run(command.Context()) }
	return command
}

func (h hook) run(ctx context.Context) error {
	h.source.Notify = h.con.status.Say
	staged, err := h.source.Staged(ctx)
	if err != nil {
		return err
	}
	trees, err := staged.Trees()
	if errors.Is(err, cmakeparse.ErrNoTree) {
		// Hooks are shared with people who have not configured a tree.
		h.con.status.Say(err.Error() + ", so nothing was checked; `cmake -B build` makes one")
		return nil
	} else if err != nil {
		return err
	}
	checked, blocked := 0, false
	for _, tree := range trees {
		if len(trees) > 1 {
			h.con.status.Say("checking " + tree.BuildDir)
		}
		blocks, err := h.check(ctx, tree)
		if err != nil && (len(trees) == 1 || ctx.Err() != nil) {
			return err
		} else if err != nil {
			// An abandoned tree must not stand in the way of every commit.
			if err := h.passOver(tree.BuildDir, err); err != nil {
				return err
			}
			continue
		}
		checked, blocked = checked+1, blocked || blocks
	}
	switch {
	case blocked:
		h.con.status.Say("this blocks the commit; `linkgraph fix` looks for a patch")
		return errFindings
	case checked == 0:
		return errors.New("none of the build trees could be analysed")
	}
	return nil
}

func (h hook) check(ctx context.Context, project linkcheck.Project) (blocks bool, err error) {
	checker, err := h.con.open(ctx, project, linkcheck.Options{Compile: *h.compile, Platforms: *h.platforms})
	if err != nil {
		return false, err
	}
	defer checker.Close()
	checked, err := checker.Check(ctx)
	h.con.status.Clear()
	if err != nil {
		return false, err
	}
	h.baseline.known.Apply(checked)
	return checker.Blocks(checked), newResult(checker.Tree(), checked).WriteText(h.con.out, report.Style{Colour: h.con.colour})
}

// passOver names a tree that cannot be analysed, on stdout too, where the other trees' summaries are.
func (h hook) passOver(buildDir string, cause error) error {
	h.con.status.Say("not checked: " + cause.Error())
	reason, _, _ := strings.Cut(cause.Error(), "\n")
	omission := linkcheck.Omission{Kind: linkcheck.OmittedTree, Trees: []string{buildDir}, Reason: strings.TrimSuffix(reason, ":")}
	_, err := fmt.Fprintln(h.con.out, report.Printable(report.NotJudged(omission, 1)))
	return err
}
