package gate

import (
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A content is a list of objects. Its files identify it, so a run that the
// cache can answer never decodes the objects.
type content struct {
	files []tree.File
	built *build // nil if the objects were read from files
	load  func() (loaded, error)
}

type loaded struct {
	objects []manifest.Object
	origins []origin // one for each object that was read from a file
}

// An origin is an object's place among those of its file.
type origin struct {
	file *document
	nth  int
}

// A document is a file as it was read.
type document struct {
	name    string
	content []byte
	arg     string // the path that brought it into the run
}

func (c *content) objects() ([]manifest.Object, error) {
	all, err := c.load()
	return all.objects, err
}

func (c *content) objectsByID() (map[manifest.ID]manifest.Object, error) {
	objects, err := c.objects()
	index := make(map[manifest.ID]manifest.Object, len(objects))
	for _, object := range objects {
		index[object.ID] = object
	}
	return index, err
}

func lazily(files []tree.File, load func() (loaded, error)) *content {
	return &content{files: files, load: sync.OnceValues(load)}
}

// add parses a file and appends its objects.
func (l *loaded) add(file *document) error {
	objects, err := manifest.Read(file.name, file.content)
	if body, ok := tree.Body(file.content); ok && len(objects) == 1 {
		objects[0].YAML = body
	}
	for i, object := range objects {
		l.objects, l.origins = append(l.objects, object), append(l.origins, origin{file, i})
	}
	return err
}

// without returns the content less the objects that something else redefines.
func (c *content) without(redefined map[manifest.ID]bool) *content {
	rest := lazily(c.files, func() (kept loaded, err error) {
		all, err := c.load()
		for i, object := range all.objects {
			if redefined[object.ID] {
				continue
			}
			kept.objects = append(kept.objects, object)
			if all.origins != nil {
				kept.origins = append(kept.origins, all.origins[i])
			}
		}
		return kept, err
	})
	rest.built = c.built
	return rest
}
