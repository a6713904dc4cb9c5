package render

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
)

// maxLayers bounds the kustomizations of one build, counted once for each use.
const maxLayers = 2_000

// A walker fills a plan, by following all that an overlay refers to.
type walker struct {
	plan

	ctx            context.Context
	client         *fetch.Client
	allowHelm      bool
	skipGenerators bool
	skipRefused    bool
}

// makePlan reads, fetches or inflates everything that an overlay names.
func makePlan(ctx context.Context, fsys fs.FS, overlay string, opts Options) (plan, error) {
	w := walker{ctx: ctx, client: opts.NewClient(fsys), allowHelm: opts.Helm, skipGenerators: opts.SkipGenerators, skipRefused: opts.SkipRefused}
	defer w.client.Close()
	w.files = mountedFiles{content: map[string][]byte{}, dirs: map[string]string{}}
	w.inputs.numbers, w.charted = numbers{}, map[[2]string]bool{}
	err := w.addOverlay(newTree(fsys, rootMount, "", ""), overlay)
	w.volatile = w.volatile || w.client.Moving()
	return w.plan, err
}

func (w *walker) addOverlay(root *tree, overlay string) error {
	at := site{file: overlay}
	dir, err := root.find(".", overlay)
	if err != nil {
		return at.errorf("%v", err)
	}
	if !dir.mode.IsDir() {
		return at.errorf("is a file; name the directory that holds the kustomization")
	}
	return w.addLayer(at, &layer{tree: root, dir: dir.name})
}

// addBase adds a directory that a layer names. It refuses the same cycles as
// Kustomize (api/internal/loader/fileloader.go, errIfArgEqualOrHigher).
func (w *walker) addBase(at site, base *layer, written string) error {
	for above := base.parent; above != nil; above = above.parent {
		switch {
		case above.tree.url == base.tree.url && above.tree.ref == base.tree.ref && above.dir == base.dir:
			return at.errorf("cycle of bases: %s includes itself; remove this entry", base.tree.display(base.dir))
		case strings.HasPrefix(above.mounted(), base.mounted()+"/"):
			return at.errorf("cycle of bases, as Kustomize sees it: %s holds %s, which includes it; move the base to a directory of its own",
				base.tree.display(base.dir), above.tree.display(above.dir))
		}
	}
	w.files.dirs[path.Join(base.tree.mount, written)] = base.mounted()
	return w.addLayer(at, base)
}

func (w *walker) addLayer(at site, l *layer) error {
	if len(w.layers) == maxLayers {
		return at.errorf("the build includes more than the limit of %d kustomizations; split the overlay", maxLayers)
	}
	w.layers = append(w.layers, l)
	w.files.dirs[l.mounted()] = l.mounted()
	if err := w.readKustomization(at, l); err != nil {
		return err
	}
	if len(w.steps) > 0 {
		w.steps[len(w.steps)-1].source = l.file
	}
	return w.addFields(l)
}

func (w *walker) readKustomization(from site, l *layer) error {
	data, err := l.readFile(from)
	if err != nil {
		return err
	}
	text, documents, err := w.inputs.addYAML(l.site, asKustomization, data)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return l.errorf("is empty; list the overlay's resources in it")
	}
	l.node = documents[0]
	if err := l.decode(text); err != nil {
		return err
	}
	l.noteDeprecations(&w.notes)
	w.inputs.fullSchema = w.inputs.fullSchema || len(l.spec.OpenAPI) > 0
	return nil
}

// addFields keeps to Kustomize's order: [fileSystem.ReadFile] and [blame] depend on that.
func (w *walker) addFields(l *layer) error {
	for _, field := range kustomization.Fields {
		if field.Key == "helmCharts" {
			if err := w.addCharts(l); err != nil {
				return err
			}
		}
		for i, entry := range field.Entries(&l.spec) {
			at := l.at(entry.Path...)
			if field.Truncate != nil {
				w.steps = append(w.steps, step{site: at, layer: l, field: field, index: i})
			}
			if err := w.addEntry(l, at, field.Key, entry.Refs); err != nil {
				return err
			}
		}
	}
	return context.Cause(w.ctx)
}

// addEntry follows the references of one entry under a key, and points them at the checked copies.
func (w *walker) addEntry(l *layer, at site, key string, refs []kustomization.Ref) error {
	if (key == "patches" || key == "patchesJson6902") && len(refs) != 1 {
		return at.errorf("a patch needs either path or patch; set exactly one of them")
	}
	l.inGenerators = key == "generators"
	if key == "secretGenerator" {
		defer w.inputs.markSecret(len(w.inputs.all))
	}
	for _, ref := range refs {
		text, err := w.follow(l, at, ref.Role, ref.Text)
		if err != nil {
			return err
		}
		ref.Set(text)
	}
	return nil
}

// follow adds to the plan what a reference stands for. Like each function that it
// calls, it returns what Kustomize must find in place of the reference.
func (w *walker) follow(l *layer, at site, role kustomization.Role, ref string) (string, error) {
	if err := context.Cause(w.ctx); err != nil {
		return "", err
	}
	switch role {
	case kustomization.Resource:
		layers := len(w.layers)
		text, err := w.addResource(l, l.owner, at, ref)
		// A refusal from within a base is of a patch or a component, without which its objects would be wrong.
		if w.skipRefused && IsRefusal(err) && l.owner == nil && len(w.layers) == layers {
			return w.files.mountFile(l, ref, nil), nil
		}
		return text, err
	case kustomization.Component:
		return w.addDirectory(at, &layer{parent: l, ref: ref, owner: l.owner, component: true})
	case kustomization.Plugin:
		return w.addPlugin(l, at, ref)
	case kustomization.PatchFile:
		return w.addFile(l, at, asPatch, ref)
	case kustomization.PatchText:
		return w.addInlinePatch(at, strings.TrimSpace(ref))
	case kustomization.UntrimmedPatchText:
		return w.addInlinePatch(at, ref)
	case kustomization.MergePatch:
		if isInline(ref) {
			return w.addInlinePatch(at, ref)
		}
		return w.addFile(l, at, asPatch, ref)
	case kustomization.SettingsFile:
		return w.addFile(l, at, asSettings, ref)
	case kustomization.SchemaFile:
		return w.addFile(l, at, asSchema, ref)
	case kustomization.Literal:
		return w.addLiteral(at, ref)
	case kustomization.DataFile:
		return w.addData(l, at, ref)
	case kustomization.EnvFile:
		return w.addEnv(l, at, ref)
	}
	return "", at.errorf("ensemblectl cannot follow this kind of entry")
}
