package facts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const (
	// format is the newest version of the file. Raise it for a new key or a new
	// meaning, and keep reading every older one: testdata has a file of each.
	format = 1

	fileKind = "ClusterSnapshot"
)

var minorVersion = regexp.MustCompile(`^1\.[0-9]{1,3}$`)

// Parse reads a snapshot's file.
func Parse(file string, data []byte) (*Snapshot, error) {
	documents, err := manifest.Documents(file, data)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 || manifest.ScalarAt(documents[0], "kind") != fileKind {
		return nil, &manifest.Error{File: file, Cause: "is not a file that `ensemblectl snapshot` wrote; kubectl's output belongs under context"}
	}
	if version, _ := strconv.Atoi(manifest.ScalarAt(documents[0], "format")); version > format {
		return nil, &manifest.Error{File: file, Cause: fmt.Sprintf("has format %d, and this release reads up to %d; upgrade ensemblectl", version, format)}
	}
	snapshot, err := decodeFile(documents[0])
	if err != nil {
		return nil, &manifest.Error{File: file, Cause: fmt.Sprintf("is damaged: %v; restore it from Git, or delete it and run `ensemblectl snapshot`", err)}
	}
	return snapshot, nil
}

func decodeFile(document *yaml.Node) (*Snapshot, error) {
	text, err := manifest.ToJSON(document)
	if bad, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, fmt.Errorf("line %d: %s", bad.Line, bad.Cause)
	}
	var file struct {
		Snapshot
		APIVersion, Kind string
		Metadata         json.RawMessage
		Format           int
		Objects          []json.RawMessage `json:"objects"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&file)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s has a value of the wrong type", strings.ToLower(strings.TrimPrefix(mistyped.Field, "Snapshot.")))
	}
	switch {
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case file.Format < 1:
		return nil, errors.New("it has no format")
	case file.Identity == "":
		return nil, errors.New("it has no identity")
	case !minorVersion.MatchString(file.Version):
		return nil, errors.New(`its version is not a Kubernetes minor, such as "1.33"`)
	case len(file.APIs) == 0:
		return nil, errors.New("it has no apis")
	case len(file.Objects) > manifest.MaxObjects:
		return nil, fmt.Errorf("it has more than the limit of %d objects", manifest.MaxObjects)
	}
	for i, text := range file.Objects {
		object := Identify(text)
		if object.APIVersion == "" || object.Kind == "" || object.Name == "" {
			return nil, fmt.Errorf("entry %d of objects lacks an apiVersion, a kind or a name", i+1)
		}
		file.Snapshot.Objects = append(file.Snapshot.Objects, object)
	}
	return &file.Snapshot, nil
}

// Identify reads an object's identity from its JSON. What that lacks stays empty.
func Identify(text []byte) manifest.Object {
	var head struct {
		APIVersion, Kind string
		Metadata         struct{ Namespace, Name string }
	}
	decode(text, &head)
	id := manifest.ID{Group: manifest.GroupOf(head.APIVersion), Kind: head.Kind, Namespace: head.Metadata.Namespace, Name: head.Metadata.Name}
	return manifest.Object{ID: id, APIVersion: head.APIVersion, JSON: text}
}

// decode fills what it can. A field of the wrong type stays zero, which means that it is not known.
func decode[T any](text []byte, into *T) {
	_ = json.Unmarshal(text, into)
}
