// Package manual renders the help of a command and its subcommands as man pages.
package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Pages returns the roff text of each visible command, by file name.
func Pages(root *cobra.Command, date time.Time) map[string]string {
	pages := map[string]string{name(root) + ".1": page(root, date)}
	for _, command := range visible(root) {
		pages[name(command)+".1"] = page(command, date)
	}
	return pages
}

func visible(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })
}

func name(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func page(command *cobra.Command, date time.Time) string {
	command.InitDefaultHelpFlag()
	synopsis := command.UseLine()
	if command.HasAvailableSubCommands() {
		synopsis = command.CommandPath() + " COMMAND [flags]"
	}
	lines := []string{
		fmt.Sprintf(".TH %s 1 %s %s", escape(strings.ToUpper(name(command))), date.UTC().Format(time.DateOnly), command.Root().Name()),
		// A hyphenated flag or path would be misread.
		".nh", ".ad l",
		".SH NAME", escape(name(command) + " - " + command.Short),
		".SH SYNOPSIS", escape(synopsis),
		".SH DESCRIPTION", strings.ReplaceAll(escape(cmp.Or(command.Long, command.Short+".")), "\n\n", "\n.PP\n"),
	}
	if command.HasAvailableSubCommands() {
		lines = append(lines, ".SH COMMANDS")
		for _, sub := range visible(command) {
			lines = append(lines, ".TP", reference(sub), escape(sub.Short))
		}
	}
	lines = append(lines, ".SH OPTIONS")
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			lines = append(lines, option(flag)...)
		}
	})
	if command.HasExample() {
		examples := strings.ReplaceAll(strings.TrimSpace(command.Example), "\n  ", "\n")
		lines = append(lines, ".SH EXAMPLES", ".nf", escape(examples), ".fi")
	}
	if command.HasParent() {
		lines = append(lines, ".SH SEE ALSO", reference(command.Parent()))
	}
	return strings.Join(lines, "\n") + "\n"
}

func reference(command *cobra.Command) string { return ".BR " + escape(name(command)) + " (1)" }

func option(flag *pflag.Flag) []string {
	head := `\fB` + escape("--"+flag.Name) + `\fR`
	if flag.Shorthand != "" {
		head = `\fB` + escape("-"+flag.Shorthand) + `\fR, ` + head
	}
	value, usage := pflag.UnquoteUsage(flag)
	if value != "" {
		head += ` \fI` + escape(value) + `\fR`
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
		usage += " (default: " + flag.DefValue + ")"
	}
	return []string{".TP", head, escape(usage)}
}

// Roff would typeset these characters, and an example could then not be pasted into a shell.
var literal = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.")

// escape also guards a dot at the start of a line, which would begin a request.
func escape(text string) string { return literal.Replace("\n" + text)[1:] }
