package main

import (
	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newAuditCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Check an ELF file, folder, wheel, tarball or image against the loader's rules",
		Long: `Check an ELF file, folder, wheel, tarball or image against the loader's rules.
Every missing library, symbol and version is listed at once. Nothing is run.`,
		Example: `  linkgraph audit --tree install/bin/server
  linkgraph audit dist --self-contained --library-path dist/lib --search /opt/rocm
  linkgraph audit pkg-1.0-cp312-cp312-linux_x86_64.whl --meson-build build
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
	addSearchFlags(command, &options.LibraryPath, &options.Search)
	flags.BoolVar(&options.SelfContained, "self-contained", false, "count what is outside the artifact as missing, except the core runtime and drivers")
	flags.StringVar(&options.MesonBuild, "meson-build", "", "hold files against the install_rpath of the Meson build in `DIR`")
	flags.BoolVar(&options.Closures, "tree", false, "draw what each program loads, and why")
	source, output := addTreeFlags(command), addResultFlags(command)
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
		options.Progress = con.status.Show
		audited, shown, err := source.Audit(command.Context(), paths, options)
		if err != nil {
			return err
		}
		result.Report, result.Audit = *shown, &report.Audit{Files: audited.Files, Closures: audited.Closures}
		return output.print(con, result)
	}
	return command
}
