package artifact

import (
	"errors"
	"fmt"
	"io"
)

type limits struct {
	entries, depth int
	// The ratio of unpacked to packed bytes applies only beyond grace.
	bytes, ratio, grace int64
}

// The package comment states these.
var statedLimits = limits{entries: 2_000_000, depth: 256, bytes: 256 << 30, ratio: 200, grace: 256 << 20}

const (
	maxIndexDepth   = 8
	maxDocumentSize = 16 << 20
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
	if u.entries%2000 == 0 {
		u.report(fmt.Sprintf("unpacking %s: %d entries", u.name, u.entries))
	}
	return u.ctx.Err()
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
