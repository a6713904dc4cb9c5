package directory

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// This file follows kustomize/kustomize_generator.go in fluxcd/pkg.

// isFluxBuild reports whether Flux itself runs Kustomize on the sources that we build.
func isFluxBuild(r recipe.Recipe) bool {
	return r.Reader == recipe.Flux && r.RenderedFrom == ""
}

// fluxFiles lists the YAML files below a directory. A subdirectory that has a
// kustomization is taken whole (scanManifests).
func fluxFiles(files fs.FS, dir string, skip []string) (listed []string, err error) {
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == dir:
			return err
		case entry.IsDir() && slices.Contains(skip, name):
			return fs.SkipDir
		case entry.IsDir():
			if _, whole := render.KustomizationIn(files, name); whole {
				listed = append(listed, name)
				return fs.SkipDir
			}
		case path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			listed = append(listed, name)
		}
		return nil
	})
	return listed, err
}

// readAsFlux reads a kustomization more leniently than Kustomize does: an unknown
// key is dropped, and a number may stand for a text (GenerateManifest).
func readAsFlux(files source.FS, name string) (kustomization, error) {
	strict, err := readKustomization(files, name)
	if err != nil {
		return strict, err
	}
	data, _ := files.ReadFile(name) // it was just read
	text, _ := manifest.Text(data)
	spec := types.Kustomization{TypeMeta: types.TypeMeta{APIVersion: types.KustomizationVersion, Kind: types.KustomizationKind}}
	if yaml.Unmarshal(text, &spec) != nil {
		return strict, nil // the build says what is wrong
	}
	if len(spec.Resources) == 0 {
		spec.BuildMetadata = []string{types.OriginAnnotations}
	}
	lenient := kustomization{file: strict.file, written: strict.written}
	if text, err = json.Marshal(spec); err == nil {
		err = json.Unmarshal(text, &lenient.fields)
	}
	return lenient, err
}

// withoutMissing drops from the optional edits each path that does not exist.
func withoutMissing(files source.FS, dir string, edits []recipe.Edit) []recipe.Edit {
	edits = slices.Clone(edits)
	for i, edit := range edits {
		var names []string
		if edit.Optional && json.Unmarshal([]byte(edit.Value), &names) == nil {
			kept, _ := json.Marshal(slices.DeleteFunc(names, func(name string) bool { // texts always encode
				_, err := files.Stat(path.Join(dir, name))
				return errors.Is(err, fs.ErrNotExist)
			}))
			edits[i].Value = string(kept)
		}
	}
	return edits
}

// explainForFlux rewords a fault that is one only because Flux builds.
func explainForFlux(fault *manifest.Error, in *artifact.Artifact) {
	_, hasChart := errors.AsType[*render.HelmNotAllowedError](fault)
	_, hasPlugin := errors.AsType[*render.PluginError](fault)
	switch leftOut, why := in.LeftOut(); {
	case hasChart:
		fault.Err, fault.Cause = nil, "Flux cannot inflate helmCharts; use a HelmRelease, or declare this as an overlay and point Flux at its rendered folder"
	case hasPlugin:
		fault.Err, fault.Cause = nil, "this is not one of Kustomize's builtin plugins, and Flux runs no others; "+
			"list SOPS-encrypted files under resources, for Flux to decrypt"
	case leftOut != "" && strings.Contains(fault.Error(), path.Base(leftOut)):
		fault.Cause += fmt.Sprintf(". Flux leaves %s out of its source, %s", leftOut, why)
	}
}
