package inventory

import "github.com/ensemblectl/ensemblectl/pkg/manifest"

// Schemas describe custom kinds. Unlike the context, they say nothing of what the cluster holds.
type Schemas struct {
	CRDs []manifest.Object
	JSON []SchemaFile
}

// A SchemaFile is a JSON Schema, whose name says which kind it describes.
type SchemaFile struct {
	Name    string // relative to the root
	Content []byte
}
