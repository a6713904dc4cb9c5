package fix

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A workspace is the user's files, and the means to build and lint them with
// edits that are not yet written.
type workspace struct {
	opts   gate.Options
	root   project.Root
	config *config.Config

	overlays map[string]*overlay // those that may be patched
	refused  map[string]string   // why each of the others may not
	saved    map[string][]byte   // the kustomizations that may be edited

	linted []string // the overlays that a lint must name
	// whole is set if a lint must take in every cluster, since any may deploy what is edited.
	whole bool

	hiddenFiles  map[string]bool // Git encrypts or ignores them
	hiddenValues secret.Values
}

// An overlay is a directory that has repairs to try.
type overlay struct {
	file     string // its kustomization
	saved    []byte
	recipe   recipe.Recipe
	clusters []string
	objects  map[manifest.ID][]byte      // as built without repairs
	names    map[manifest.ID]manifest.ID // each as the overlay's patches know it
}

func openWorkspace(ctx context.Context, opts gate.Options, first inspection, offered, unlisted []offer) (_ *workspace, err error) {
	p := &workspace{opts: opts, overlays: map[string]*overlay{}, refused: map[string]string{}, saved: map[string][]byte{}}
	clusters := first.clusters
	if slices.ContainsFunc(offered, func(f offer) bool { return isFollowed(f.unit) }) && (len(opts.Paths) > 0 || opts.Cluster != "") {
		if p.root, err = opts.Root(); err == nil {
			_, clusters, err = gate.Inspect(ctx, gate.Options{Dir: p.root.Dir, Base: opts.Base, NoCache: opts.NoCache})
		}
		if err != nil {
			return nil, err
		}
	}
	opened, err := opts.Open(ctx, project.Options{})
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	files, err := opened.AsSaved(ctx)
	if err != nil {
		return nil, err
	}
	p.root, p.config, p.whole = opened.Root, opened.Today.Config, len(unlisted) > 0
	deployed := slices.Clone(first.shown.Checked.Overlays)
	for _, cluster := range selection.DeclaredClusters(opened.Sources()) {
		for _, declared := range cluster.Current {
			deployed = append(deployed, declared.Path)
		}
	}
	users, readers := findUsers(files, p.config.Output, deployed), findReaders(clusters)
	for _, f := range offered {
		if p.overlays[f.Overlay] == nil && p.refused[f.Overlay] == "" {
			if p.refused[f.Overlay], err = p.admit(files, f, users, readers); err != nil {
				return nil, err
			}
		}
	}
	for _, f := range unlisted {
		if f.ListIn != "" {
			if p.saved[f.ListIn], err = files.ReadFile(f.ListIn); err != nil {
				return nil, err
			}
		}
		if !isFollowed(f.unit) {
			p.linted = append(p.linted, f.Overlay)
		}
	}

	read := slices.Concat(slices.Collect(maps.Keys(readers)), slices.Collect(maps.Keys(p.saved)))
	for _, c := range clusters {
		read = append(read, c.ContextFiles()...)
	}
	hidden, err := opened.Hidden(ctx, nil, read)
	p.hiddenFiles, p.hiddenValues = hidden.Files, secret.NewValues(nil, hidden.Values)
	return p, err
}

// admit takes in a finding's directory, or says why it may not be patched.
func (p *workspace) admit(files source.FS, f offer, users map[string][]string, readers map[string][]reader) (refusal string, err error) {
	dir, how := f.Overlay, recipe.Overlay(f.Overlay)
	if isFollowed(f.unit) {
		if reason := whyElsewhere(f.unit); reason != "" {
			return reason, nil
		}
		how = f.unit.Content.Builds[0].Recipe
	}
	o := &overlay{file: filecheck.KustomizationOf(files, dir), recipe: how}
	if o.file == "" {
		return "it is in no overlay, so there is nothing to patch; edit the file", nil
	}
	const shared = "%s builds on %s, and would change too; patch it yourself if that is wanted"
	if i := slices.IndexFunc(users[o.file], func(user string) bool { return user != dir }); i >= 0 {
		return fmt.Sprintf(shared, users[o.file][i], dir), nil
	}
	for _, r := range readers[o.file] {
		if directoryOf(r.unit) != dir || slices.Contains(o.clusters, r.cluster) {
			return fmt.Sprintf(shared, r.unit.Name, dir), nil
		}
		o.clusters, p.whole = append(o.clusters, r.cluster), p.whole || isFollowed(r.unit)
	}
	for _, cluster := range p.config.Clusters {
		if deploys(cluster, dir) || slices.ContainsFunc(cluster.Context, func(c config.Pattern) bool { return config.Matches(c.Path, dir) }) {
			o.clusters = append(o.clusters, cluster.Name)
		}
	}
	if !isFollowed(f.unit) {
		p.linted = append(p.linted, dir)
	}
	o.saved, err = files.ReadFile(o.file)
	p.overlays[dir], p.saved[o.file] = o, o.saved
	return "", err
}

func deploys(cluster config.Cluster, dir string) bool {
	return slices.ContainsFunc(cluster.Overlays, func(entry config.Overlay) bool { return config.Matches(entry.Path, dir) })
}

// lint checks what may be edited on each of its clusters, whichever cluster was asked for.
func (p *workspace) lint(ctx context.Context, edits map[string][]byte) (*report.Report, error) {
	opts := gate.Options{Dir: p.root.Dir, FallbackRoot: p.root.Dir, Base: p.opts.Base, NoCache: p.opts.NoCache, Edits: edits}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(p.linted))) {
		declared := slices.ContainsFunc(p.config.Clusters, func(c config.Cluster) bool { return deploys(c, dir) })
		if !declared {
			opts.Distro = p.opts.Distro
		}
		if !declared || !p.whole {
			opts.Paths = append(opts.Paths, filepath.Join(p.root.Dir, dir))
		}
	}
	if p.whole && len(opts.Paths) > 0 && len(p.config.Clusters) > 0 {
		opts.Paths = append(opts.Paths, p.root.Dir)
	}
	// Switching a rule off silences it. It does not let fix make the change that the rule is about.
	opts.KeepChangeRules = true
	seen, err := inspect(ctx, opts)
	return seen.byDirectory, err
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
		builds[i] = buildOne(ctx, opened.Today, p.overlays[dirs[i]].recipe)
		return nil
	})
	byDir := make(map[string]build, len(dirs))
	for i, dir := range dirs {
		byDir[dir] = builds[i]
	}
	return byDir, context.Cause(ctx)
}

func buildOne(ctx context.Context, at *project.Revision, how recipe.Recipe) build {
	built, err := at.BuildRecipe(ctx, how)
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
