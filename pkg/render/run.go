package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// maxCopySize bounds what the copy operations of one JSON patch add to an object.
const maxCopySize = 2 << 20

var errUnvetted = errors.New("not in the plan")

// run has Kustomize build the plan. Its error is Kustomize's own, and may quote
// anything: only [plan.blame] makes it fit to show.
func (p *plan) run() (objects []manifest.Object, logged []string, err error) {
	s := &stage{plan: p, queued: map[string][][]byte{}}
	commute := p.labelsCommute()
	for _, l := range p.layers {
		spec := l.vetted()
		if commute {
			foldLabels(spec)
		}
		text, err := json.Marshal(spec)
		if err != nil {
			return nil, nil, err
		}
		name := path.Join(l.mounted(), l.name)
		s.queued[name] = append(s.queued[name], text)
	}
	if p.fullSchema {
		useFullSchema()
	} else {
		useMergeSchema()
	}

	defer func(limit int64) { jsonpatch.AccumulatedCopySizeLimit = limit }(jsonpatch.AccumulatedCopySizeLimit)
	jsonpatch.AccumulatedCopySizeLimit = maxCopySize
	build := func() { objects, err = p.kustomize(s) }
	if p.opts.Isolate == nil {
		build()
		return objects, nil, err
	}
	for _, line := range p.opts.Isolate(errUnvetted, build) {
		// Other lines may quote values.
		if _, names, ok := strings.Cut(line, "well-defined vars that were never replaced: "); ok {
			logged = append(logged, "vars are never used: "+strings.TrimSpace(names))
		}
	}
	return objects, logged, err
}

func (p *plan) kustomize(s *stage) (objects []manifest.Object, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified     // as the command does
	options.LoadRestrictions = types.LoadRestrictionsNone // the plan is confined to the root instead
	built, err := krusty.MakeKustomizer(options).Run(s, filepath.FromSlash(p.layers[0].mounted()))
	if err != nil {
		return nil, err
	}
	for _, resource := range built.Resources() {
		if err := p.restoreOrigins(resource); err != nil {
			return nil, err
		}
		if err := setManagedBy(resource, &p.layers[0].spec); err != nil {
			return nil, err
		}
		object, err := encode(&resource.RNode, p.numbers)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// A stage is all of the world that Kustomize sees: its file system.
type stage struct {
	filesys.FileSystem // nil: a build calls only CleanedAbs and ReadFile

	plan   *plan
	queued map[string][][]byte // kustomizations, one for each use: charts differ by inherited namespace
}

// ReadFile serves a vetted file.
func (s *stage) ReadFile(name string) ([]byte, error) {
	name = filepath.ToSlash(name)
	if queue := s.queued[name]; len(queue) > 0 {
		s.queued[name] = queue[1:]
		return queue[0], nil
	}
	if text, ok := s.plan.files[name]; ok {
		return text, nil
	}
	if s.plan.dirs[name] != "" || slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		return nil, fs.ErrNotExist
	}
	return nil, errUnvetted
}

// CleanedAbs resolves a vetted directory.
func (s *stage) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	dir, ok := s.plan.dirs[filepath.ToSlash(name)]
	if !ok {
		return "", "", fs.ErrNotExist
	}
	return filesys.ConfirmedDir(filepath.FromSlash(dir)), "", nil
}
