package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// The limits on one build, beside those of package manifest on each file.
const (
	maxLayers    = 2_000     // kustomizations, counted once for each use
	maxBuildSize = 256 << 20 // bytes read, counted likewise
)

// Kustomize sees the root at rootMount, and beside it a numbered mount for each
// thing that has no path there, such as a fetched base.
const (
	rootMount  = "/root"
	extraMount = "/.ensemblectl-mount-"
)

// A plan is everything that one build reads, vetted and held in memory.
type plan struct {
	ctx    context.Context
	opts   Options
	client *fetch.Client

	layers []*layer          // in the order in which Kustomize loads them
	steps  []step            // in the order in which Kustomize takes them
	files  map[string][]byte // by the path that Kustomize asks for
	dirs   map[string]string // from that path to the real one
	mounts []mount

	inputs     []input
	numbers    numbers
	size       int
	objects    int
	fullSchema bool
	volatile   bool
	notes      []string
}

func newPlan(ctx context.Context, opts Options) *plan {
	return &plan{
		ctx: ctx, opts: opts,
		files: map[string][]byte{}, dirs: map[string]string{}, client: fetch.New(opts.Remote), numbers: numbers{},
	}
}

// A site is a place in a source file. Its line is 0 for the whole file.
type site struct {
	file string
	line int
}

func (s site) String() string {
	if s.line == 0 {
		return s.file
	}
	return s.file + ":" + strconv.Itoa(s.line)
}

// errorf places an error here. As with [fmt.Errorf], %w keeps a cause's type.
func (s site) errorf(format string, args ...any) *manifest.Error {
	err := fmt.Errorf(format, args...)
	return &manifest.Error{File: s.file, Line: s.line, Cause: err.Error(), Err: errors.Unwrap(err)}
}

// A step is one entry of a list in a kustomization, such as a resource or a patch.
type step struct {
	site
	source string // the file that the entry names, if it names one
	omit   func() // takes the entry out of its layer
}

// An input is the content of a file, or of a string that stands for one.
type input struct {
	site // for a string, the line of its kustomization; else line 0
	role role
	text []byte

	secret bool   // it generates a Secret
	key    string // under which a generator stores the file
}

// A mount stands for a reference that Kustomize cannot follow as written.
type mount struct {
	origin   func() *resource.Origin // what Kustomize would record for the reference
	inflated bool                    // holds a chart's output
}

// addMount returns the path of a new mount.
func (p *plan) addMount(m mount) string {
	p.mounts = append(p.mounts, m)
	return extraMount + strconv.Itoa(len(p.mounts)-1)
}

// standIn serves content under a path of its own, and returns the reference
// that leads there from the layer.
func (p *plan) standIn(from *layer, ref string, content []byte) string {
	name := p.addMount(mount{origin: func() *resource.Origin { return from.origin().Append(ref) }})
	p.files[name] = content
	return from.referenceTo(name)
}

func (p *plan) note(at site, text string) {
	if note := at.String() + ": " + text; !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// spend counts what is read against the limit for the build.
func (p *plan) spend(at site, size int) error {
	if p.size += size; p.size > maxBuildSize {
		return at.errorf("the build reads more than the limit of %d MiB; split the overlay", maxBuildSize>>20)
	}
	return context.Cause(p.ctx)
}

func (p *plan) addOverlay(root *tree, overlay string) error {
	at := site{file: overlay}
	dir, err := root.find(".", overlay)
	if err != nil {
		return at.errorf("%v", err)
	}
	if !dir.mode.IsDir() {
		return at.errorf("is a file; name the directory that holds the kustomization")
	}
	return p.addLayer(at, &layer{tree: root, dir: dir.name})
}

// addBase vets a directory that a layer names, and what lies under it.
func (p *plan) addBase(at site, base *layer, written string) error {
	for above := base.parent; above != nil; above = above.parent {
		switch {
		case above.tree.url == base.tree.url && above.tree.ref == base.tree.ref && above.dir == base.dir:
			return at.errorf("cycle of bases: %s includes itself; remove this entry", base.tree.display(base.dir))
		case strings.HasPrefix(above.mounted(), base.mounted()+"/"):
			return at.errorf("cycle of bases, as Kustomize sees it: %s holds %s, which includes it; move the base to a directory of its own",
				base.tree.display(base.dir), above.tree.display(above.dir))
		}
	}
	p.dirs[path.Join(base.tree.mount, written)] = base.mounted()
	return p.addLayer(at, base)
}

func (p *plan) addLayer(at site, l *layer) error {
	if len(p.layers) == maxLayers {
		return at.errorf("the build includes more than the limit of %d kustomizations; split the overlay", maxLayers)
	}
	p.layers = append(p.layers, l)
	p.dirs[l.mounted()] = l.mounted()
	if err := p.readKustomization(at, l); err != nil {
		return err
	}
	if len(p.steps) > 0 {
		p.steps[len(p.steps)-1].source = l.file
	}
	return p.vetFields(l)
}
