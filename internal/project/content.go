package project

import (
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Content is a list of objects. Its files identify it, so a run that the
// cache can answer never decodes the objects.
type Content struct {
	Files  []tree.File
	Builds []*Build // whose objects these are, in order; none if they were read from files or given
	Load   func() (Loaded, error)

	Sources  []string      // the files of a context that was read and not built
	Kept     []int         // each object's index among those of the builds; nil if it is their own
	Template manifest.Path // the field of their owner that given objects were made from
}

// Loaded is a content's objects.
type Loaded struct {
	Objects []manifest.Object
	Origins []Origin // one for each object that was read from a file
	Notes   []string // what was passed over
}

// An Origin is an object's place among those of its file.
type Origin struct {
	File *File
	Nth  int
}

// A File is a file of manifests as it was read.
type File struct {
	Name string
	Data []byte
	Arg  string // the path that brought it into the run
}

// Lazy returns a content that is loaded once, when it is first needed.
func Lazy(files []tree.File, load func() (Loaded, error)) *Content {
	return &Content{Files: files, Load: sync.OnceValues(load)}
}

// Ready returns a content that is loaded already.
func Ready(files []tree.File, all Loaded) *Content {
	return &Content{Files: files, Load: func() (Loaded, error) { return all, nil }}
}

// Objects loads the content.
func (c *Content) Objects() ([]manifest.Object, error) {
	all, err := c.Load()
	return all.Objects, err
}

// Add parses a file and appends its objects.
func (l *Loaded) Add(file *File) error {
	objects, err := manifest.Read(file.Name, file.Data)
	if body, ok := tree.Body(file.Data); ok && len(objects) == 1 {
		objects[0].YAML = body
	}
	for i, object := range objects {
		l.Objects, l.Origins = append(l.Objects, object), append(l.Origins, Origin{file, i})
	}
	return err
}
