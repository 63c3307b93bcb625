package linkcheck

import (
	"context"
	"slices"
)

// OutOfBudget reports whether the answers so far left sources uncompiled for lack of time.
func (c *Checker) OutOfBudget() bool {
	_ = c.externalsLock.acquire(context.Background())
	defer c.externalsLock.release()
	_ = c.lock.acquire(context.Background())
	defer c.lock.release()
	return c.result != nil && c.result.Objects.CutShort() != "" ||
		slices.ContainsFunc(c.externals, func(e *external) bool { return e.checker != nil && e.checker.OutOfBudget() })
}
