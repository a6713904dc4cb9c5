// Package render builds a Kustomize overlay into objects, with the bytes that
// `kustomize build` prints.
//
// A build has three stages. makePlan walks the kustomizations and reads, fetches
// or inflates everything they name, confined to the root and within limits. run
// has Kustomize build those checked copies in memory, so Kustomize itself opens
// no file, makes no connection and starts no program. If that fails, blame finds
// the entry at fault.
//
// Comments cite Kustomize's source by its path in kubernetes-sigs/kustomize.
//
// Kustomize keeps its state in globals and cannot be cancelled. Builds in one
// process therefore take turns, and only a child process can bound their time
// and memory. Build sources that you do not trust only in such a process, and
// with [Options.Isolate].
package render

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Options say what a build may do besides reading files under the root.
type Options struct {
	Remote []string // URL prefixes that may be fetched
	Helm   bool     // whether helmCharts may run the helm program

	AllowEmpty bool // a build without objects is no error
	// SkipGenerators builds the rest if a generator is a program. The result lists them, and is not Kustomize's.
	SkipGenerators bool
	// SkipRefused builds the rest if a chart or a remote resource is not allowed. The result is not Kustomize's.
	SkipRefused bool
	// Wanted, if set, spares the objects that it refuses from being encoded. They have only their IDs.
	Wanted func(manifest.ID) bool `json:"-"`

	Mirrors  map[string]string // where to fetch a prefix from instead: a URL, or a directory in the root
	Store    fetch.Store       `json:"-"` // where what was fetched is kept
	Mirrored fs.FS             `json:"-"` // has the mirror directories, if the build is of other files than the root's
	Spare    fs.FS             `json:"-"` // has the mirror directories that the root lacks, if set

	// Isolate calls kustomize, and returns the lines that it logged. Meanwhile it
	// must fail the default HTTP transport with offline, and turn log.Fatal into a
	// panic. Without it Kustomize may print, end the process, and download a URL
	// that a patch writes into a plugin's configuration. A worker sets it.
	Isolate func(offline error, kustomize func()) (logged []string) `json:"-"`
}

// NewClient returns a client that fetches as the options say, for the root fsys.
func (o Options) NewClient(fsys fs.FS) *fetch.Client {
	client := fetch.New(o.Remote)
	client.Store, client.Mirrors, client.Root, client.Spare = o.Store, o.Mirrors, fsys, o.Spare
	if o.Mirrored != nil {
		client.Root = o.Mirrored
	}
	return client
}

// A Result is a built overlay.
type Result struct {
	Objects    []manifest.Object // in Kustomize's order
	Notes      []string          // deprecations and the like, each naming its file
	Volatile   bool              // holds what was fetched and may move, so it must not be cached
	RanHelm    bool              // holds the helm program's output, which may differ from run to run
	Copied     []manifest.Copy   // out of Secrets, which Objects may lack
	Targets    []Target          // of the patches, images and replacements
	Chart      Chart
	Generators []manifest.Generator // that were skipped
	Demands    Demands
}

// Demands are what a build takes that `kustomize build` or Argo CD allows only if told to.
type Demands struct {
	Outside  string // says which kustomization first reads which file outside its own directory
	Inflates string // the first kustomization that has a chart
	Bytes    int64  // of the manifests, if the build is of a plain directory
}

// A Chart says which of a result's objects Helm made.
type Chart struct {
	Name  string // empty for helmCharts
	Parts map[manifest.ID]manifest.ChartPart
	// Guessed holds the objects that only an upgrade makes, and that may depend on the live cluster.
	Guessed map[manifest.ID]bool
	// Hidden gives the text that each variable in the objects stands for. It came from a Secret.
	Hidden map[string]string
}

// turn guards Kustomize's globals, and ours that mirror them.
var turn sync.Mutex

// Build renders the overlay, a slash-separated directory in fsys. It reads only
// through fsys, and follows symbolic links itself, so fsys should implement
// [fs.ReadLinkFS] if it has any.
//
// An error is a [*manifest.Error] that names the entry at fault. It may wrap a
// [*HelmNotAllowedError], a [*PluginError] or one of package fetch's errors; if
// not, the sources do not build. No error quotes a value that could be a
// Secret's. A build without objects is an error.
func Build(ctx context.Context, fsys fs.FS, overlay string, opts Options) (*Result, error) {
	turn.Lock()
	defer turn.Unlock()

	p, err := makePlan(ctx, fsys, overlay, opts)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	var logged []string
	seen := watch(func() { objects, logged, err = run(p, opts) })
	if err != nil {
		return nil, p.blameGenerator(blame(ctx, p, opts, err), err)
	}
	if len(objects) == 0 && !opts.AllowEmpty && len(p.generators) == 0 {
		return nil, p.overlay().errorf("builds no objects; list some under resources, or remove the overlay")
	}
	targets := targetsOf(p, seen)
	for i := range targets {
		targets[i].Matched = targets[i].Matched || opts.SkipRefused // it may match what was skipped
	}
	remarks := slices.Clone(p.notes)
	noteUnusedVars(logged, p.overlay().site, &remarks)
	return &Result{
		Objects: objects, Notes: remarks, Volatile: p.volatile, RanHelm: p.demands.Inflates != "", Copied: copiedSecrets(p.inputs.all), Targets: targets,
		Chart: p.chartOf(objects), Generators: p.generators, Demands: p.demands,
	}, nil
}

// KustomizationIn returns the path of the kustomization file in dir, if any.
func KustomizationIn(fsys fs.FS, dir string) (file string, ok bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file = path.Join(dir, name)
		if info, err := fs.Lstat(fsys, file); err == nil && !info.IsDir() {
			return file, true
		}
	}
	return "", false
}
