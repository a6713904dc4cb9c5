package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// locate gives each finding its place in the sources. A clean run does nothing here.
func (r *run) locate(ctx context.Context, findings []*finding) error {
	l := locator{run: r, traced: map[*content][]*finding{}, parsed: map[*document]parsedFile{}, lines: map[string][]string{}}
	for _, f := range findings {
		if err := l.place(ctx, f); err != nil {
			return err
		}
	}
	if err := each(len(l.builds), r.pool.Size(), func(i int) error { return r.trace(ctx, l.builds[i], l.traced[l.builds[i]]) }); err != nil {
		return err
	}
	seen := map[*content]bool{}
	var files []string
	for _, f := range findings {
		files = append(files, f.Location.File)
		if c := f.member.content; !seen[c] {
			seen[c] = true
			if err := r.hideSecretsOf(c); err != nil {
				return err
			}
			if c.built != nil {
				files = append(files, source.FilesRead(c.built.Facts)...)
			}
		}
	}
	encrypted, err := r.hideEncrypted(ctx, files)
	if err != nil {
		return err
	}
	holdsSecret := map[manifest.ID]bool{}
	for _, object := range r.report.Secrets {
		holdsSecret[object.ID] = true
	}
	for _, f := range findings {
		if !f.waived && !holdsSecret[f.Object] && !encrypted.Filtered(f.Location.File) {
			f.Excerpt = l.excerpt(f)
		}
	}
	return nil
}

// hideEncrypted tells the report to keep out the content of those files that Git encrypts.
func (r *run) hideEncrypted(ctx context.Context, files []string) (private secret.PrivateFiles, err error) {
	private.Filters, err = r.filters(ctx, files)
	for file := range private.Filters {
		if private.Filtered(file) {
			content, _ := r.files.ReadFile(file) // what cannot be read cannot be quoted
			r.report.SecretTexts = append(r.report.SecretTexts, secret.TextsOf(content)...)
		}
	}
	return private, err
}

// hideSecretsOf tells the report which values to keep out of what it prints.
func (r *run) hideSecretsOf(c *content) error {
	if c.built != nil && !c.built.private {
		return nil
	}
	if c.built != nil {
		for _, copied := range c.built.copied {
			r.report.SecretTexts = append(r.report.SecretTexts, copied.Value)
		}
	}
	objects, err := c.objects()
	for _, object := range objects {
		if secret.In(object) {
			r.report.Secrets = append(r.report.Secrets, object)
		}
	}
	return err
}

type locator struct {
	run    *run
	builds []*content
	traced map[*content][]*finding
	parsed map[*document]parsedFile
	lines  map[string][]string // by file
}

type parsedFile struct {
	nodes  []*yaml.Node
	starts []manifest.Point
}

// place locates a finding, or queues it for its overlay's trace.
func (l *locator) place(ctx context.Context, f *finding) error {
	if f.Removed {
		f.Location = l.run.placeOfRemoval(f)
		return nil
	}
	built := f.member.content
	if built.built == nil {
		all, err := f.member.content.load()
		if err != nil {
			return err
		}
		from := all.origins[f.Index]
		if built = l.run.sourceOf(ctx, f.member, from.file); built == nil {
			return l.placeInFile(f, from)
		}
	}
	if l.traced[built] == nil {
		l.builds = append(l.builds, built)
	}
	l.traced[built] = append(l.traced[built], f)
	return nil
}

// placeOfRemoval is the kustomization that no longer has an object, or else the
// rendered file that would go.
func (r *run) placeOfRemoval(f *finding) manifest.Location {
	if file, ok := render.KustomizationIn(r.files, f.Overlay); ok {
		return manifest.Location{File: file}
	}
	return manifest.Location{File: source.Join(f.member.folder, tree.FileName(f.Object))}
}

// sourceOf returns a sibling's build if that still gives a rendered file, so
// that a finding can point at what one would edit.
func (r *run) sourceOf(ctx context.Context, m *member, rendered *document) *content {
	if m.plain {
		return nil
	}
	built, err := r.build(ctx, m.path)
	if err != nil || !slices.ContainsFunc(built.files, func(file tree.File) bool {
		return source.Join(m.folder, file.Name) == rendered.name && slices.Contains(m.content.files, file)
	}) {
		r.note("%s: was judged by its output, which its source no longer gives; name it too, or render it", m.path)
		return nil
	}
	return built
}

func (l *locator) placeInFile(f *finding, from origin) (err error) {
	file, ok := l.parsed[from.file]
	if !ok {
		if _, file.nodes, err = manifest.ReadNodes(from.file.name, from.file.content); err != nil {
			return err
		}
		text := textOf(from.file.content)
		_, file.starts = manifest.ParserLines(text)
		l.parsed[from.file], l.lines[from.file.name] = file, strings.Split(text, "\n")
	}
	at, _ := manifest.Find(file.nodes[from.nth], f.Path)
	f.Location = file.starts[min(at.Line, len(file.starts))-1].Shift(from.file.name, at.Column)
	return nil
}

func (r *run) trace(ctx context.Context, c *content, findings []*finding) (err error) {
	queries := make([]trace.Query, len(findings))
	for i, f := range findings {
		queries[i] = trace.Query{Object: f.Object, Path: f.Path}
	}
	key := cache.NewKey("trace", c.built.overlay, fmt.Sprintf("%#v", c.built.Facts), fmt.Sprintf("%#v", queries))
	locations, known := cache.Get[[]manifest.Location](r.cache, key)
	if !known {
		unsent, err := c.objectsByID()
		if err != nil {
			return err
		}
		for i, query := range queries {
			queries[i].Built = unsent[query.Object].JSON
			delete(unsent, query.Object)
		}
		if locations, err = r.pool.Locate(ctx, c.built.overlay, r.renderOptions(), queries); err != nil {
			return fmt.Errorf("%s: the search for its findings' lines %w", c.built.overlay, err)
		}
		// The files may have changed since the build.
		if c.built.cacheable() && r.mayRemember() && r.stillHolds(ctx, c.built) {
			cache.Put(r.cache, key, locations)
		}
	}
	for i, f := range findings {
		f.Location = locations[i]
	}
	return nil
}

func (r *run) stillHolds(ctx context.Context, built *build) bool {
	if r.cache == nil || r.opts.Staged {
		return true
	}
	store, release, err := source.Open(ctx, source.Spec{Root: r.root.Dir, Git: r.repo != nil})
	if err != nil {
		return false
	}
	defer release()
	return source.Hold(store, built.Facts)
}

func (l *locator) excerpt(f *finding) string {
	at := f.Location
	if at.Line == 0 {
		return ""
	}
	if l.lines[at.File] == nil {
		content, _ := l.run.files.ReadFile(at.File) // the finding stands without an excerpt
		l.lines[at.File] = strings.Split(textOf(content), "\n")
	}
	if lines := l.lines[at.File]; at.Line <= len(lines) && !secret.MayBeOn(lines[at.Line-1]) {
		return lines[at.Line-1]
	}
	return ""
}

func textOf(content []byte) string {
	text, _ := manifest.Text(content) // it was parsed before
	return string(text)
}
