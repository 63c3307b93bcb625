package driver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// linkerProbe puts questions to the linker that a command really runs: directly, or if a wrapper stands between,
// through the whole command.
type linkerProbe struct {
	question
	emulation string
	// object is a start file that defines and needs nothing, or "" if the toolchain has none.
	object string
}

const probeOutput = "linkgraph-probe.so"

// say gives the linker arguments.
func (p *Prober) say(ctx context.Context, probe linkerProbe, args ...string) (answer, error) {
	q := probe.question
	if q.Args = args; q.Driver {
		q.Scratch = true
		q.Args = []string{"-nostdlib", "-shared", "-o", probeOutput, cmp.Or(probe.object, os.DevNull)}
		for _, arg := range args {
			q.Args = append(q.Args, "-Xlinker", arg)
		}
		q.Options = slices.Clone(q.Options)
		for i, option := range q.Options {
			if m := pathOption().FindStringSubmatch(option); m != nil && m[1] != "" && !strings.Contains(option, "specs") {
				q.Options[i] = strings.TrimSuffix(option, m[1]) + q.abs(m[1])
			}
		}
	}
	return p.ask(ctx, q)
}

// link makes a library of the probe's object. Without one, the linker only reads its options.
func (p *Prober) link(ctx context.Context, probe linkerProbe, options ...string) (answer, error) {
	probe.Scratch = true // some options write a file even with --version
	if probe.emulation != "" {
		options = append([]string{"-m", probe.emulation}, options...)
	}
	if probe.object == "" {
		return p.say(ctx, probe, append(options, "--version")...)
	}
	// An option that is not known may take the next word.
	return p.say(ctx, probe, slices.Concat(options, []string{"-shared", "-shared", probe.object, "-o", probeOutput})...)
}

// probeObject takes the linker's command.
func (p *Prober) probeObject(ctx context.Context, q question, command []string) string {
	const name = "crtn.o"
	if at := slices.IndexFunc(command, func(arg string) bool { return filepath.Base(arg) == name && arg != name }); at >= 0 {
		return q.abs(command[at])
	}
	q.Args = []string{"-print-file-name=" + name}
	if reply, err := p.ask(ctx, q); err == nil && !reply.Failed && strings.HasSuffix(lastLine(reply.Output), "/"+name) {
		return q.abs(lastLine(reply.Output))
	}
	return ""
}
