// Package memory tunes the garbage collector for a short run.
package memory

import "runtime/debug"

// Memory is traded for time. This package imports so little that it is set up
// before Kubernetes' and Helm's, which would otherwise be collected four times.
func init() {
	debug.SetGCPercent(800)
}

// Tune makes the collector work hard near a ceiling in bytes. A lower
// GOMEMLIMIT, or a cap on the process's address space, lowers the ceiling.
func Tune(ceiling int64) {
	// The runtime reserves most of a tight address space before any heap is used.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), ceiling, addressSpace()/10))
}
