package artifact

import (
	"errors"
	"fmt"
	"io"
	"syscall"
)

type limits struct {
	entries, depth int
	// The ratio of unpacked to packed bytes applies only beyond grace.
	bytes, ratio, grace int64
	// names bounds the bytes of all names and link targets, which stay in memory.
	names int
}

// docs/limits.md states these.
var statedLimits = limits{entries: 2_000_000, depth: 256, bytes: 256 << 30, ratio: 200, grace: 256 << 20, names: 256 << 20}

const (
	maxIndexDepth   = 8
	maxImages       = 256
	maxDocumentSize = 16 << 20
	// One short, deep name makes hundreds of folders. Beyond these, each entry needs a byte of the archive.
	freeEntries = 10_000
)

var errLimit = errors.New("over the limit")

// afford refuses a size before the work of unpacking it is done.
func (u *unpacker) afford(size int64) error {
	switch {
	case size < 0 || size > u.limits.bytes-u.unpacked:
		return fmt.Errorf("its contents are %w of %d GiB", errLimit, u.limits.bytes>>30)
	case u.unpacked+size-u.limits.grace > u.packed*u.limits.ratio:
		return fmt.Errorf("its contents are %w of %d times its size", errLimit, u.limits.ratio)
	}
	return u.ctx.Err()
}

func (u *unpacker) spend(size int64) error {
	err := u.afford(size)
	u.unpacked += size
	return err
}

func (u *unpacker) countEntry() error {
	if u.entries++; u.entries > u.limits.entries {
		return fmt.Errorf("it is %w of %d entries", errLimit, u.limits.entries)
	}
	if int64(u.entries-freeEntries) > u.packed {
		return fmt.Errorf("it is %w of one entry for each byte of its size", errLimit)
	}
	if u.entries%2000 == 0 {
		u.report(fmt.Sprintf("unpacking %s: %d entries", u.name, u.entries))
	}
	return u.ctx.Err()
}

func (u *unpacker) countName(name string) error {
	if len(name) >= syscall.PathMax {
		return fmt.Errorf("the name %.40q... is %w of %d bytes", name, errLimit, syscall.PathMax-1)
	}
	if u.names += len(name); u.names > u.limits.names {
		return fmt.Errorf("its names are %w of %d MiB", errLimit, u.limits.names>>20)
	}
	return nil
}

// largestWindow is that of `zstd --long=31`, or half of what ulimit allows. The decoder reserves all of
// the window that a stream asks for, and Go cannot recover from a failed allocation.
func largestWindow() uint64 {
	window := uint64(1 << 31)
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			window = min(window, limit.Cur/2)
		}
	}
	return window
}

// meter charges for what is read, and stops on cancellation.
type meter struct {
	from  io.Reader
	u     *unpacker
	count int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.count += int64(n)
	if refused := m.u.spend(int64(n)); refused != nil {
		return 0, refused
	}
	return n, err
}
