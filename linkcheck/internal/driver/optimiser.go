package driver

import (
	"context"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// GCC passes these to the programs that it starts.
	collectVariable = memo.Regexp(`(?m)^COLLECT_GCC(_OPTIONS)?=.*`)
	levelOption     = memo.Regexp(`^-plugin-opt=(O\d)$`)
)

// optimiser takes the linker's command, and all that the driver said along with it.
func (p *Prober) optimiser(ctx context.Context, q question, llvm bool, template []string, said string) lto.Tool {
	tool := lto.Tool{Env: slices.Concat(q.Env, collectVariable().FindAllString(said, -1))}
	for _, arg := range template {
		if path, ok := strings.CutPrefix(arg, "-plugin-opt="); ok && !llvm && strings.HasSuffix(path, "/lto-wrapper") {
			tool.Program = path
		} else if level := levelOption().FindStringSubmatch(arg); level != nil && llvm {
			tool.Args = []string{"-" + level[1]}
		}
	}
	if llvm {
		q.Args = []string{"-print-prog-name=llvm-lto2"}
		if reply, err := p.ask(ctx, q); err == nil && !reply.Failed {
			tool.Program, _ = p.newTracker(q).findProgram(lastLine(reply.Output), nil)
		}
	}
	return tool
}
