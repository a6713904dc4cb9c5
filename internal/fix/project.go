package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/worker"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A project is the user's files, and the means to build and lint them with
// edits that are not yet written.
type project struct {
	opts     gate.Options
	root     gate.Root
	config   *config.Config
	watchful []byte // ensemble.yaml with no rule about changes switched off; nil if none is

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

func openProject(ctx context.Context, opts gate.Options, first *report.Report, offered []report.Finding) (p *project, err error) {
	p = &project{opts: opts, config: config.Default(), overlays: map[string]*overlay{}, refused: map[string]string{}}
	if p.root, err = gate.FindRoot(opts); err != nil {
		return nil, err
	}
	// Without Git's view, so that line ends are read as they were saved.
	store, release, err := source.Open(ctx, source.Spec{Root: p.root.Dir})
	if err != nil {
		return nil, err
	}
	defer release()
	files := source.FS{Store: store}
	if err := p.readConfig(files, first.Rules); err != nil {
		return nil, err
	}
	users := findUsers(files, slices.Concat(first.Checked.Overlays, p.declaredOverlays(files)))
	for _, f := range offered {
		if p.overlays[f.Overlay] == nil && p.refused[f.Overlay] == "" {
			if err := p.admit(files, f.Overlay, users); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

func (p *project) readConfig(files source.FS, rules []check.Rule) error {
	data, err := files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if p.config, err = config.Parse(data); err != nil {
		return err
	}
	// Switching a rule off silences it. It does not let fix make the change that the rule is about.
	levels, silenced := map[string]check.Level{}, false
	for id, setting := range p.config.Rules {
		levels[id] = setting.Level
	}
	for _, rule := range rules {
		if rule.Baseline && p.config.Level(rule.ID) == check.Off {
			levels[rule.ID], silenced = check.Warning, true
		}
	}
	if silenced {
		p.watchful, err = withLevels(data, levels)
	}
	return err
}

func withLevels(configuration []byte, levels map[string]check.Level) ([]byte, error) {
	documents, err := manifest.Documents(config.File, configuration)
	if err != nil {
		return nil, err
	}
	var rules yaml.Node
	if err := rules.Encode(levels); err != nil {
		return nil, err
	}
	return withField(documents[0], "rules", &rules)
}

func (p *project) declaredOverlays(files source.FS) (dirs []string) {
	for _, cluster := range p.config.Clusters {
		for _, entry := range cluster.Overlays {
			matches, _ := entry.Expand(files) // the gate has reported any fault
			dirs = append(dirs, matches...)
		}
	}
	return dirs
}

// admit decides whether an overlay may be patched.
func (p *project) admit(files source.FS, dir string, users map[string][]string) (err error) {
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
func (p *project) lint(ctx context.Context, edits map[string][]byte) (*report.Report, error) {
	opts := gate.Options{Dir: p.root.Dir, FallbackRoot: p.root.Dir, Base: p.opts.Base, NoCache: p.opts.NoCache, Edits: edits}
	for _, dir := range slices.Sorted(maps.Keys(p.overlays)) {
		opts.Paths = append(opts.Paths, filepath.Join(p.root.Dir, dir))
		if !slices.ContainsFunc(p.config.Clusters, func(c config.Cluster) bool { return deploys(c, dir) }) {
			opts.Distro = p.opts.Distro
		}
	}
	if p.watchful != nil {
		opts.Edits = map[string][]byte{config.File: p.watchful}
		maps.Copy(opts.Edits, edits)
	}
	return gate.Lint(ctx, opts)
}

// A build is an overlay's objects, or why there are none.
type build struct {
	objects map[manifest.ID][]byte
	err     error
}

// build builds overlays. Its own error is only that the run was cancelled.
func (p *project) build(ctx context.Context, dirs []string, edits map[string][]byte) (map[string]build, error) {
	pool := worker.NewPool(source.Spec{Root: p.root.Dir, Git: p.root.GitTop != "", Edits: edits})
	defer pool.Close()
	builds := make([]build, len(dirs))
	var running sync.WaitGroup
	for i, dir := range dirs {
		running.Go(func() {
			built, err := pool.Build(ctx, dir, render.Options{Remote: p.config.Remote, Helm: p.config.Helm})
			if builds[i] = (build{map[manifest.ID][]byte{}, err}); err == nil {
				for _, object := range built.Objects {
					builds[i].objects[object.ID] = withoutHistory(object.JSON)
				}
			}
		})
	}
	running.Wait()
	byDir := make(map[string]build, len(dirs))
	for i, dir := range dirs {
		byDir[dir] = builds[i]
	}
	return byDir, context.Cause(ctx)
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
