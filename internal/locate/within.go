package locate

import (
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// within goes on from a string that holds a patch or a chart's values to one of its keys.
// The string is a literal block, or the name of a file that a generator reads.
func within(files source.FS, at manifest.Location, key manifest.Path) manifest.Location {
	data, _ := files.ReadFile(at.File) // without it, the string's own place stands
	documents, _ := manifest.Documents(at.File, data)
	text := scalarAt(documents, at)
	if text == nil {
		return at
	}
	if text.Style == yaml.LiteralStyle {
		inner := manifest.LocateThrough(at.File, []byte(text.Value), key)
		if lines := linesOf(data); inner.Line > 0 && at.Line+inner.Line <= len(lines) {
			indent := len(lines[at.Line+inner.Line-1]) - len(linesOf([]byte(text.Value))[inner.Line-1])
			return manifest.Location{File: at.File, Line: at.Line + inner.Line, Column: inner.Column + indent}
		}
	} else if kustomization, _ := render.KustomizationIn(files, path.Dir(at.File)); kustomization == at.File {
		name := path.Join(path.Dir(at.File), text.Value[strings.Index(text.Value, "=")+1:])
		content, _ := files.ReadFile(name)
		if inner := manifest.LocateIn(name, content, key); inner.Line > 0 {
			return inner
		}
	}
	return at
}

func scalarAt(nodes []*yaml.Node, at manifest.Location) *yaml.Node {
	for _, node := range nodes {
		if node.Kind == yaml.ScalarNode && node.Line == at.Line && node.Column == at.Column {
			return node
		}
		if found := scalarAt(node.Content, at); found != nil {
			return found
		}
	}
	return nil
}
