package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// packWheel makes a wheel of 24 C++ extensions, each of which exports a few thousand symbols.
const packWheel = `mkdir -p pkg pkg-1.dist-info
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-%s\n' "$2" > pkg-1.dist-info/WHEEL
printf 'Metadata-Version: 2.1\nName: pkg\nVersion: 1\n' > pkg-1.dist-info/METADATA
printf '#include <regex>\nbool matches(const char *s) { return std::regex_match(s, std::regex(s)); }\n' | c++ -fPIC -c -o shared.o -x c++ -
for i in $(seq 24); do echo "void *PyInit_m$i(void) { return 0; }" | c++ -fPIC -shared -o pkg/m$i.abi3.so shared.o -x c -; done
find pkg pkg-1.dist-info -type f | sed 's/$/,,/' > record && mv record pkg-1.dist-info/RECORD
python3 -m zipfile -c "$1" pkg pkg-1.dist-info`

// auditWheel takes the wheel that the caller names, or makes one. Debian has no auditwheel, so without it there is no row.
func (b *bench) auditWheel(ctx context.Context) ([]row, error) {
	if _, absent := exec.LookPath("auditwheel"); absent != nil {
		fmt.Fprintln(os.Stderr, "  left out: auditwheel is not on PATH")
		return nil, nil
	}
	wheel := b.wheel
	if wheel == "" {
		const platform = "linux_x86_64"
		dir := filepath.Join(b.dir, "wheel")
		wheel = filepath.Join(dir, "pkg-1-py3-none-"+platform+".whl")
		if _, absent := os.Stat(wheel); absent != nil {
			if _, err := output(ctx, "sh", "-ec", `mkdir -p "$3"; cd "$3"; `+packWheel, "sh", wheel, platform, dir); err != nil {
				return nil, err
			}
		}
	}
	costs, err := b.race(ctx, job{args: []string{b.linkgraph, "audit", wheel}, highestExit: 1}, job{args: []string{"auditwheel", "show", wheel}})
	if err != nil {
		return nil, err
	}
	return []row{faster("audit, "+filepath.Base(wheel), costs[0], "auditwheel show", costs[1], 10)}, nil
}
