package hosts

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func checkFlux(folder Folder, ignore *SourceIgnore) error {
	if len(folder.Hooks) == 0 {
		return ignore.Check(folder.Dir, folder.Files)
	}
	var list strings.Builder
	for _, hook := range folder.Hooks {
		fmt.Fprintf(&list, "\n  %s (%s)", hook.ID, hook.Event)
	}
	return fmt.Errorf("%s: Flux would apply these Helm hooks at once, though Helm keeps them for a test, a rollback or an uninstall:%s\n"+
		"Set `skipTests: true` on the chart to drop its tests, and remove any other with a `$patch: delete` patch; or declare `controller: argocd`",
		folder.Overlay, list.String())
}

// A Hook is an object that Helm would not create in an install or an upgrade.
// Flux knows no hooks in plain manifests, so it would run an uninstall's clean-up on a live release.
type Hook struct {
	manifest.ID
	Event string
}

var (
	deployEvents = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}
	otherEvents  = []string{"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}
)

func untimelyHook(object manifest.Object) (hook Hook, found bool) {
	const key = "helm.sh/hook"
	if !bytes.Contains(object.JSON, []byte(`"`+key+`"`)) {
		return Hook{}, false
	}
	annotations := fields[struct {
		Metadata struct{ Annotations map[string]string }
	}](object).Metadata.Annotations
	if strings.EqualFold(annotations["kustomize.toolkit.fluxcd.io/reconcile"], "disabled") ||
		strings.EqualFold(annotations["kustomize.toolkit.fluxcd.io/ssa"], "ignore") {
		return Hook{}, false // Flux never applies it
	}
	for event := range strings.SplitSeq(annotations[key], ",") {
		event = strings.ToLower(strings.TrimSpace(event))
		if slices.Contains(deployEvents, event) {
			return Hook{}, false
		}
		if !found && slices.Contains(otherEvents, event) {
			hook, found = Hook{object.ID, event}, true
		}
	}
	return hook, found
}

// A SourceIgnore knows which files Flux's source controller leaves out of a repository.
type SourceIgnore struct {
	ignore *artifact.Ignore
	root   string
}

// NewSourceIgnore takes the top of the repository, where Flux starts, and the root's path in it.
func NewSourceIgnore(top fs.FS, root string) *SourceIgnore {
	ignore := artifact.NewIgnore(top, artifact.Spec{})
	if path.Clean(root) != "." {
		ignore.Label = "the repository's "
	}
	return &SourceIgnore{ignore: ignore, root: root}
}

// Check refuses a folder, named from the root, of which Flux would not deploy every file.
func (s *SourceIgnore) Check(dir string, files []tree.File) error {
	fromTop := path.Join(s.root, dir)
	if !s.ignore.HasPatterns(fromTop) {
		// No default can match a rendered file's name, so only the folder is at stake.
		files = files[:min(len(files), 1)]
	}
	for _, file := range files {
		if origin, err := s.ignore.Excludes(path.Join(fromTop, file.Name), false); err != nil {
			return err
		} else if origin != "" {
			return fmt.Errorf("%s: Flux would silently leave this out, by %s; change that pattern or the overlay's `output:`, "+
				"or declare `controller: argocd`", path.Join(dir, file.Name), origin)
		}
	}
	return nil
}
