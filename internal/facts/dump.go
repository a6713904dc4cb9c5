package facts

import (
	"fmt"

	"go.yaml.in/yaml/v2"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// DumpCommand prints what [ReadDump] can use from any cluster.
const DumpCommand = "kubectl get nodes,namespaces,storageclasses -o yaml"

// A Dump is what saved `kubectl get` output says about one cluster.
type Dump struct {
	File       string
	Marked     string // the distro whose marks it bears, if any
	Nodes      int
	Zones      []string
	Context    []manifest.Object
	HasSecrets bool // they were not kept
}

// ReadDump reads saved `kubectl get -o yaml` or `-o json` output.
func ReadDump(file string, data []byte) (*Dump, error) {
	objects, err := manifest.Read(file, data)
	if err != nil {
		return nil, err
	}
	objects = sortedObjects(objects)
	d := &Dump{File: file, Marked: markedDistro(objects)}
	d.Nodes, d.Zones = countNodes(objects, "")
	for _, object := range objects {
		d.HasSecrets = d.HasSecrets || object.IsSecret()
		if kept, ok := asContext(object); ok {
			d.Context = append(d.Context, kept)
		}
	}
	if d.Nodes == 0 && len(d.Context) == 0 {
		return nil, fmt.Errorf("%s: holds no nodes, storage classes, namespace ranges or grants; save them with: %s", file, DumpCommand)
	}
	return d, nil
}

// asContext trims an object for a file that is kept up by hand. That has no use
// for nodes, which are counted instead, or for namespaces that change no verdict.
func asContext(object manifest.Object) (manifest.Object, bool) {
	kind, ok := KindOf(object.ID)
	if !ok || kind.Name == nodeKind {
		return manifest.Object{}, false
	}
	if kind.Name == Namespaces {
		kind.labels = []string{"openshift.io/run-level", "pod-security.kubernetes.io/*", "security.openshift.io/*"}
		kind.finish = func(namespace map[string]any) bool {
			metadata := mapAt(namespace, "metadata")
			return metadata["labels"] != nil || metadata["annotations"] != nil
		}
	}
	return kind.Trim(object)
}

// Distro returns what the dump shows: nodes without any mark are plain
// Kubernetes, and without nodes the lack of marks shows nothing.
func (d *Dump) Distro() string {
	if d.Marked == "" && d.Nodes > 0 {
		return "kubernetes"
	}
	return d.Marked
}

// ContextText gives the dump's context as a file.
func (d *Dump) ContextText() ([]byte, error) {
	text := []byte("# What is already on the cluster, cut down to what the rules read. Never apply it.\n")
	for _, object := range d.Context {
		fields, err := ordered(object)
		if err != nil {
			return nil, err
		}
		document, err := yaml.Marshal(fields)
		if err != nil {
			return nil, err
		}
		text = append(append(text, "---\n"...), document...)
	}
	return text, nil
}
