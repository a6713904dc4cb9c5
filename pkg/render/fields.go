package render

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A fieldWalk goes through the lists of one layer, and stops at the first error.
type fieldWalk struct {
	plan  *plan
	layer *layer
	err   error
}

// each records the entries of a list as steps, and vets them. vet may rewrite
// its entry, or be nil.
func each[T any](w *fieldWalk, key string, list *[]T, vet func(site, *T) error) {
	for i := 0; i < len(*list) && w.err == nil; i++ {
		at := w.layer.at(manifest.Key(key), manifest.Index(i))
		omit := func() { *list = slices.Delete(slices.Clone(*list), i, i+1) }
		w.plan.steps = append(w.plan.steps, step{site: at, omit: omit})
		if vet != nil {
			w.err = vet(at, &(*list)[i])
		}
	}
}

// vetFields visits every field that can name a file, a directory or a URL. The
// order is Kustomize's own: [stage.ReadFile] and [plan.blame] depend on that.
//
//nolint:staticcheck // Kustomize still builds its deprecated fields.
func (p *plan) vetFields(l *layer) error {
	w, spec := &fieldWalk{plan: p, layer: l}, &l.spec
	file := func(r role) func(site, *string) error {
		return func(at site, ref *string) error { return p.addFile(l, at, r, ref) }
	}
	resource := func(at site, ref *string) error { return p.addResource(l, l.owner, at, ref) }
	plugin := func(at site, ref *string) error { return p.addPlugin(l, at, ref) }
	patch := func(at site, patch *types.Patch) error { return p.addPatch(l, at, patch) }

	p.fullSchema = p.fullSchema || len(spec.OpenAPI) > 0
	if ref, ok := spec.OpenAPI["path"]; ok {
		w.err = p.addFile(l, l.at(manifest.Key("openapi"), manifest.Key("path")), asSchema, &ref)
		spec.OpenAPI["path"] = ref
	}
	each(w, "resources", &spec.Resources, resource)
	each(w, "bases", &spec.Bases, resource)
	each(w, "configurations", &spec.Configurations, file(asSettings))
	each(w, "crds", &spec.Crds, file(asSchema))
	each(w, "configMapGenerator", &spec.ConfigMapGenerator, func(at site, args *types.ConfigMapArgs) error {
		return p.addSources(l, at, &args.KvPairSources)
	})
	each(w, "secretGenerator", &spec.SecretGenerator, func(at site, args *types.SecretArgs) error {
		defer p.markSecret(len(p.inputs))
		return p.addSources(l, at, &args.KvPairSources)
	})
	if w.err == nil {
		w.err = p.addCharts(l)
	}
	each(w, "generators", &spec.Generators, plugin)
	each(w, "components", &spec.Components, func(at site, ref *string) error {
		return p.addDirectory(at, &layer{parent: l, ref: *ref, owner: l.owner, component: true}, ref)
	})
	each(w, "patchesStrategicMerge", &spec.PatchesStrategicMerge, func(at site, patch *types.PatchStrategicMerge) error {
		return p.addMergePatch(l, at, (*string)(patch))
	})
	each(w, "patches", &spec.Patches, func(at site, entry *types.Patch) error {
		entry.Patch = strings.TrimSpace(entry.Patch) // as Kustomize does here, and only here
		return patch(at, entry)
	})
	each(w, "labels", &spec.Labels, nil)
	each(w, "patchesJson6902", &spec.PatchesJson6902, patch)
	each(w, "replicas", &spec.Replicas, nil)
	each(w, "images", &spec.Images, nil)
	each(w, "replacements", &spec.Replacements, func(at site, replacement *types.ReplacementField) error {
		if replacement.Path == "" {
			return nil
		}
		return p.addFile(l, at, asSettings, &replacement.Path)
	})
	each(w, "transformers", &spec.Transformers, plugin)
	each(w, "validators", &spec.Validators, plugin)
	each(w, "vars", &spec.Vars, nil)
	return w.err
}

func (p *plan) addPatch(l *layer, at site, patch *types.Patch) error {
	switch {
	case (patch.Path == "") == (patch.Patch == ""):
		return at.errorf("a patch needs either path or patch; set exactly one of them")
	case patch.Path != "":
		return p.addFile(l, at, asPatch, &patch.Path)
	default:
		return p.addInline(at, asPatch, &patch.Patch)
	}
}

// addMergePatch takes an entry that is either a path or the patch itself.
func (p *plan) addMergePatch(l *layer, at site, patch *string) error {
	if isInline(*patch) {
		return p.addInline(at, asPatch, patch)
	}
	return p.addFile(l, at, asPatch, patch)
}
