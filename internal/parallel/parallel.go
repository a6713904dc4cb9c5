// Package parallel runs numbered jobs a few at a time.
package parallel

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1 in order, a few at once, and starts no more after a
// failure. It returns the error of the lowest index, so timing never chooses it.
func Each(n, atOnce int, do func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(n, atOnce) {
		running.Go(func() {
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				if errs[i] = do(i); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}
