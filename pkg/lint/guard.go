package lint

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"
)

// The limits on each of the user's rules, on one cluster.
const (
	MaxPolicyTime   = 30 * time.Second
	MaxPolicyMemory = 256 << 20 // bytes held, beyond those held when it started
)

var errTooLarge = fmt.Errorf("it took more than %d MiB of memory", MaxPolicyMemory>>20)

// guard runs the user's Rego within a time and the limit on memory. It returns
// when either is passed, even if OPA is inside a builtin that cannot be interrupted.
func guard(ctx context.Context, name string, allowed time.Duration, evaluate func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(allowed, func() { stop(fmt.Errorf("it ran for more than %v", allowed)) }).Stop()
	limit := heapSize() + MaxPolicyMemory

	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("%s: %v", name, cause)
			}
		}()
		done <- evaluate(ctx)
	}()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if ctx.Err() == nil {
				return err
			}
		case <-ticker.C:
			if heapSize() > limit+MaxPolicyMemory/2 {
				// Most of it may be garbage, and the rule makes more while the collector sweeps.
				if runtime.GC(); metric("/gc/heap/live:bytes") > limit {
					stop(errTooLarge)
				}
			}
		case <-ctx.Done():
		}
		if cause := context.Cause(ctx); errors.Is(cause, context.Canceled) {
			return cause
		} else if cause != nil {
			return fmt.Errorf("stopped %s: %w; look for a huge range or nested loops", name, cause)
		}
	}
}

func heapSize() uint64 { return metric("/memory/classes/heap/objects:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
