package main

import (
	"context"
	"fmt"
	"strings"
)

// lacking is a project of programs, each of which calls functions of a library of its own and does not link it.
func lacking(programs, symbols int) project {
	return func(write func(name, text string)) string {
		listfile := "project(lacking C)\n"
		for i := range programs {
			var library, declarations, calls strings.Builder
			for n := range symbols {
				fmt.Fprintf(&library, "void f%d_%d(void) {}\n", i, n)
				fmt.Fprintf(&declarations, "void f%d_%d(void);\n", i, n)
				fmt.Fprintf(&calls, "f%d_%d();\n", i, n)
			}
			write(fmt.Sprintf("lib%d.c", i), library.String())
			write(fmt.Sprintf("app%d.c", i), declarations.String()+"int main(void) {\n"+calls.String()+"}\n")
			listfile += fmt.Sprintf("add_library(lib%d lib%[1]d.c)\nadd_executable(app%[1]d app%[1]d.c)\n", i)
		}
		return listfile
	}
}

// manyFindings holds ten times the missing symbols, and ten times the findings to fix, against a tenth.
func (b *bench) manyFindings(ctx context.Context) ([]row, error) {
	var jobs []job
	for _, size := range []struct {
		command           string
		programs, symbols int
	}{{"check", 1, 2000}, {"check", 1, 20000}, {"fix", 20, 1}, {"fix", 200, 1}} {
		c, err := b.compileProject(ctx, fmt.Sprintf("lacking-%dx%d", size.programs, size.symbols), lacking(size.programs, size.symbols))
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{args: []string{b.linkgraph, size.command, "-B", c.tree}, prepare: b.emptyCache, highestExit: 1})
	}
	costs, err := b.race(ctx, jobs...)
	if err != nil {
		return nil, err
	}
	return []row{
		slower("check, 20,000 missing symbols", costs[1], "2,000", costs[0], 12),
		slower("fix, 200 findings", costs[3], "20", costs[2], 12),
	}, nil
}
