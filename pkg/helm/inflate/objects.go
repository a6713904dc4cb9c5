package inflate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// definitions returns the objects in crds/, which are no templates.
func (j job) definitions(c *chart.Chart) (all []made, err error) {
	if j.SkipCRDs {
		return nil, nil
	}
	files := c.CRDObjects()
	slices.SortFunc(files, func(a, b chart.CRD) int { return cmp.Compare(a.Filename, b.Filename) })
	for _, file := range files {
		objects, err := j.parsed.objects(filepath.ToSlash(file.Filename), string(file.File.Data))
		if err != nil {
			return nil, err
		}
		for _, m := range objects {
			m.inCRDs = true
			all = append(all, m)
		}
	}
	// Flux passes over anything else there (applyCRDs in helm-controller).
	return slices.DeleteFunc(all, func(m made) bool { return j.Installer == release.Flux && !inventory.IsCRD(m.ID) }), nil
}

// objectsIn parses the templates' output. If names may be random, two fillers can be alike.
func (j job) objectsIn(texts map[string]string, random bool) (all []made, err error) {
	first := map[manifest.ID]made{}
	for _, template := range slices.Sorted(maps.Keys(texts)) {
		if strings.HasSuffix(template, "NOTES.txt") {
			continue
		}
		objects, err := j.parsed.objects(template, texts[template])
		if err != nil {
			return nil, err
		}
		for _, m := range objects {
			other, repeated := first[m.ID]
			// Flux passes every release through Kustomize, which refuses that.
			if repeated && j.Installer == release.Flux && !random && !m.isHook && !other.isHook && m.APIVersion == other.APIVersion {
				return nil, fmt.Errorf("%s is made twice, by %s and by %s", m.ID, other.template, template)
			}
			first[m.ID] = m
		}
		if all = append(all, objects...); len(all) > manifest.MaxObjects {
			return nil, fmt.Errorf("it makes more than the limit of %d objects", manifest.MaxObjects)
		}
	}
	return all, nil
}

// parsedTexts spares a variant the parsing of what it did not change.
type parsedTexts map[struct{ template, text string }][]made

func (p parsedTexts) objects(template, text string) (_ []made, err error) {
	key := struct{ template, text string }{template, text}
	if p[key] == nil {
		p[key], err = parse(template, text)
	}
	return p[key], err
}

// parse reads YAML as Helm does, for which a repeated key is no error.
func parse(template, text string) (all []made, err error) {
	if len(text) > manifest.MaxFileSize {
		return nil, manifest.TooLarge(template)
	}
	documents := releaseutil.SplitManifests(text)
	order := releaseutil.BySplitManifestsOrder(slices.Collect(maps.Keys(documents)))
	sort.Sort(order)
	for _, key := range order {
		// Helm ends each document with a line break, which a block of text at its end keeps.
		data, err := k8syaml.YAMLToJSON([]byte(documents[key] + "\n"))
		if err != nil {
			return nil, templateError{error: fmt.Errorf("%s: what it makes is not valid YAML: %w", template, err)}
		}
		if string(data) == "{}" {
			continue
		}
		objects, err := manifest.Read(template, data)
		if fault, ok := errors.AsType[*manifest.Error](err); ok {
			return nil, fmt.Errorf("%s: in what it makes, %s", template, fault.Cause)
		} else if err != nil {
			return nil, err
		}
		for _, object := range objects {
			all = append(all, made{Object: object, template: template, isHook: hooksOf(object) != nil})
		}
	}
	return all, nil
}

// hooksOf returns the events at which an object is made, or nil if it is no hook.
func hooksOf(object manifest.Object) []string {
	if !bytes.Contains(object.JSON, []byte(`"helm.sh/hook"`)) {
		return nil
	}
	var read struct {
		Metadata struct{ Annotations map[string]string }
	}
	_ = json.Unmarshal(object.JSON, &read) // a mistyped field is for the rules to report
	events, ok := read.Metadata.Annotations["helm.sh/hook"]
	if !ok {
		return nil
	}
	return strings.Split(strings.ToLower(strings.ReplaceAll(events, " ", "")), ",")
}

// neverRuns reports whether an object is a hook that its controller will not make.
func (j job) neverRuns(m made) bool {
	events := hooksOf(m.Object)
	if events == nil || j.Installer == release.ArgoCD && bytes.Contains(m.JSON, []byte(`"argocd.argoproj.io/hook":`)) {
		return false
	}
	runs := false
	for _, event := range events {
		switch _, action, _ := strings.Cut(event, "-"); event {
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete":
			runs = runs || !j.SkipHooks[action]
		case "pre-rollback", "post-rollback":
			runs = runs || j.Installer == release.Flux && !j.SkipHooks[action]
		case "test", "test-success":
			runs = runs || j.Tests
		default:
			return true // pkg/release/v1/util/manifest_sorter.go, sort
		}
	}
	return !runs
}

// withoutRepeats keeps the last of each object, as Argo CD does, but lets no hook hide what stays.
func withoutRepeats(objects []made) (kept []made) {
	places := map[manifest.ID]int{}
	for _, m := range objects {
		if i, repeated := places[m.ID]; !repeated {
			places[m.ID], kept = len(kept), append(kept, m)
		} else if kept[i].isHook || !m.isHook {
			kept[i] = m
		}
	}
	return kept
}
