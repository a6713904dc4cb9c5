package inventory

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Snapshot is what a live cluster held when it was saved. The cluster may
// have gained anything since, so what a snapshot lacks proves nothing.
type Snapshot struct {
	Taken bool // false if the cluster has no snapshot

	// APIs holds each group/version and group/version/Kind that was served, such as
	// "v1" and "apps/v1/Deployment". A version with no kind did not answer.
	APIs []string

	// Listed holds each group/Kind of which Objects or Names has every object.
	// CRDs are never among them, since only those in use are saved.
	Listed []string

	// Names holds the keys of the Secrets, ConfigMaps and ServiceAccounts. They
	// are not in Objects, where a rule would take them to be empty.
	Names []string

	Objects []manifest.Object // [New] adds them to the context
}

// join adds a snapshot's objects to the context, unless that defines them, and
// returns the rest of the snapshot. What this change removes is left out of both.
func (s Snapshot) join(all *Inventory, scopes scopes) (context []*Entry, rest Snapshot) {
	if !s.Taken {
		return all.Context, Snapshot{}
	}
	removed, declared := keySet(all.Previous), keySet(all.Context)
	for _, entry := range all.Objects {
		delete(removed, entry.Key)
	}
	saved := slices.DeleteFunc(place([]Unit{{Objects: s.Objects}}, FromContext, scopes), func(entry *Entry) bool {
		return removed[entry.Key] || declared[entry.Key]
	})
	context = slices.Concat(all.Context, saved)
	slices.SortStableFunc(context, func(a, b *Entry) int { return a.Compare(b.ID) })

	s.Names = slices.DeleteFunc(slices.Clone(s.Names), func(key string) bool { return removed[key] })
	s.Objects = nil
	return context, s
}

func keySet(entries []*Entry) map[string]bool {
	keys := make(map[string]bool, len(entries))
	for _, entry := range entries {
		keys[entry.Key] = true
	}
	return keys
}
