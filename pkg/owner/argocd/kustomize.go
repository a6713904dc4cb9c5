package argocd

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

type kustomizeOptions struct {
	NamePrefix string            `json:"namePrefix,omitempty"`
	NameSuffix string            `json:"nameSuffix,omitempty"`
	Namespace  string            `json:"namespace,omitempty"`
	Images     []string          `json:"images,omitempty"`
	Patches    []json.RawMessage `json:"patches,omitempty"`
	Components []string          `json:"components,omitempty"`
	Replicas   []struct {
		Name  string          `json:"name"`
		Count json.RawMessage `json:"count"` // a number, perhaps in quotes
	} `json:"replicas,omitempty"`
	CommonLabels            map[string]string `json:"commonLabels,omitempty"`
	CommonAnnotations       map[string]string `json:"commonAnnotations,omitempty"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents,omitempty"`
	Version                 string            `json:"version,omitempty"`
	KubeVersion             string            `json:"kubeVersion,omitempty"`
	APIVersions             []string          `json:"apiVersions,omitempty"`

	ForceCommonLabels         bool `json:"forceCommonLabels,omitempty"`
	ForceCommonAnnotations    bool `json:"forceCommonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool `json:"commonAnnotationsEnvsubst,omitempty"`
	LabelWithoutSelector      bool `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates     bool `json:"labelIncludeTemplates,omitempty"`
}

// isEmpty passes over the switches that only modify labels and annotations.
func (o kustomizeOptions) isEmpty() bool {
	o.ForceCommonLabels, o.ForceCommonAnnotations, o.CommonAnnotationsEnvsubst = false, false, false
	o.LabelWithoutSelector, o.LabelIncludeTemplates = false, false
	return quote(o) == "{}"
}

// A kustomization holds the fields whose edits depend on what is there.
type kustomization struct {
	CommonLabels, CommonAnnotations map[string]string
	Components                      []string
	Labels                          []labelSet
}

type labelSet struct {
	Pairs            map[string]string `json:"pairs"`
	IncludeSelectors bool              `json:"includeSelectors,omitempty"`
	IncludeTemplates bool              `json:"includeTemplates,omitempty"`
}

// An editor does what Argo CD has `kustomize edit` do (Build in util/kustomize/kustomize.go).
type editor struct {
	kustomizeOptions
	source Source
	dir    sourceDirectory
	old    kustomization
	expand func(string) string
	edits  []recipe.Edit
}

func (app application) kustomize(source Source, dir sourceDirectory) (part, error) {
	file, found := render.KustomizationIn(dir.files, dir.Path)
	if !found || dir.rendered {
		return part{}, Refused(source.at("kustomize"), "its source has kustomize settings, and %s has no kustomization", source.Path)
	}
	if source.Kustomize != nil {
		e := editor{kustomizeOptions: *source.Kustomize, source: source, dir: dir}
		e.expand = func(text string) string { return app.expand(source, text) }
		if text, err := ReadYAML(dir.files, file); err == nil {
			_ = json.Unmarshal(text, &e.old) // the build says what is wrong with the file
		}
		for _, step := range []func() error{e.names, e.images, e.replicas, e.labels, e.annotations, e.lists} {
			if err := step(); err != nil {
				return part{}, err
			}
		}
		dir.Edits = e.edits
	}
	return part{recipes: []recipe.Recipe{dir.Recipe}, native: &source}, nil
}

// set adds the edit that an option makes, unless its value is empty.
func (e *editor) set(option, key string, mode recipe.Mode, value any) {
	if text := quote(value); !slices.Contains([]string{`""`, "null", "[]", "{}"}, text) {
		e.edits = append(e.edits, recipe.Edit{Key: key, Mode: mode, Value: text, Field: e.source.at("kustomize", option)})
	}
}

func (e *editor) names() error {
	e.set("namePrefix", "namePrefix", recipe.Replace, e.NamePrefix)
	e.set("nameSuffix", "nameSuffix", recipe.Replace, e.NameSuffix)
	e.set("namespace", "namespace", recipe.Replace, e.Namespace)
	return nil
}

// images replaces the entry of the same name, but for the parts that are a star
// (kustomize/commands/edit/set/setimage.go in kubernetes-sigs/kustomize).
func (e *editor) images() error {
	var entries []map[string]string
	for _, written := range e.Images {
		text := e.expand(written)
		old, image, renames := strings.Cut(text, "=")
		if !renames {
			image = text
		}
		name, tag, digest := util.SplitImageName(image)
		if name == text {
			return Refused(e.source.at("kustomize", "images"), "the image %s has no new name, tag or digest", written)
		}
		entry := map[string]string{"name": name, "newName": "", "newTag": tag, "digest": digest, "tagSuffix": ""}
		if renames && old != "" {
			entry["name"], entry["newName"] = old, name
		}
		maps.DeleteFunc(entry, func(key, value string) bool { return value == "*" && key != "name" })
		entries = append(entries, entry)
	}
	e.set("images", "images", recipe.MergeByName, entries)
	return nil
}

func (e *editor) replicas() error {
	type entry struct {
		Name  string `json:"name"`
		Count int    `json:"count"`
	}
	var entries []entry
	for _, replica := range e.Replicas {
		count, err := strconv.Atoi(strings.Trim(string(replica.Count), `"`))
		if err != nil {
			return Refused(e.source.at("kustomize", "replicas"), "the count of %s is no whole number", replica.Name)
		}
		entries = append(entries, entry{replica.Name, count})
	}
	e.set("replicas", "replicas", recipe.MergeByName, entries)
	return nil
}

func (e *editor) labels() error {
	switch {
	case len(e.CommonLabels) == 0:
		return nil
	case e.LabelIncludeTemplates && !e.LabelWithoutSelector:
		return Refused(e.source.at("kustomize", "labelIncludeTemplates"), "labelIncludeTemplates needs labelWithoutSelector")
	case !e.LabelWithoutSelector:
		merged, err := e.merge("commonLabels", e.old.CommonLabels, e.expanded(e.CommonLabels), e.ForceCommonLabels)
		e.set("commonLabels", "commonLabels", recipe.Replace, merged)
		return err
	}
	added, alike := labelSet{Pairs: e.expanded(e.CommonLabels), IncludeTemplates: e.LabelIncludeTemplates}, labelSet{}
	if i := slices.IndexFunc(e.old.Labels, func(old labelSet) bool {
		return !old.IncludeSelectors && old.IncludeTemplates == added.IncludeTemplates
	}); i >= 0 {
		alike = e.old.Labels[i]
	}
	_, err := e.merge("commonLabels", alike.Pairs, added.Pairs, e.ForceCommonLabels)
	e.set("commonLabels", "labels", recipe.Append, []labelSet{added})
	return err
}

func (e *editor) annotations() error {
	added := e.CommonAnnotations
	if len(added) == 0 {
		return nil
	}
	if e.CommonAnnotationsEnvsubst {
		added = e.expanded(added)
	}
	merged, err := e.merge("commonAnnotations", e.old.CommonAnnotations, added, e.ForceCommonAnnotations)
	e.set("commonAnnotations", "commonAnnotations", recipe.Replace, merged)
	return err
}

func (e *editor) expanded(pairs map[string]string) map[string]string {
	expanded := map[string]string{}
	for key, value := range pairs {
		expanded[key] = e.expand(value)
	}
	return expanded
}

func (e *editor) merge(option string, old, added map[string]string, force bool) (map[string]string, error) {
	merged := map[string]string{}
	maps.Copy(merged, old)
	for _, key := range slices.Sorted(maps.Keys(added)) {
		if _, taken := old[key]; taken && !force {
			return nil, Refused(e.source.at("kustomize", option, key), "the kustomization sets %s already; set forceC%s to replace it", key, option[1:])
		}
		merged[key] = added[key]
	}
	return merged, nil
}

func (e *editor) lists() error {
	e.set("patches", "patches", recipe.Append, e.Patches)
	var added []string
	for _, component := range e.Components {
		_, err := fs.Stat(e.dir.files, path.Join(e.dir.Path, component))
		if !slices.Contains(e.old.Components, component) && !slices.Contains(added, component) && (err == nil || !e.IgnoreMissingComponents) {
			added = append(added, component)
		}
	}
	e.set("components", "components", recipe.Append, added)
	return nil
}
