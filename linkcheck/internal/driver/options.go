package driver

import (
	"context"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// Any other complaint may be about a value that the question lacks or has changed.
	unknownOption = memo.Regexp(`(?m): (unrecognized option '|unrecognized -a option|Error: unable to disambiguate:|` +
		`error: unknown argument|fatal: unknown command line option:|unknown (-z )?option$)`)
	// Any other complaint may be about the probe's own object.
	refusedValue = memo.Regexp(`(?i)\b(unrecogni[sz]ed|unknown|invalid|unsupported|not supported|only supported|does not support|` +
		`not built with|is not available|must take one of|doesn't allow an argument|z \S+ ignored)\b`)
	// GCC's collect2 keeps these from the linker.
	forCollect2 = memo.Regexp(`^-(f|debug|dump|save-temps)`)
)

// Rejected returns the spelling of each of a line's Doubtful options that the linker refuses. If the linker cannot
// be asked, there is none.
func (p *Prober) Rejected(ctx context.Context, expansion *Expansion, line *linker.Line) (rejected []string) {
	options := slices.DeleteFunc(slices.Clone(line.Doubtful), func(option linker.Option) bool {
		return expansion.probe.Program == "" || expansion.viaCollect2 && forCollect2().MatchString(option.Spelled)
	})
	complaint := func(options ...linker.Option) string {
		var words []string
		if line.FatalWarnings() {
			words = []string{"--fatal-warnings"}
		}
		for _, option := range options {
			for _, word := range option.Words {
				words = append(words, strings.ReplaceAll(word, "/", "_")) // so that no path leads out of the folder
			}
		}
		if reply, err := p.link(ctx, expansion.probe, words...); err == nil && reply.Failed {
			return reply.Output + "\n"
		}
		return ""
	}
	// One question settles the usual case. An option that is not known could hide the next.
	if len(options) > 1 && !slices.ContainsFunc(options, func(option linker.Option) bool { return !option.Known }) && complaint(options...) == "" {
		return nil
	}
	for _, option := range options {
		if said := complaint(option); unknownOption().MatchString(said) || option.Known && refusedValue().MatchString(said) && complaint() == "" {
			rejected = append(rejected, option.Spelled)
		}
	}
	return rejected
}
