package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newWhyCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "why TARGET NAME",
		Short: "Show why a library, flag or symbol is, or is not, in a target's link",
		Long: `Show why a library, flag or symbol is, or is not, in a target's link.
NAME is a target, a library (m, -lm, libm.so.6, a path), a link flag, or a symbol:
mangled, or demangled with or without its parameters.`,
		Example: `  linkgraph why llama-server CUDA::cuda_driver
  linkgraph why llama-server -lm --all
  linkgraph why llama-server -Wl,--as-needed
  linkgraph why llama-server 'llama_model::load'`,
	}
	source, flags, format, linker := addTreeFlags(command), command.Flags(), formatText, &linkerFlag{}
	addChoice(command, &format, "format", "the output format", formatText, formatJSON)
	addChoice(command, &linker.name, "linker", "go by this linker's rules (default: the target's own)", linkcheck.Linkers()...)
	compile, row := addCompileFlags(command), addRowFlags(command, source)
	all := flags.Bool("all", false, "list the other chains too")
	verbose := flags.BoolP("verbose", "v", false, "list every symbol")
	flags.SetInterspersed(false)

	var operands []string
	wantsHelp := func() bool { return flags.Changed("help") }
	command.Args = func(_ *cobra.Command, args []string) (err error) {
		if operands, err = parseLateFlags(command, args); err == nil && len(operands) != 2 && !wantsHelp() {
			err = fmt.Errorf("why takes a target and a name, and got %d arguments", len(operands))
		}
		return err
	}
	command.ValidArgsFunction = source.completeWhy
	command.RunE = func(command *cobra.Command, _ []string) error {
		if wantsHelp() {
			return command.Help()
		}
		ctx := command.Context()
		checker, closeAll, err := con.openRow(ctx, source.Project, linker.options(operands[:1], compile), row)
		if err != nil {
			return err
		}
		defer closeAll()
		tree := checker.Tree()
		answers, err := checker.Why(ctx, operands[0], operands[1])
		if err != nil {
			return err
		}
		con.status.Clear()
		why, locate := report.Why{Target: operands[0], Name: operands[1], Caveats: tree.Caveats}, locator(tree)
		for _, answer := range answers {
			why.Answers = append(why.Answers, report.NewWhyAnswer(tree.Graph, answer, *all, locate))
		}
		if format == formatJSON {
			return why.WriteJSON(con.out)
		}
		return why.WriteText(con.out, report.Style{Colour: con.colour, Verbose: *verbose})
	}
	return command
}

// parseLateFlags parses the command's own flags among the arguments, and returns the rest. Cobra
// would take a NAME such as -lm or -Bsymbolic for a flag.
func parseLateFlags(command *cobra.Command, args []string) (operands []string, err error) {
	var own []string
	flags := command.Flags()
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		name, _, joined := strings.Cut(args[0], "=")
		flag := flags.Lookup(strings.TrimPrefix(name, "--"))
		if len(name) == 2 && name[0] == '-' {
			flag = flags.ShorthandLookup(name[1:])
		}
		switch {
		case flag == nil || !strings.HasPrefix(name, "-"):
			operands = append(operands, args[0])
		case flag.NoOptDefVal == "" && !joined && len(args) > 1:
			own, args = append(own, args[:2]...), args[1:]
		default:
			own = append(own, args[0])
		}
	}
	return append(operands, args[min(1, len(args)):]...), flags.Parse(own)
}
