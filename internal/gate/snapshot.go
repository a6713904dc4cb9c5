package gate

import (
	"context"
	"fmt"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A SnapshotPlan is what the repository says about a snapshot that is to be taken.
type SnapshotPlan struct {
	Root, File string
	InUse      []manifest.ID // the objects whose CRDs it must hold
}

// PlanSnapshot builds the overlays of a cluster, and of any other that shares its
// snapshot. It judges nothing and does not read the snapshot, which may not exist yet.
func PlanSnapshot(ctx context.Context, opts Options) (SnapshotPlan, error) {
	p, err := opts.Open(ctx, project.Options{ReadOnly: true})
	if err != nil {
		return SnapshotPlan{}, err
	}
	defer p.Close()
	chosen, err := Choose(p, opts, selection.Request{})
	if err != nil {
		return SnapshotPlan{}, err
	}
	cluster, _ := p.Today.Config.Cluster(opts.Cluster) // Choose has refused an unknown one
	plan := SnapshotPlan{Root: p.Root.Dir, File: cluster.Snapshot.Path}
	if plan.File == "" {
		return plan, fmt.Errorf("%s: cluster %s does not say where its snapshot goes; add a key such as `snapshot: clusters/%[2]s/snapshot.yaml`",
			config.File, cluster.Name)
	}

	var overlays []selection.Overlay
	for _, c := range chosen.Clusters {
		if c.Snapshot.Path == plan.File {
			overlays = append(overlays, c.Current...)
		}
	}
	p.StartBuilds(ctx, overlays)
	for _, overlay := range overlays {
		build, err := p.Today.BuildRecipe(ctx, overlay.Recipe())
		if err != nil {
			return plan, err
		}
		objects, err := build.Content.Objects()
		if err != nil {
			return plan, err
		}
		for _, object := range objects {
			plan.InUse = append(plan.InUse, object.ID)
		}
	}
	return plan, nil
}
