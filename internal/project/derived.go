package project

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Given returns the content of objects that were neither built nor read.
func Given(objects []manifest.Object) *Content {
	files := make([]tree.File, len(objects))
	for i, object := range objects {
		files[i] = tree.File{Name: tree.FileName(object.ID), Digest: gitfs.BlobID(object.JSON)}
	}
	return Ready(files, Loaded{Objects: objects})
}

// Generated is [Given] for objects that a template in their owner made.
func Generated(objects []manifest.Object, template manifest.Path) *Content {
	content := Given(objects)
	content.Template = template
	return content
}

// Keep returns the content with only the objects whose indexes pick returns.
func (c *Content) Keep(pick func([]manifest.Object) []int) (*Content, error) {
	all, err := c.Objects()
	kept := pick(all)
	if err != nil || len(kept) == len(all) {
		return c, err
	}
	objects := make([]manifest.Object, len(kept))
	for i, index := range kept {
		if objects[i] = all[index]; c.Kept != nil {
			kept[i] = c.Kept[index]
		}
	}
	rest := Given(objects)
	rest.Builds, rest.Kept = c.Builds, kept
	return rest, nil
}

// Join puts contents one after the other.
func Join(parts []*Content) (*Content, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	var files []tree.File
	var builds []*Build
	var all Loaded
	var kept []int
	built := 0 // how many objects the builds so far have
	for _, part := range parts {
		objects, err := part.Objects()
		if err != nil {
			return nil, err
		}
		for i := range objects {
			switch {
			case len(part.Builds) == 0:
				kept = append(kept, math.MaxInt) // no build has it
			case part.Kept != nil:
				kept = append(kept, built+part.Kept[i])
			default:
				kept = append(kept, built+i)
			}
		}
		for _, b := range part.Builds {
			built += len(b.Content.Files)
		}
		files, builds, all.Objects = append(files, part.Files...), append(builds, part.Builds...), append(all.Objects, objects...)
	}
	joined := Ready(files, all)
	joined.Builds, joined.Kept = builds, kept
	return joined, nil
}

// Replaced returns the content with another object in the place of each of its own.
func (c *Content) Replaced(objects []manifest.Object) (*Content, error) {
	all, err := c.Load()
	if err != nil || slices.EqualFunc(all.Objects, objects, func(a, b manifest.Object) bool { return bytes.Equal(a.JSON, b.JSON) }) {
		return c, err
	}
	all.Objects = objects
	replaced := Ready(Given(objects).Files, all)
	replaced.Builds, replaced.Kept = c.Builds, c.Kept
	return replaced, nil
}

// Without returns the content less some objects.
func (c *Content) Without(ids map[manifest.ID]bool) *Content {
	return c.filtered(func(object *manifest.Object) bool { return !ids[object.ID] })
}

// Only returns the content less all but some objects.
func (c *Content) Only(ids map[manifest.ID]bool) *Content {
	return c.filtered(func(object *manifest.Object) bool { return ids[object.ID] })
}

// InNamespace gives the objects that name no namespace one, in their IDs alone.
func (c *Content) InNamespace(namespace string) *Content {
	placed := c.filtered(func(object *manifest.Object) bool {
		object.Namespace = cmp.Or(object.Namespace, namespace)
		return true
	})
	placed.Files = append(slices.Clone(c.Files), tree.File{Name: "namespace", Digest: namespace})
	return placed
}

// filtered gives keep a copy of each object.
func (c *Content) filtered(keep func(*manifest.Object) bool) *Content {
	rest := Lazy(c.Files, func() (kept Loaded, err error) {
		all, err := c.Load()
		for i, object := range all.Objects {
			if !keep(&object) {
				continue
			}
			kept.Objects = append(kept.Objects, object)
			if all.Origins != nil {
				kept.Origins = append(kept.Origins, all.Origins[i])
			}
		}
		return kept, err
	})
	rest.Builds, rest.Sources = c.Builds, c.Sources
	return rest
}

// FilesRead lists the sources that the content was built or read from.
func (c *Content) FilesRead() []string {
	files := slices.Clone(c.Sources)
	for _, built := range c.Builds {
		files = append(files, built.FilesRead()...)
	}
	return files
}

// Generators lists the generator plugins that the content's builds left out.
func (c *Content) Generators() (all []manifest.Generator) {
	for _, built := range c.Builds {
		all = append(all, built.Generators...)
	}
	return all
}
