package render

import (
	"fmt"
	"path/filepath"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// maxCopySize bounds what the copy operations of one JSON patch add to an object.
const maxCopySize = 2 << 20

// run has Kustomize build a plan, and returns the lines that it logged. These and
// the error are Kustomize's own, and may quote anything: only [blame] makes the
// error fit to show.
func run(p plan, opts Options) (objects []manifest.Object, logged []string, err error) {
	build := func() { objects, err = kustomize(p, opts.Wanted) }
	if opts.Isolate == nil {
		build()
	} else {
		logged = opts.Isolate(errNotInPlan, build)
	}
	return objects, logged, err
}

func kustomize(p plan, wanted func(manifest.ID) bool) (objects []manifest.Object, err error) {
	files, err := newFileSystem(p)
	if err != nil {
		return nil, err
	}
	if p.inputs.fullSchema {
		useFullSchema()
	} else {
		useMergeSchema()
	}
	defer func(limit int64) { jsonpatch.AccumulatedCopySizeLimit = limit }(jsonpatch.AccumulatedCopySizeLimit)
	jsonpatch.AccumulatedCopySizeLimit = maxCopySize
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()

	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified     // as the command does
	options.LoadRestrictions = types.LoadRestrictionsNone // the plan is confined to the root instead
	built, err := krusty.MakeKustomizer(options).Run(files, filepath.FromSlash(p.overlay().mounted()))
	if err != nil {
		return nil, err
	}
	for _, item := range built.Resources() {
		if wanted != nil {
			if named := identify(&item.RNode); !wanted(named.ID) {
				objects = append(objects, named)
				continue
			}
		}
		if err := correctBuildMetadata(p, item); err != nil {
			return nil, err
		}
		object, err := encode(&item.RNode, p.inputs.numbers)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// correctBuildMetadata makes what buildMetadata adds the same as from the command.
func correctBuildMetadata(p plan, object *resource.Resource) error {
	overlay := &p.overlay().spec
	if len(overlay.BuildMetadata) == 0 {
		return nil
	}
	if err := p.files.restoreOrigins(object); err != nil {
		return err
	}
	return setManagedBy(object, overlay)
}

// noteUnusedVars takes from Kustomize's log the one line that quotes no value
// (api/internal/accumulator/resaccumulator.go, ResolveVars).
func noteUnusedVars(logged []string, at site, to *notes) {
	for _, line := range logged {
		if _, names, ok := strings.Cut(line, "well-defined vars that were never replaced: "); ok {
			to.add(at, "vars are never used: "+strings.TrimSpace(names))
		}
	}
}
