package appset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

const finalizer = "resources-finalizer.argocd.argoproj.io"

// An application holds all that a template can give one.
type application struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace,omitempty"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
		Finalizers  []string          `json:"finalizers,omitempty"`
	} `json:"metadata"`
	Spec mapping `json:"spec"`
}

func (x *expansion) application(template, params mapping) (manifest.Object, error) {
	field := owner.Field("spec", "template")
	filled, err := x.text.fillAll(template, params)
	if err != nil {
		return manifest.Object{}, inTemplate(err, field)
	}
	var app application
	text, _ := json.Marshal(filled) // it was JSON, and only its strings have changed
	if err := argocd.Decode(text, &app); err != nil {
		return manifest.Object{}, argocd.Refused(field, "in its template, %v", err)
	}
	if len(params) > 0 && len(app.Metadata.Finalizers) == 0 && !x.SyncPolicy.PreserveResourcesOnDeletion {
		app.Metadata.Finalizers = []string{finalizer}
	}
	if x.TemplatePatch != "" {
		if app, err = x.patched(app, params); err != nil {
			return manifest.Object{}, inTemplate(err, owner.Field("spec", "templatePatch"))
		}
	}
	if app.Metadata.Name == "" {
		return manifest.Object{}, argocd.Refused(field, "it generates an Application with no name")
	}
	app.APIVersion, app.Kind, app.Metadata.Namespace = argocd.Group+"/v1alpha1", "Application", x.set.Namespace
	text, _ = json.Marshal(app)
	objects, err := manifest.Read("the Application "+app.Metadata.Name, text)
	if err != nil {
		return manifest.Object{}, argocd.Refused(field, "%v", err)
	}
	return objects[0], nil
}

// inTemplate makes a failure of the template at field an obstacle. A limit stays an error.
func inTemplate(err error, field manifest.Path) error {
	if errors.Is(err, errTooCostly) {
		return errTooCostly
	}
	if blocked, ok := errors.AsType[*argocd.Blocked](err); ok {
		return blocked
	}
	return argocd.Refused(field, "%v", err)
}

// patched applies templatePatch. Of an Application's lists only the finalizers
// are merged, and the project cannot change (controllers/template/patch.go).
func (x *expansion) patched(app application, params mapping) (application, error) {
	text, err := x.text.fill(x.TemplatePatch, params)
	if err != nil {
		return app, err
	}
	patch, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return app, fmt.Errorf("its templatePatch gives invalid YAML for %s", cmp.Or(app.Metadata.Name, "an Application"))
	} else if string(patch) == "null" {
		return app, nil
	}
	before, _ := json.Marshal(app)
	var after application
	merged, err := jsonpatch.MergePatch(before, patch)
	if err == nil {
		err = argocd.Decode(merged, &after)
	}
	if err != nil {
		return app, fmt.Errorf("after its templatePatch, %w", err)
	}
	for _, name := range app.Metadata.Finalizers {
		if after.Metadata.Finalizers != nil && !slices.Contains(after.Metadata.Finalizers, name) {
			after.Metadata.Finalizers = append(after.Metadata.Finalizers, name)
		}
	}
	if after.Spec != nil {
		after.Spec["project"] = app.Spec["project"]
	}
	return after, nil
}
