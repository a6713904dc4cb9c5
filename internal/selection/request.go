package selection

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Request is what a command asks for. The zero value is every declared overlay.
type Request struct {
	Paths     []Path
	Cluster   string
	Distro    string // of what no cluster claims
	Namespace string // where the named overlays' objects land, if the controller has said

	AllowPlain bool // a path may name plain files
	OneOverlay bool // the run is one application's deployment, which no sibling's fault may stop
	Output     bool // the run compares or writes the rendered tree
	Prune      bool
}

// A Path is one argument of a command.
type Path struct {
	Arg      string // as it was typed
	Absolute string
	Name     string // relative to the root; empty if it lies outside, or is standard input
}

// Sources are a project's files at one revision.
type Sources struct {
	Files      fs.FS
	Dir        string // the root, as an absolute path
	Config     *config.Config
	Configured bool                     // there is an ensemble.yaml
	Shown      func(name string) string // a root-relative name as the user would type it
}

// A MissingError says that something which was named is not among the files.
type MissingError struct{ error }

func (e MissingError) Unwrap() error { return e.error }

func (s Sources) isOverlay(dir string) bool {
	_, ok := render.KustomizationIn(s.Files, dir)
	return ok
}

// unreadable says why it cannot be told whether a directory is an overlay.
func (s Sources) unreadable(dir string) error {
	_, err := fs.Lstat(s.Files, path.Join(dir, "kustomization.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// isGone is true only if there is certainly no overlay there.
func (s Sources) isGone(dir string) bool {
	return !s.isOverlay(dir) && s.unreadable(dir) == nil
}

// distroOf gives the distro of a directory that no cluster claims, if it is certain.
func (r Request) distroOf(s Sources, dirName string) string {
	if r.Distro == "" && !s.Configured && slices.Contains(inventory.Distros, dirName) {
		return dirName
	}
	return r.Distro
}

func (r Request) selects(c Cluster) bool {
	return r.Cluster == "" || r.Cluster == c.Name
}

func (r Request) checkFlags(settings *config.Config) error {
	if r.Distro != "" && !slices.Contains(inventory.Distros, r.Distro) {
		return fmt.Errorf("unknown distro %q; %s", r.Distro, config.Choices(r.Distro, inventory.Distros))
	}
	if r.Cluster == "" {
		return nil
	}
	selected, ok := settings.Cluster(r.Cluster)
	switch {
	case len(settings.Clusters) == 0:
		return fmt.Errorf("unknown cluster %q: none is declared; add it to %s, or use --distro", r.Cluster, config.File)
	case !ok:
		return fmt.Errorf("unknown cluster %q in %s; %s", r.Cluster, config.File, config.Choices(r.Cluster, settings.ClusterNames()))
	default:
		return r.checkDistro(selected)
	}
}

// checkDistro refuses a --distro that would otherwise be silently ignored.
func (r Request) checkDistro(c config.Cluster) error {
	if r.Distro != "" && r.Distro != c.Distro {
		return fmt.Errorf("%s says that cluster %s is %s, but --distro says %s; drop --distro, which is for undeclared overlays",
			config.File, c.Name, c.Distro, r.Distro)
	}
	return nil
}
