package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/ensemblectl/ensemblectl/internal/tree"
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

// An ignorePattern is one of Flux's, with where it was written.
type ignorePattern struct {
	gitignore.Pattern
	origin string
}

// A SourceIgnore knows which files Flux's source controller leaves out of a repository.
type SourceIgnore struct {
	top               fs.FS
	root              string
	always, byDefault []ignorePattern
	patterns          map[string][]ignorePattern // by directory, with those of its parents
}

// NewSourceIgnore reads .sourceignore files as they are needed. Flux starts at
// the top of the repository, so it takes that, and the root's path in it.
func NewSourceIgnore(top fs.FS, root string) *SourceIgnore {
	builtIn := func(lists ...string) []ignorePattern {
		return readPatterns("its built-in list", nil, strings.ReplaceAll(strings.Join(lists, ","), ",", "\n"))
	}
	return &SourceIgnore{
		top: top, root: root, patterns: map[string][]ignorePattern{},
		always:    builtIn(sourceignore.ExcludeVCS),
		byDefault: builtIn(sourceignore.ExcludeVCS, sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra),
	}
}

// Check refuses a folder, named from the root, of which Flux would not deploy every file.
func (s *SourceIgnore) Check(dir string, files []tree.File) error {
	fromTop := path.Join(s.root, dir)
	patterns, err := s.patternsIn(fromTop)
	if err != nil {
		return err
	}
	// A user's patterns replace the defaults, as in Flux's SourceIgnoreFilter.
	builtIn := s.always
	if len(patterns) == 0 {
		// No default can match a rendered file's name, so only the folder is at stake.
		builtIn, files = s.byDefault, files[:min(len(files), 1)]
	}
	patterns = slices.Concat(builtIn, patterns)
	for _, file := range files {
		if origin := excludedBy(patterns, path.Join(fromTop, file.Name)); origin != "" {
			return fmt.Errorf("%s: Flux would silently leave this out, by %s; change that pattern or the overlay's `output:`, "+
				"or declare `controller: argocd`", path.Join(dir, file.Name), origin)
		}
	}
	return nil
}

// excludedBy names the pattern that leaves a file out, if one does. The last match decides.
func excludedBy(patterns []ignorePattern, file string) string {
	parts := strings.Split(file, "/")
	for _, pattern := range slices.Backward(patterns) {
		switch pattern.Match(parts, false) {
		case gitignore.Exclude:
			return pattern.origin
		case gitignore.Include:
			return ""
		}
	}
	return ""
}

func (s *SourceIgnore) patternsIn(dir string) (patterns []ignorePattern, err error) {
	if known, ok := s.patterns[dir]; ok {
		return known, nil
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
		if patterns, err = s.patternsIn(path.Dir(dir)); err != nil {
			return nil, err
		}
	}
	file := path.Join(dir, sourceignore.IgnoreFile)
	content, err := fs.ReadFile(s.top, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if path.Clean(s.root) != "." {
		file = "the repository's " + file
	}
	s.patterns[dir] = slices.Concat(patterns, readPatterns(file, domain, string(content)))
	return s.patterns[dir], nil
}

// readPatterns gives Flux one line at a time, so that an error can quote it.
func readPatterns(origin string, domain []string, text string) (patterns []ignorePattern) {
	for line := range strings.Lines(text) {
		for _, pattern := range sourceignore.ReadPatterns(strings.NewReader(line), domain) {
			patterns = append(patterns, ignorePattern{pattern, strings.TrimSpace(line) + " in " + origin})
		}
	}
	return patterns
}
