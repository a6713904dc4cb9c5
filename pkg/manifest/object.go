// Package manifest holds Kubernetes objects, their identity and their places in
// source files. It is the one place where users' YAML becomes values, so the
// limits on hostile input live here.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// An ID identifies an object on a cluster. The API version is no part of it.
type ID struct {
	Group     string
	Kind      string
	Namespace string // as written; empty if the manifest names none
	Name      string
}

// String gives the form that reports use, such as "StatefulSet zk/zookeeper".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// Compare orders IDs by kind, group, namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Group, other.Group),
		cmp.Compare(id.Namespace, other.Namespace),
		cmp.Compare(id.Name, other.Name),
	)
}

// IsSecret reports whether the ID names a Secret. Other objects may hold one.
func (id ID) IsSecret() bool {
	return id.Group == "" && id.Kind == "Secret"
}

// GroupOf returns the API group of an apiVersion; the core group is empty.
func GroupOf(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		return group
	}
	return ""
}

// An Object is one Kubernetes object. It is never changed once made.
type Object struct {
	ID
	APIVersion string
	JSON       []byte // the whole object, compact, with sorted keys
	YAML       []byte // as Kustomize prints it; nil unless built or read from a rendered tree
}

// Decode returns an object's fields. Numbers are [json.Number].
func (o Object) Decode() (map[string]any, error) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(o.JSON))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return nil, fmt.Errorf("%s: is not a JSON object", o.ID) // the decoder's error could quote a value
	}
	return fields, nil
}

// Stream joins built objects into the bytes that `kustomize build` prints.
func Stream(objects []Object) []byte {
	var out []byte
	for i, object := range objects {
		if i > 0 {
			out = append(out, "---\n"...)
		}
		out = append(out, object.YAML...)
	}
	return out
}

// A Copy is a Secret's value that a build copies elsewhere.
type Copy struct {
	By    Location // the replacement or var that reads it
	Value string   // as it is copied, which may be in base64
}

// A ChartPart is the part of a Helm chart that made an object, as the rules spell it.
type ChartPart string

// The parts of a chart.
const (
	Templates ChartPart = "templates"
	CRDs      ChartPart = "crds"
)
