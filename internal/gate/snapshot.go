package gate

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/follow"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A SnapshotPlan is what the repository says about a snapshot that is to be taken.
type SnapshotPlan struct {
	Root, File string
	InUse      []manifest.ID // the objects whose CRDs it must hold
}

// PlanSnapshot builds what is deployed on a cluster, and on any other that shares
// its snapshot. It judges nothing, and the snapshot need not exist yet.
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

	for _, c := range chosen.Clusters {
		if c.Snapshot.Path != plan.File {
			continue
		}
		opts.Cluster = c.Name
		objects, err := objectsOn(ctx, p, opts)
		if err != nil {
			return plan, err
		}
		for _, object := range objects {
			plan.InUse = append(plan.InUse, object.ID)
		}
	}
	return plan, nil
}

// objectsOn builds one cluster's overlays, and what Flux and Argo CD deploy there.
func objectsOn(ctx context.Context, p *project.Project, opts Options) ([]manifest.Object, error) {
	chosen, err := Choose(p, opts, selection.Request{})
	if err != nil {
		return nil, err
	}
	for i, c := range chosen.Clusters {
		if _, err := fs.Stat(p.Today.Files, c.Snapshot.Path); err != nil {
			chosen.Clusters[i].Snapshot = config.Pattern{} // it is yet to be taken
		}
	}
	p.StartBuilds(ctx, chosen.Named())
	clusters, err := follow.Clusters(ctx, p, baseline.Comparison{Selection: chosen}, nil)
	if err != nil {
		return nil, err
	}
	var contents []*project.Content
	for _, c := range clusters {
		for _, unit := range c.Units {
			contents = append(contents, unit.Content)
		}
	}
	return load.Objects(contents)
}
