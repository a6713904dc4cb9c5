package render

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// blameTime bounds the builds that only serve to place an error.
const blameTime = 5 * time.Second

// blame turns an error of Kustomize into one that names the entry at fault.
// Kustomize seldom says which that is, so this searches for the first step with
// which the build fails in the same way.
func blame(ctx context.Context, p plan, opts Options, err error) error {
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return fault
	}
	if fault := findUnwritable(err, p.inputs.all); fault != nil {
		return fault
	}
	// Kustomize parses a schema only when a later step first needs it.
	if i := slices.IndexFunc(p.layers, func(l *layer) bool { return l.spec.OpenAPI["path"] != "" }); i >= 0 &&
		strings.HasPrefix(err.Error(), "panic: invalid schema file") {
		return p.layers[i].at(manifest.Key("openapi")).errorf("the file that openapi names is not an OpenAPI document; correct it")
	}
	cause := explain(err, p.inputs.all)
	deadline := time.Now().Add(blameTime)
	gaveUp := false
	needed := sort.Search(len(p.steps), func(steps int) bool {
		gaveUp = gaveUp || time.Now().After(deadline) || ctx.Err() != nil
		if gaveUp {
			return true
		}
		_, _, err := run(p.firstSteps(steps), opts)
		return err != nil && explain(err, p.inputs.all).Error() == cause.Error()
	})
	if gaveUp || needed == 0 {
		return layerNamedIn(err, p).errorf("%w", cause)
	}
	culprit := p.steps[needed-1]
	if culprit.source == "" {
		return culprit.errorf("%w", cause)
	}
	return site{file: culprit.source}.errorf("%w (listed at %s)", cause, culprit.site)
}

var recursion = lazyregexp.New(`recursed accumulation of path '([^']*)'`)

func layerNamedIn(err error, p plan) *layer {
	for _, match := range slices.Backward(recursion().FindAllStringSubmatch(err.Error(), -1)) {
		for _, l := range p.layers {
			if l.mounted() == path.Clean(filepath.ToSlash(match[1])) {
				return l
			}
		}
	}
	return p.overlay()
}

var unwritable = lazyregexp.New(`json: unsupported (type|value)|yaml: cannot decode`)

// findUnwritable finds the key or value that has no form in JSON. Only a failure
// starts the search, because a patch may well remove such a thing.
func findUnwritable(err error, inputs []input) error {
	if !unwritable().MatchString(err.Error()) {
		return nil
	}
	for _, in := range inputs {
		if in.format > asPatch {
			continue
		}
		documents, _ := manifest.Documents(in.file, in.text) // it was parsed before
		for _, document := range documents {
			if _, err := manifest.ToJSON(document); err != nil {
				return in.place(err)
			}
			for field := range allFields(document) {
				if tag := field.Key.ShortTag(); tag != "!!str" && tag != "!!merge" {
					return in.errorAt(field.Key.Line, "a key is not text, which Kustomize cannot write; quote it")
				}
			}
		}
	}
	return nil
}
