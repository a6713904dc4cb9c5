package gate

import (
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// compare lists what differs from the baseline in the units that the run is about.
func compare(judged judgement) (changes []report.Change, notes []string, err error) {
	followed := followedBefore(judged.clusters)
	for _, c := range judged.clusters {
		input, err := c.Input()
		if err != nil {
			return nil, nil, err
		}
		encrypted := map[string]bool{}
		for _, unit := range c.Previous {
			if slices.ContainsFunc(unit.Content.FilesRead(), judged.private.Filtered) {
				encrypted[unit.Name] = true
				notes = append(notes, unit.Name+": its baseline is built from a file that Git encrypts, so only what it adds is shown")
			}
		}
		all, current, previous := inventory.New(input), load.ByName(c.Units), load.ByName(c.Previous)
		for _, change := range slices.Concat(all.Changes, all.Added()) {
			unit := cmp.Or(change.After, change.Before).Unit
			if answersFor(judged.plan.Selection, current, previous, unit) && (change.Before == nil || !encrypted[unit]) {
				unseen := change.After == nil && inventory.IsDeployer(change.Before.ID) && !followed[ownerIn{c.Chosen.Name, unit, change.Before.ID}]
				changes = append(changes, describe(change, report.Change{Cluster: c.Chosen.Name, Overlay: unit, Unseen: unseen}))
			}
		}
	}
	slices.SortFunc(changes, func(a, b report.Change) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Overlay, b.Overlay),
			cmp.Or(a.After.ID, a.Before.ID).Compare(cmp.Or(b.After.ID, b.Before.ID)))
	})
	return changes, notes, nil
}

// An ownerIn is an owner, and where it is.
type ownerIn struct {
	cluster, unit string
	id            manifest.ID
}

// followedBefore returns the owners whose objects are in the baseline.
func followedBefore(clusters []load.Cluster) map[ownerIn]bool {
	followed := map[ownerIn]bool{}
	for _, c := range clusters {
		for _, unit := range c.Previous {
			for _, owner := range unit.Owners {
				followed[ownerIn{owner.Cluster, owner.Unit, owner.Object.ID}] = true
			}
		}
	}
	return followed
}

func describe(change inventory.Change, into report.Change) report.Change {
	switch {
	case change.Before == nil:
		into.Action, into.After = report.Added, *change.After.Object
	case change.After == nil:
		into.Action, into.Before = report.Removed, *change.Before.Object
	default:
		into.Action, into.Before, into.After = report.Changed, *change.Before.Object, *change.After.Object
	}
	return into
}

// everyContent lists all that the clusters hold, today and in the baseline.
func everyContent(clusters []load.Cluster) (contents []*project.Content) {
	for _, c := range clusters {
		contents = append(contents, c.Contents()...)
		for _, unit := range c.Previous {
			contents = append(contents, unit.Content)
		}
	}
	return contents
}
