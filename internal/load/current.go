package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// current loads a cluster as it is today. With lenient, no sibling can stop it.
func current(ctx context.Context, p *project.Project, chosen selection.Cluster, base *baseline.Baseline, lenient bool) (Cluster, error) {
	c := Cluster{Chosen: chosen, Units: make([]Unit, len(chosen.Current))}
	notes := make([]string, len(c.Units))
	err := parallel.Each(len(c.Units), p.Workers.Size(), func(i int) error {
		overlay := chosen.Current[i]
		content, err := overlayContent(ctx, p, overlay, lenient)
		if overlay.Dropped && project.DoesNotBuild(err) {
			content, err = lastGood(ctx, base, overlay)
		}
		if err != nil && lenient && !overlay.Named && ctx.Err() == nil {
			notes[i] = fmt.Sprintf("the sibling %s does not build, so its grants and classes were not seen", overlay.Path)
			content, err = project.Ready(nil, project.Loaded{}), nil
		}
		if c.Units[i] = unitOf(overlay, content); err == nil && overlay.Named && overlay.Folder != "" {
			c.Units[i].Output = content.Builds[0]
		}
		return err
	})
	if err != nil {
		return Cluster{}, err
	}
	c.Notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	if chosen.Origin == selection.Removed {
		chosen.Snapshot = config.Pattern{} // it may have gone with its cluster
	}
	if c.Facts, err = facts.Load(p.Today.Files, chosen.Cluster); err != nil {
		return Cluster{}, p.Today.ExplainMissing(err)
	}
	for _, pattern := range chosen.Context {
		contents, err := readContext(ctx, p.Today, pattern)
		// A cluster that is no longer declared may have taken its context with it.
		if err != nil && chosen.Origin == selection.Declared {
			return Cluster{}, err
		}
		c.Context = append(c.Context, contents...)
	}
	return c, nil
}

// lastGood gives what stays on a cluster of a path that does not build. Its owners go on deploying.
func lastGood(ctx context.Context, base *baseline.Baseline, overlay selection.Overlay) (*project.Content, error) {
	content, err := deployedContent(ctx, base, selection.Deployed{Overlay: overlay, Source: overlay.Path}, nil)
	if _, never := errors.AsType[*baseline.NoBuildError](err); never {
		return project.Ready(nil, project.Loaded{}), nil
	}
	return content, err
}

func unitOf(overlay selection.Overlay, content *project.Content) Unit {
	unit := Unit{Name: overlay.Path, Source: overlay.Path, Namespace: overlay.Namespace, Folder: overlay.Folder, Named: overlay.Named, Content: content}
	if overlay.Chart != (selection.Chart{}) && content != nil && len(content.Builds) > 0 {
		made := content.Builds[0].Chart
		unit.Chart, unit.ChartName, unit.ChartParts = true, made.Name, made.Parts
	}
	return unit
}

// overlayContent builds a named overlay. A sibling is read from the rendered tree, if it has output.
func overlayContent(ctx context.Context, p *project.Project, overlay selection.Overlay, lenient bool) (*project.Content, error) {
	if !overlay.Named && overlay.Folder != "" {
		rendered, err := readOutput(p.Today.Files.Store, overlay.Folder)
		switch {
		case err != nil && !lenient:
			return nil, err
		case err != nil || len(rendered.Files) == 0:
		case lenient:
			if _, err := rendered.Load(); err == nil {
				return rendered, nil
			}
		default:
			select {
			case <-p.CacheMissed():
				_, _ = rendered.Load() // while Kustomize builds; whoever needs the objects meets the error again
			default:
			}
			return rendered, nil
		}
	}
	built, err := p.Today.BuildRecipe(ctx, overlay.Recipe())
	if err != nil && overlay.Chart != (selection.Chart{}) {
		return nil, fmt.Errorf("%s: %w", overlay.Path, err) // Helm's error names only the release
	} else if err != nil {
		return nil, err
	}
	return built.Content, nil
}

func readOutput(store source.Store, dir string) (*project.Content, error) {
	files, err := tree.Manifests(store, dir)
	return project.Lazy(files, func() (all project.Loaded, err error) {
		for _, file := range files {
			name := source.Join(dir, file.Name)
			data, err := store.Content(name)
			if err == nil {
				err = all.Add(&project.File{Name: name, Data: data})
			}
			if err != nil {
				return all, fmt.Errorf("%w\nIt is a sibling's output: `ensemblectl render` with no overlay writes it again", err)
			}
		}
		return all, nil
	}), err
}

func readContext(ctx context.Context, at *project.Revision, pattern config.Pattern) (contents []*project.Content, err error) {
	matches, err := pattern.Expand(at.Files)
	if err != nil {
		return nil, at.ExplainMissing(err)
	}
	for _, match := range matches {
		if at.IsOverlay(match) {
			built, err := at.Build(ctx, match)
			if err != nil {
				return contents, err
			}
			contents = append(contents, built.Content)
			continue
		}
		files, err := readManifests(at.Files, match, "")
		if err != nil {
			return contents, err
		}
		digests, sources := make([]tree.File, len(files)), make([]string, len(files))
		for i, file := range files {
			sources[i], _, _ = at.Files.Resolve(file.Name) // Git's attributes are those of a link's target
			digests[i] = tree.File{Name: file.Arg + ":" + file.Name, Digest: gitfs.BlobID(file.Data)}
		}
		content := project.Lazy(digests, func() (all project.Loaded, err error) {
			for _, file := range files {
				if err := all.Add(file); err != nil && !isUnrelated(file, err) {
					return all, err
				}
			}
			return all, nil
		})
		content.Sources, contents = sources, append(contents, content)
	}
	return contents, nil
}
