package validate

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// A Pass stands for one object that was valid, with all that this depended on.
type Pass [sha256.Size]byte

// A Memory spares the objects that an earlier run of this program found valid. It
// covers only built-in kinds, whose validity depends on no other object.
type Memory struct {
	before map[Pass]bool

	mu  sync.Mutex
	now map[Pass]bool
}

// Remember returns the memory of an earlier run's passes.
func Remember(passes []Pass) *Memory {
	m := &Memory{before: make(map[Pass]bool, len(passes)), now: map[Pass]bool{}}
	for _, pass := range passes {
		m.before[pass] = true
	}
	return m
}

// Passes lists this run's passes, for the next.
func (m *Memory) Passes() []Pass {
	return slices.Collect(maps.Keys(m.now))
}

// checkValid is the function of that name, unless the memory knows its answer.
func (m *Memory) checkValid(kinds *catalog, s subject) (result check.Result, err error) {
	if m == nil || server.BuiltIn(gvkOf(s.Object)) == nil {
		return checkValid(kinds, s)
	}
	// The deployed version is not in the key: it can only make a warning of an error.
	pass := Pass(sha256.Sum256(fmt.Appendf(nil, "%d %v %s", kinds.minor, s.how, s.JSON)))
	if !m.before[pass] {
		if result, err = checkValid(kinds, s); err != nil || len(result.Findings)+len(result.Undecided) > 0 {
			return result, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now[pass] = true
	return result, nil
}
