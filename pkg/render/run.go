package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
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

	defer s.divertGlobals()()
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
		return nil, nil, err
	}
	for _, resource := range built.Resources() {
		if err := p.restoreOrigins(resource); err != nil {
			return nil, nil, err
		}
		if err := setManagedBy(resource, &p.layers[0].spec); err != nil {
			return nil, nil, err
		}
		object, err := encode(&resource.RNode, p.numbers)
		if err != nil {
			return nil, nil, err
		}
		objects = append(objects, object)
	}
	return objects, s.logged, nil
}

// A stage is all of the world that Kustomize sees: its file system, its network
// and its log.
type stage struct {
	filesys.FileSystem // nil: a build calls only CleanedAbs and ReadFile

	plan   *plan
	queued map[string][][]byte // kustomizations, one for each use: charts differ by inherited namespace
	logged []string
}

func (s *stage) divertGlobals() (restore func()) {
	stderr, logger, transport, limit := os.Stderr, log.Writer(), http.DefaultTransport, jsonpatch.AccumulatedCopySizeLimit
	// Kustomize prints deprecations there; a nil file fails each write harmlessly.
	os.Stderr = nil
	log.SetOutput(s)
	http.DefaultTransport, jsonpatch.AccumulatedCopySizeLimit = s, maxCopySize
	return func() {
		os.Stderr = stderr
		log.SetOutput(logger)
		http.DefaultTransport, jsonpatch.AccumulatedCopySizeLimit = transport, limit
	}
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

// RoundTrip refuses every request: whatever may be fetched is in the plan.
func (*stage) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errUnvetted
}

// Write takes a line of the standard logger, and turns log.Fatal into a panic
// before it can end the process.
func (s *stage) Write(line []byte) (int, error) {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "log.Fatal") {
			panic("fatal")
		}
	}
	// Other lines may quote values.
	if _, names, ok := strings.Cut(string(line), "well-defined vars that were never replaced: "); ok {
		s.logged = append(s.logged, "vars are never used: "+strings.TrimSpace(names))
	}
	return len(line), nil
}
