package directory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// ArgoSkipMarker makes Argo CD drop any file that holds it, wherever it stands.
const ArgoSkipMarker = "+argocd:skip-file-rendering"

// isArgoDirectory reports whether Argo CD reads a recipe's files itself, and not through Kustomize.
func isArgoDirectory(files source.FS, r recipe.Recipe) bool {
	if r.Reader != recipe.ArgoCD || r.RenderedFrom != "" {
		return false
	}
	_, hasKustomization := render.KustomizationIn(files, r.Path)
	return r.Files != nil || !hasKustomization
}

// ArgoFiles lists the files that Argo CD opens in a directory. It follows links only to
// files (getPotentiallyValidManifests in its reposerver/repository/repository.go).
func ArgoFiles(files fs.FS, dir string, chosen recipe.Files) (listed []string, err error) {
	picks := ArgoPicks(dir, chosen)
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != dir && (!chosen.Recurse || slices.Contains(chosen.Skip, name)):
			return fs.SkipDir
		case entry.IsDir(), !chosen.AnyExtension && !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)):
			return nil
		}
		if !picks(name) {
			return nil
		}
		info, err := fs.Stat(files, name)
		if err == nil && info.Mode().IsRegular() {
			listed = append(listed, name)
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return listed, err
}

// ArgoPicks returns the test of `include` and `exclude` for the files below a directory.
func ArgoPicks(dir string, chosen recipe.Files) func(name string) bool {
	included, excluded := matcher(cmp.Or(chosen.Include, "*")), matcher(chosen.Exclude)
	return func(name string) bool {
		below := strings.TrimPrefix(name, dir+"/")
		return included(below) && !excluded(below)
	}
}

// matcher compiles a glob in which a star also matches slashes. A malformed one matches nothing.
func matcher(pattern string) func(string) bool {
	compiled, err := glob.Compile(pattern)
	return func(name string) bool { return err == nil && compiled.Match(name) }
}

// IsJsonnet reports whether Argo CD would evaluate a file. No build here does.
func IsJsonnet(name string) bool { return path.Ext(name) == ".jsonnet" }

// An argoObject is an object with the file that has it.
type argoObject struct {
	manifest.Object
	file string
}

// readArgoDirectory keeps the last of a repeated object, as Argo CD does. size is what counts against its limit.
func readArgoDirectory(files source.FS, r recipe.Recipe) (all []argoObject, size int64, err error) {
	names, err := ArgoFiles(files, r.Path, *cmp.Or(r.Files, &recipe.Files{}))
	if err != nil {
		return nil, 0, &manifest.Error{File: r.Path, Cause: err.Error(), Err: err}
	}
	position := map[manifest.ID]int{}
	for _, name := range slices.DeleteFunc(names, IsJsonnet) {
		data, err := files.ReadFile(name)
		stored := int64(len(data))
		if err == nil {
			data, err = manifest.Text(data)
		}
		if err != nil {
			return nil, 0, &manifest.Error{File: name, Cause: err.Error(), Err: err}
		}
		if bytes.Contains(data, []byte(ArgoSkipMarker)) {
			continue
		}
		objects, err := readArgoFile(name, data)
		if err != nil {
			return nil, 0, err
		}
		size += stored
		for _, object := range objects {
			// Each object with a generateName is one of its own, and needs an identity to be judged.
			if _, repeated := position[object.ID]; repeated && !HasName(object) {
				object.Name += strconv.Itoa(len(all))
			}
			if _, repeated := position[object.ID]; !repeated {
				position[object.ID], all = len(all), append(all, argoObject{})
			}
			all[position[object.ID]] = argoObject{object, name}
		}
		if len(all) > manifest.MaxObjects {
			return nil, 0, &manifest.Error{File: r.Path, Cause: fmt.Sprintf("more than the limit of %d objects; split the directory", manifest.MaxObjects)}
		}
	}
	return all, size, nil
}

// HasName is false for an object that has only a generateName.
func HasName(object manifest.Object) bool {
	var read struct{ Metadata struct{ Name string } }
	return json.Unmarshal(object.JSON, &read) != nil || read.Metadata.Name != ""
}

func buildArgoDirectory(files source.FS, r recipe.Recipe) (*render.Result, error) {
	all, size, err := readArgoDirectory(files, r)
	if err != nil {
		return nil, err
	}
	result := &render.Result{Objects: make([]manifest.Object, len(all)), Demands: render.Demands{Bytes: size}}
	for i, object := range all {
		object.YAML = object.JSON // it is never written, and only identifies the object
		result.Objects[i] = object.Object
	}
	return result, nil
}

// readArgoFile passes over YAML that is nothing like a manifest (getObjsFromYAMLOrJSON).
func readArgoFile(name string, data []byte) (objects []manifest.Object, err error) {
	documents, whole := splitAsArgo(data)
	has := func(key string) bool { return bytes.Contains(data, []byte(key)) }
	isJSON := path.Ext(name) == ".json"
	switch {
	case isJSON && (!whole || len(documents) != 1):
		return nil, argoFault(name, data, "must hold exactly one object; exclude it, or move it out of the directory")
	case !whole && (len(documents) > 0 || has("apiVersion:") && has("kind:") && has("metadata:")):
		return nil, argoFault(name, data, "has a document that is no object; exclude the file, or mark it with "+ArgoSkipMarker)
	}
	for _, document := range documents {
		read, err := manifest.Read(name, document)
		if err != nil {
			return nil, argoFault(name, data, "has a document that is no whole object")
		}
		objects = append(objects, read...)
	}
	return objects, nil
}

// splitAsArgo returns the documents that come before the first which has no kind.
func splitAsArgo(data []byte) (documents []json.RawMessage, whole bool) {
	decoder := k8syaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096)
	for {
		var document json.RawMessage
		var typed struct{ Kind string }
		switch err := decoder.Decode(&document); {
		case err != nil:
			return documents, errors.Is(err, io.EOF)
		case len(document) == 0 || string(document) == "null":
		case json.Unmarshal(document, &typed) != nil || typed.Kind == "":
			return documents, false
		default:
			documents = append(documents, document)
		}
	}
}

// argoFault prefers our reader's error, which has a line and quotes no value.
func argoFault(name string, data []byte, cause string) error {
	if kustomization, _ := path.Match("kustomization.y*ml", path.Base(name)); kustomization {
		return &manifest.Error{File: name, Cause: "would be applied as an object, since `directory` settings turn Kustomize off; remove them, or exclude it"}
	}
	_, err := manifest.Read(name, data)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return fault
	}
	return &manifest.Error{File: name, Cause: cause}
}

func locateInArgoDirectory(files source.FS, r recipe.Recipe, queries []trace.Query) []recipe.Place {
	all, _, _ := readArgoDirectory(files, r) // with no objects, every place is the owner
	fileOf, asked := map[manifest.ID]string{}, map[string][]int{}
	for _, object := range all {
		fileOf[object.ID] = object.file
	}
	for i, query := range queries {
		if file := fileOf[query.Object]; file != "" {
			asked[file] = append(asked[file], i)
		}
	}
	places := make([]recipe.Place, len(queries))
	for file, indexes := range asked {
		data, _ := files.ReadFile(file) // it was read above
		text, _ := manifest.Text(data)
		_, starts := manifest.ParserLines(string(text))
		objects, nodes, _ := manifest.ReadNodes(file, data) // what only Argo CD accepts has no lines
		nth := map[manifest.ID]int{}
		for i, object := range objects {
			nth[object.ID] = i
		}
		for _, i := range indexes {
			places[i].File = file
			if n, found := nth[queries[i].Object]; found {
				at, _ := manifest.Find(nodes[n], queries[i].Path)
				places[i].Location = starts[min(at.Line, len(starts))-1].Shift(file, at.Column)
			}
		}
	}
	return places
}
