package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// load gives each member of a cluster its content, and reads the cluster's context.
func (r *run) load(ctx context.Context, c *cluster) error {
	err := each(len(c.members), r.pool.Size(), func(i int) (err error) {
		switch m := c.members[i]; {
		case m.plain:
			err = m.takePlain(r.opts.Paths)
		case m.named:
			m.content, err = r.build(ctx, m.path)
		default:
			if m.content, err = r.sibling(ctx, m); err == nil && r.builds.anyMissed() {
				_, _ = m.content.load() // while Kustomize builds; judge meets the error again
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, pattern := range c.Context {
		// A cluster that is no longer declared may have taken its context with it.
		if err := r.loadContext(ctx, c, pattern); err != nil && !c.standIn {
			return err
		}
	}
	return r.loadPrevious(c)
}

func (r *run) loadPrevious(c *cluster) (err error) {
	current := byPath(c.members)
	for _, m := range c.previous {
		if m.content, err = r.deployed(m, current[m.path]); err != nil {
			return err
		}
	}
	if plain := current[plainName]; plain != nil {
		c.preferPlain(plain)
	}
	return nil
}

func (m *member) takePlain(args []string) error {
	if len(m.read.objects) == 0 {
		return fmt.Errorf("%s: holds no Kubernetes object, so there is nothing to lint; check the path, or the command that fed it",
			strings.Join(args, ", "))
	}
	m.content = lazily(nil, func() (loaded, error) { return m.read, nil })
	return nil
}

// preferPlain lets plain files stand for the cluster's objects of the same
// identity, as in `kustomize build | ensemblectl lint --cluster prod -`.
func (c *cluster) preferPlain(plain *member) {
	redefined := map[manifest.ID]bool{}
	for _, object := range plain.read.objects {
		redefined[object.ID] = true
	}
	for _, m := range slices.Concat(c.members, c.previous) {
		if !m.named {
			m.content = m.content.without(redefined)
		}
	}
}

// sibling reads an overlay from the rendered tree, or builds it if it has no output.
func (r *run) sibling(ctx context.Context, m *member) (*content, error) {
	rendered, err := readFolder(r.files.Store, m.folder)
	if r.verb != printing {
		if err != nil || len(rendered.files) > 0 {
			return rendered, err
		}
		return r.build(ctx, m.path)
	}

	if err == nil && len(rendered.files) > 0 {
		if _, err := rendered.load(); err == nil {
			return rendered, nil
		}
	}
	built, err := r.build(ctx, m.path)
	if err != nil && ctx.Err() == nil {
		r.note("the sibling %s does not build, so its grants and classes were not seen", m.path)
		return lazily(nil, func() (loaded, error) { return loaded{}, nil }), nil
	}
	return built, err
}

func readFolder(store source.Store, dir string) (*content, error) {
	files, err := tree.Manifests(store, dir)
	return lazily(files, func() (all loaded, err error) {
		for _, file := range files {
			name := source.Join(dir, file.Name)
			data, err := store.Content(name)
			if err == nil {
				err = all.add(&document{name: name, content: data})
			}
			if err != nil {
				return all, fmt.Errorf("%w\nIt is a sibling's output: `ensemblectl render` with no overlay writes it again", err)
			}
		}
		return all, nil
	}), err
}

func (r *run) loadContext(ctx context.Context, c *cluster, pattern config.Pattern) error {
	matches, err := pattern.Expand(r.files)
	if err != nil {
		return r.adviseStaging(err)
	}
	for _, match := range matches {
		if r.isOverlay(match) {
			built, err := r.build(ctx, match)
			if err != nil {
				return err
			}
			c.context = append(c.context, built)
			continue
		}
		documents, err := readManifests(r.files, match, "")
		if err != nil {
			return err
		}
		files := make([]tree.File, len(documents))
		for i, file := range documents {
			files[i] = tree.File{Name: file.arg + ":" + file.name, Digest: gitfs.BlobID(file.content)}
		}
		c.context = append(c.context, lazily(files, func() (all loaded, err error) {
			for _, file := range documents {
				if err := all.add(file); err != nil && !file.isBystander(err) {
					return all, err
				}
			}
			return all, nil
		}))
	}
	return nil
}
