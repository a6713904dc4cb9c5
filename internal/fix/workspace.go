package fix

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A workspace is the user's files, and the means to build and lint them with
// edits that are not yet written.
type workspace struct {
	opts   gate.Options
	root   project.Root
	config *config.Config

	overlays map[string]*overlay // those that may be patched
	refused  map[string]string   // why each of the others may not
}

// An overlay is one that has repairs to try.
type overlay struct {
	file     string // its kustomization
	saved    []byte
	clusters []string
	objects  map[manifest.ID][]byte      // as built without repairs
	names    map[manifest.ID]manifest.ID // each as the overlay's patches know it
}

func openWorkspace(ctx context.Context, opts gate.Options, first *report.Report, offered []report.Finding) (*workspace, error) {
	opened, err := opts.Open(ctx, project.Options{})
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	files, err := opened.AsSaved(ctx)
	if err != nil {
		return nil, err
	}
	p := &workspace{opts: opts, root: opened.Root, config: opened.Today.Config, overlays: map[string]*overlay{}, refused: map[string]string{}}
	deployed := slices.Clone(first.Checked.Overlays)
	for _, cluster := range selection.DeclaredClusters(opened.Sources()) {
		for _, declared := range cluster.Current {
			deployed = append(deployed, declared.Path)
		}
	}
	users := findUsers(files, deployed)
	for _, f := range offered {
		if p.overlays[f.Overlay] == nil && p.refused[f.Overlay] == "" {
			if err := p.admit(files, f.Overlay, users); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// admit decides whether an overlay may be patched.
func (p *workspace) admit(files source.FS, dir string, users map[string][]string) (err error) {
	o := &overlay{file: kustomizationOf(files, dir)}
	if o.file == "" {
		p.refused[dir] = "it is in no overlay, so there is nothing to patch; edit the file"
		return nil
	}
	if i := slices.IndexFunc(users[o.file], func(user string) bool { return user != dir }); i >= 0 {
		p.refused[dir] = fmt.Sprintf("%s builds on %s, and would change too; patch it yourself if that is wanted", users[o.file][i], dir)
		return nil
	}
	for _, cluster := range p.config.Clusters {
		if deploys(cluster, dir) || slices.ContainsFunc(cluster.Context, func(c config.Pattern) bool { return config.Matches(c.Path, dir) }) {
			o.clusters = append(o.clusters, cluster.Name)
		}
	}
	p.overlays[dir] = o
	o.saved, err = files.ReadFile(o.file)
	return err
}

func deploys(cluster config.Cluster, dir string) bool {
	return slices.ContainsFunc(cluster.Overlays, func(entry config.Overlay) bool { return config.Matches(entry.Path, dir) })
}

// lint checks the overlays that may be patched on each of their clusters,
// whichever cluster was asked for.
func (p *workspace) lint(ctx context.Context, edits map[string][]byte) (*report.Report, error) {
	opts := gate.Options{Dir: p.root.Dir, FallbackRoot: p.root.Dir, Base: p.opts.Base, NoCache: p.opts.NoCache, Edits: edits}
	for _, dir := range slices.Sorted(maps.Keys(p.overlays)) {
		opts.Paths = append(opts.Paths, filepath.Join(p.root.Dir, dir))
		if !slices.ContainsFunc(p.config.Clusters, func(c config.Cluster) bool { return deploys(c, dir) }) {
			opts.Distro = p.opts.Distro
		}
	}
	// Switching a rule off silences it. It does not let fix make the change that the rule is about.
	opts.KeepChangeRules = true
	return gate.Lint(ctx, opts)
}

// A build is an overlay's objects, or why there are none.
type build struct {
	objects map[manifest.ID][]byte
	err     error
}

// build builds overlays. Its own error is only that the run was cancelled.
func (p *workspace) build(ctx context.Context, dirs []string, edits map[string][]byte) (map[string]build, error) {
	opened, err := project.Open(ctx, p.root, project.Options{Edits: edits, NoCache: p.opts.NoCache})
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	builds := make([]build, len(dirs))
	_ = parallel.Each(len(dirs), opened.Workers.Size(), func(i int) error {
		builds[i] = buildOne(ctx, opened.Today, dirs[i])
		return nil
	})
	byDir := make(map[string]build, len(dirs))
	for i, dir := range dirs {
		byDir[dir] = builds[i]
	}
	return byDir, context.Cause(ctx)
}

func buildOne(ctx context.Context, at *project.Revision, dir string) build {
	built, err := at.Build(ctx, dir)
	if err != nil {
		return build{err: err}
	}
	objects, err := built.Content.Objects()
	byID := make(map[manifest.ID][]byte, len(objects))
	for _, object := range objects {
		byID[object.ID] = withoutHistory(object.JSON)
	}
	return build{byID, err}
}

// historyKey is where buildMetadata's transformerAnnotations lists the patches
// that ran. Any new patch changes it, on every object.
const historyKey = "alpha.config.kubernetes.io/transformations"

func withoutHistory(object []byte) []byte {
	if !bytes.Contains(object, []byte(historyKey)) {
		return object
	}
	annotations := manifest.Path{manifest.Key("metadata"), manifest.Key("annotations")}
	rest, err := apply(object, check.Operation{Op: "remove", Path: append(annotations, manifest.Key(historyKey))})
	if err == nil && string(valueAt(rest, annotations...)) == "{}" {
		rest, err = apply(rest, check.Operation{Op: "remove", Path: annotations})
	}
	if err != nil {
		return object
	}
	return rest
}
