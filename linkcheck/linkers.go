package linkcheck

import (
	"context"
	"fmt"

	"linkgraph/linkcheck/internal/linker"
)

// Linkers returns the names that Options.Linker takes.
func Linkers() []string {
	names := make([]string, len(linker.Kinds))
	for i, kind := range linker.Kinds {
		names[i] = string(kind)
	}
	return names
}

// LinkerVerdicts are the verdicts under one linker.
type LinkerVerdicts struct {
	Linker  string    `json:"linker"`
	Targets []Verdict `json:"targets"`
}

// CompareLinkers judges the targets by each linker's rules in turn.
func (c *Checker) CompareLinkers(ctx context.Context) ([]LinkerVerdicts, error) {
	var table []LinkerVerdicts
	for _, name := range Linkers() {
		options := c.options
		options.Linker, options.Tidy = name, false
		// What there was time to compile for the findings is in the cache.
		if c.result != nil {
			options.Compile.Mode = CompileNever
		}
		if c.options.Progress != nil {
			options.Progress = func(done, total int, target string) { c.options.Progress(done, total, target+" ("+name+")") }
		}
		other := newChecker(c.project, c.tree, options)
		if c.base != nil {
			other.base, other.compiler, other.externals = c.base, c.compiler, c.externals
		}
		report, err := other.Check(ctx)
		other.Close()
		if err != nil {
			return nil, fmt.Errorf("with --linker %s: %w", name, err)
		}
		table = append(table, LinkerVerdicts{Linker: name, Targets: report.Targets})
	}
	return table, nil
}
