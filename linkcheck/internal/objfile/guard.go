package objfile

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ErrChanged says that a mapped file shrank while it was in use.
var ErrChanged = errors.New("a file was rewritten while it was being read, probably by a running build; try again")

// Guard runs work on this goroutine, and turns the fault from a file that shrank into ErrChanged.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
				panic(cause)
			}
			err = ErrChanged
		}
	}()
	return work()
}

// InParallel calls work under Guard with each number below count, until a call fails or ctx ends.
func InParallel(ctx context.Context, count int, work func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	// A few long-lived goroutines keep the stacks that they have grown.
	var taken atomic.Int64
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			return Guard(func() (err error) {
				for i := int(taken.Add(1)); i <= count && err == nil && running.Err() == nil; i = int(taken.Add(1)) {
					err = work(i - 1)
				}
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
