package inflate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing/fstest"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// templateAnnotation carries an object's template through a post-renderer. Helm
// sets it too, so a patch may count on every object having annotations.
const templateAnnotation = "postrenderer.helm.sh/postrender-filename"

// postRender does to the templates' objects what Flux does (internal/postrender in helm-controller).
func postRender(ctx context.Context, j job, objects []made) (_ []made, err error) {
	var spared []made
	if j.PlainHooks {
		spared = slices.DeleteFunc(slices.Clone(objects), func(m made) bool { return !m.isHook })
		objects = slices.DeleteFunc(objects, func(m made) bool { return m.isHook })
	}
	for _, step := range j.PostRenderers {
		if objects, err = kustomize(ctx, withoutRepeats(objects), step, j.opts); err != nil {
			return nil, err
		}
	}
	if len(j.Labels)+len(j.Annotations) > 0 {
		for i, m := range objects {
			objects[i].Object = editMetadata(m.Object, func(metadata map[string]any) {
				addTo(metadata, "labels", j.Labels)
				addTo(metadata, "annotations", j.Annotations)
			})
		}
	}
	return append(objects, spared...), nil
}

func kustomize(ctx context.Context, objects []made, step release.PostRenderer, opts render.Options) ([]made, error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(step.Kustomization), &fields) != nil || len(fields) == 0 || len(objects) == 0 {
		return objects, nil
	}
	fields["resources"] = json.RawMessage(`["chart.yaml"]`)
	kustomization, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	var stream []byte
	for _, m := range objects {
		marked := editMetadata(m.Object, func(metadata map[string]any) {
			addTo(metadata, "annotations", map[string]string{templateAnnotation: m.template})
		})
		text, err := k8syaml.JSONToYAML(marked.JSON)
		if err != nil {
			return nil, err
		}
		stream = fmt.Appendf(stream, "---\n%s", text)
	}
	files := fstest.MapFS{"kustomization.yaml": {Data: kustomization}, "chart.yaml": {Data: stream}}
	built, err := render.Build(ctx, files, ".", render.Options{AllowEmpty: true, Isolate: opts.Isolate})
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, fmt.Errorf("%s: %s", step.Field, fault.Cause)
	} else if err != nil {
		return nil, err
	}
	objects = make([]made, len(built.Objects))
	for i, object := range built.Objects {
		objects[i].isHook = hooksOf(object) != nil
		objects[i].Object = editMetadata(object, func(metadata map[string]any) {
			annotations, ok := metadata["annotations"].(map[string]any)
			objects[i].template, _ = annotations[templateAnnotation].(string)
			if delete(annotations, templateAnnotation); ok && len(annotations) == 0 {
				delete(metadata, "annotations")
			}
		})
	}
	return objects, nil
}

func addTo(metadata map[string]any, field string, pairs map[string]string) {
	all, isMap := metadata[field].(map[string]any)
	if len(pairs) == 0 || !isMap && metadata[field] != nil {
		return
	}
	if !isMap {
		all = map[string]any{}
	}
	for key, value := range pairs {
		all[key] = value
	}
	metadata[field] = all
}
