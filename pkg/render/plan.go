package render

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A plan is everything that one build reads, checked and held in memory. Once
// [makePlan] has returned it, nothing changes it.
type plan struct {
	layers []*layer // in the order in which Kustomize loads them
	steps  []step   // in the order in which Kustomize takes them
	files  mountedFiles
	inputs inputSet

	generators []manifest.Generator // that are skipped
	volatile   bool                 // see [Result]
	demands    Demands
	notes      notes
	charted    map[[2]string]bool // the kind and name of each object in the output of a chart
}

// A step is one entry of a list in a kustomization, such as a resource or a patch.
type step struct {
	site
	source string // the file that the entry names, if it names one

	layer *layer
	field kustomization.Field
	index int
}

func (p plan) overlay() *layer { return p.layers[0] }

// firstSteps returns a plan whose kustomizations list only the first so many steps.
func (p plan) firstSteps(count int) plan {
	copies := map[*layer]*layer{}
	p.layers = slices.Clone(p.layers)
	for i, l := range p.layers {
		p.layers[i] = new(*l)
		copies[l] = p.layers[i]
	}
	for _, later := range p.steps[count:] {
		later.field.Truncate(&copies[later.layer].spec, later.index)
	}
	p.steps = p.steps[:count]
	return p
}

// notes are remarks that do not fail a build, each made once.
type notes []string

func (n *notes) add(at site, text string) {
	if note := at.String() + ": " + text; !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
