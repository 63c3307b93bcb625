package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

func newAuditCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Check that files, a folder, an archive, a package or an image will load",
		Long: `Check that files, a folder, an archive, a package or an image will load.
Every missing library, symbol and version is listed at once. Nothing is run.`,
		Example: `  linkgraph audit --tree install/bin/server
  linkgraph audit dist --self-contained --library-path dist/lib --search /opt/rocm
  linkgraph audit pkg-1.0-cp312-cp312-linux_x86_64.whl --meson-build build
  linkgraph audit dist --target manylinux_2_28
  linkgraph audit plugins --host /usr/bin/gimp
  linkgraph audit image.tar`,
	}
	var options linkcheck.AuditOptions
	command.Args = func(command *cobra.Command, paths []string) error {
		if options.Root != "" {
			return nil
		}
		return cobra.MinimumNArgs(1)(command, paths)
	}
	flags := command.Flags()
	flags.StringVar(&options.Root, "root", "", "take `DIR` for the root of the file system")
	addTargetFlag(command, &options.Target)
	flags.StringVar(&options.Host, "host", "", "judge plugins in the program `FILE`")
	addSearchFlags(command, &options.LibraryPath, &options.Search)
	flags.BoolVar(&options.SelfContained, "self-contained", false, "take the artifact to be moved to a machine with only the core runtime, drivers and desktop libraries")
	flags.StringVar(&options.MesonBuild, "meson-build", "", "hold files against the install_rpath of the Meson build in `DIR`")
	flags.BoolVar(&options.Closures, "tree", false, "draw what each program loads, and why")
	source, output := addTreeFlags(command), addResultFlags(command, formatHTML)
	flags.Lookup("build-dir").Usage = "trace files back to their targets in the CMake build tree in `DIR`"
	output.baseline.addWriteFlag(command)
	for _, name := range []string{"root", "meson-build"} {
		completeFlag(command, name, completeDirs)
	}
	command.RunE = func(command *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			paths = []string{options.Root}
		}
		result := &report.Result{}
		// Only -B asks for the tree: what is audited need not come from the project that the settings describe.
		if source.BuildDir != "" {
			checker, err := con.open(command.Context(), source.Project, linkcheck.Options{})
			if err != nil {
				return err
			}
			defer checker.Close()
			options.Tree, result.SourceDir = checker.Tree(), checker.Tree().SourceDir
		}
		options.Progress, options.Closures = con.status.Show, options.Closures || output.format == formatHTML
		audited, shown, err := source.Audit(command.Context(), paths, options)
		if err != nil {
			return err
		}
		if audited.Files == 0 && !slices.ContainsFunc(audited.Findings, func(f finding.Finding) bool { return f.Rule != "not-audited" }) {
			return nothingAudited(paths, audited.Findings)
		}
		result.Report, result.Audit = *shown, &report.Audit{Files: audited.Files, Closures: audited.Closures, Baselines: audited.Baselines, Trusted: audited.Trusted}
		output.grid = func(shown *report.Result) page.Grid {
			return page.OfAudit(strings.Join(paths, ", "), options.Tree, audited.Closures, shown.Findings)
		}
		return output.print(con, result)
	}
	return command
}

func nothingAudited(paths []string, skipped []finding.Finding) error {
	message := "nothing was judged: no program or shared library could be read in " + strings.Join(paths, ", ")
	for _, found := range skipped {
		message += "; " + found.Message
	}
	return errors.New(message)
}

func addTargetFlag(command *cobra.Command, target *string) {
	command.Flags().StringVar(target, "target", "", "the `MACHINE` to run on: manylinux_2_28, musllinux_1_2, glibc-2.31, win_amd64, macosx_11_0_arm64, or a root or image")
	completeFlag(command, "target", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return linkcheck.TargetNames(), cobra.ShellCompDirectiveDefault
	})
}
