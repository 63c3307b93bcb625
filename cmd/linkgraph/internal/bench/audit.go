package main

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const programDir = "/usr/bin"

func (b *bench) auditPrograms(ctx context.Context) ([]row, error) {
	programs, err := elfFiles(programDir)
	if err != nil {
		return nil, err
	}
	// xargs exits with 123 if ldd refuses any file, as it does a static program. libtree has a code for each fault.
	const someFailed, anyCode = 123, 255
	costs, err := b.race(ctx,
		job{args: append([]string{b.linkgraph, "audit"}, programs...), prepare: b.emptyCache, highestExit: 1},
		job{
			args:  []string{"xargs", "-0", "-n", "16", "-P", strconv.Itoa(runtime.NumCPU()), "ldd", "-r"},
			stdin: strings.Join(programs, "\x00"), highestExit: someFailed,
		},
		job{args: append([]string{"libtree"}, programs...), highestExit: anyCode},
	)
	if err != nil {
		return nil, err
	}
	return []row{
		faster(fmt.Sprintf("audit, %d programs in %s", len(programs), programDir), costs[0], "ldd -r", costs[1], 20),
		slower("  beside a tool that reads no symbols", costs[0], "libtree", costs[2], 2),
	}, nil
}

// elfFiles leaves out symbolic links, so that no peer reads a program twice.
func elfFiles(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if file, err := elf.Open(path); err == nil {
			if _ = file.Close(); entry.Type().IsRegular() {
				paths = append(paths, path)
			}
		}
	}
	return paths, err
}
