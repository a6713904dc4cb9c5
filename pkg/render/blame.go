package render

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// blameTime bounds the builds that only serve to place an error.
const blameTime = 5 * time.Second

// blame turns an error of Kustomize into one that names the entry at fault.
// Kustomize seldom says which that is, so this searches for the first step with
// which the build fails in the same way.
func (p *plan) blame(err error) error {
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return fault
	}
	if fault := p.findUnwritable(err); fault != nil {
		return fault
	}
	// Kustomize parses a schema only when a later step first needs it.
	if i := slices.IndexFunc(p.layers, func(l *layer) bool { return l.spec.OpenAPI["path"] != "" }); i >= 0 &&
		strings.HasPrefix(err.Error(), "panic: invalid schema file") {
		return p.layers[i].at(manifest.Key("openapi")).errorf("the file that openapi names is not an OpenAPI document; correct it")
	}
	cause := p.explain(err)
	deadline := time.Now().Add(blameTime)
	gaveUp := false
	needed := sort.Search(len(p.steps), func(steps int) bool {
		gaveUp = gaveUp || time.Now().After(deadline) || p.ctx.Err() != nil
		if gaveUp {
			return true
		}
		err := p.runFirst(steps)
		return err != nil && p.explain(err) == cause
	})
	typed := errors.New(cause)
	if cause == pluginRefusal {
		typed = &PluginError{}
	}
	if gaveUp || needed == 0 {
		return p.layerNamedIn(err).errorf("%w", typed)
	}
	culprit := p.steps[needed-1]
	if culprit.source == "" {
		return culprit.errorf("%w", typed)
	}
	return site{file: culprit.source}.errorf("%w (listed at %s)", typed, culprit.site)
}

// runFirst builds with only the first so many steps.
func (p *plan) runFirst(steps int) error {
	whole := make([]types.Kustomization, len(p.layers))
	for i, l := range p.layers {
		whole[i] = l.spec
	}
	for _, later := range slices.Backward(p.steps[steps:]) {
		later.omit()
	}
	_, _, err := p.run()
	for i, l := range p.layers {
		l.spec = whole[i]
	}
	return err
}

var recursion = lazyregexp.New(`recursed accumulation of path '([^']*)'`)

func (p *plan) layerNamedIn(err error) *layer {
	for _, match := range slices.Backward(recursion().FindAllStringSubmatch(err.Error(), -1)) {
		for _, l := range p.layers {
			if l.mounted() == path.Clean(filepath.ToSlash(match[1])) {
				return l
			}
		}
	}
	return p.layers[0]
}

var unwritable = lazyregexp.New(`json: unsupported (type|value)|yaml: cannot decode`)

// findUnwritable finds the key or value that has no form in JSON. Only a failure
// starts the search, because a patch may well remove such a thing.
func (p *plan) findUnwritable(err error) error {
	if !unwritable().MatchString(err.Error()) {
		return nil
	}
	for _, in := range p.inputs {
		if in.role > asPatch {
			continue
		}
		documents, _ := manifest.Documents(in.file, in.text) // vetted before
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
