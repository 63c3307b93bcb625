package driver

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

var (
	// Any other complaint may be about the value, or about the inputs that the question lacks.
	unknownOption = regexp.MustCompile(`(?m): (unrecognized option '|unrecognized -a option|Error: unable to disambiguate:|` +
		`error: unknown argument|fatal: unknown command line option:|unknown (-z )?option$)`)
	// GCC's collect2 keeps these from the linker.
	forCollect2 = regexp.MustCompile(`^-(f|debug|dump|save-temps)`)
)

// Rejected returns those of the options that the linker says it does not have. An option is one word,
// or -z and its keyword. If the linker cannot be asked, none is rejected.
func (p *Prober) Rejected(ctx context.Context, expansion *Expansion, options []string) []string {
	q := expansion.toLinker
	q.Scratch = true // some options write a file even with --version
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		if q.Program == "" || expansion.viaCollect2 && forCollect2.MatchString(option) {
			return true
		}
		q.Args = slices.Concat(expansion.toLinker.Args, harmless(option), []string{"--version"})
		reply, err := p.ask(ctx, q)
		return err != nil || !reply.Failed || !unknownOption.MatchString(reply.Output)
	})
}

// harmless returns an option's words, with no path that leads out of the working directory.
func harmless(option string) []string {
	option = strings.ReplaceAll(option, "/", "_")
	if keyword, ok := strings.CutPrefix(option, "-z "); ok {
		return []string{"-z", keyword}
	}
	return []string{option}
}
