// Package adopt writes the first ensemble.yaml of an existing repository.
//
// It follows the Flux and Argo CD objects that nothing else deploys. Where those
// do not say, it groups the overlays that nothing else uses by their layout. It never
// overwrites a file, guesses a distro, or allows a build to fetch or to run Helm unasked.
package adopt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// ContextFile holds what the rules need of a dump. It lies beside ensemble.yaml,
// since a controller would apply it from a cluster's directory.
const ContextFile = "ensemble.context.yaml"

// Options are what the user said.
type Options struct {
	Dir     string      // the working directory, absolute
	Distro  string      // for the clusters whose directories name none
	Dump    *facts.Dump // nil if there is none
	Cluster string      // the cluster that the dump is of, where there are several
	Allow   render.Options
}

// A Result says what was written, and what was left out of it.
type Result struct {
	Root     string
	Files    []string // relative to the root; empty if nothing was written
	Output   string
	Branch   string // empty if the clone does not show which is deployed
	Allow    render.Options
	Clusters []Cluster
	Omitted  []Omission
	Notes    []string

	Repository     []string       // the URLs by which controllers know it
	Lacking        render.Options // what the controllers' units need beyond Allow
	LackingOmitted []string       // the prefixes that the omitted overlays need
	Blocked        bool           // an entry point needs what is lacking
}

// A Cluster is one cluster of the new file.
type Cluster struct {
	config.Cluster // as written, with globs

	Members []string // the overlays that those entries name
	Alone   bool     // made for one overlay, whose cluster the layout does not show

	Renderable []string // globs of the overlays that its controller deploys
}

// Init writes ensemble.yaml at the top of the Git work tree, or else in the
// working directory. With an error, the result still lists what was left out.
func Init(ctx context.Context, opts Options) (*Result, error) {
	result := &Result{Root: opts.Dir, Allow: opts.Allow}
	if opts.Distro != "" && !isDistro(opts.Distro) {
		return result, fmt.Errorf("--distro: unknown distro %q; %s", opts.Distro, config.Choices(opts.Distro, inventory.Distros))
	}
	if opts.Cluster != "" && opts.Dump == nil {
		return result, errors.New("--cluster says which cluster the --from file is of; pass --from too, or neither")
	}
	top, inGit := gitfs.Top(opts.Dir)
	if inGit {
		result.Root = top
	}
	if err := refuseExisting(opts.Dir, result.Root); err != nil {
		return result, err
	}
	root, err := os.OpenRoot(result.Root)
	if err != nil {
		return result, err
	}
	defer root.Close()

	allowed := config.Default()
	allowed.Remote, allowed.Helm, allowed.Mirrors = opts.Allow.Remote, opts.Allow.Helm, opts.Allow.Mirrors
	p, err := project.Open(ctx, project.Root{Dir: result.Root, GitTop: top, Working: opts.Dir}, project.Options{Defaults: allowed, NoCache: true})
	if err != nil {
		return result, err
	}
	defer p.Close()

	if err := result.plan(ctx, p, root.FS(), opts); err != nil {
		return result, err
	}
	if inGit {
		if result.Branch, err = gitfs.DefaultBranch(ctx, p.Repo); err != nil {
			return result, err
		}
		result.Notes = append(result.Notes, branchNote(result.Branch))
	}
	return result, result.write(root, opts.Dump)
}

// refuseExisting looks for a configuration from dir up to the root.
func refuseExisting(dir, root string) error {
	for name := config.File; ; dir, name = filepath.Dir(dir), "../"+name {
		if _, err := os.Lstat(filepath.Join(dir, config.File)); err == nil {
			return alreadyExists(name)
		}
		if dir == root || dir == filepath.Dir(dir) {
			return nil
		}
	}
}

func alreadyExists(name string) error {
	return fmt.Errorf("%s: already exists, and init never overwrites; edit it, or move it away to start again", name)
}

// write creates the files, or none of them.
func (r *Result) write(root *os.Root, dump *facts.Dump) error {
	text := r.configText()
	if _, err := config.Parse(text); err != nil {
		return fmt.Errorf("cannot declare these overlays: %w", err)
	}
	if dump != nil && len(dump.Context) > 0 {
		objects, err := dump.ContextText()
		if err != nil {
			return err
		}
		if err := r.create(root, ContextFile, objects); err != nil {
			return err
		}
	}
	return r.create(root, config.File, text)
}

// create writes a new file. If that fails, it removes all that this run made.
func (r *Result) create(root *os.Root, name string, content []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		r.Files = slices.Insert(r.Files, 0, name)
		_, err = file.Write(content)
		err = errors.Join(err, file.Close())
	}
	if errors.Is(err, fs.ErrExist) {
		err = alreadyExists(name)
	}
	if err != nil {
		for _, made := range r.Files {
			err = errors.Join(err, root.Remove(made))
		}
		r.Files = nil
	}
	return err
}
