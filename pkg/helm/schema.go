package helm

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

var standardDraft = lazyregexp.New(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// SchemaRefersOutside reports whether validating the values could make Helm open
// a URL or a file outside the chart, which no allow-list would see.
func (c Chart) SchemaRefersOutside() bool { return c.schemaRefersOutside(0) }

func (c Chart) schemaRefersOutside(depth int) bool {
	for name, content := range c {
		switch {
		case strings.EqualFold(path.Base(name), "values.schema.json"):
			if RefersOutside(content) {
				return true
			}
		case path.Ext(name) == ".tgz" && path.Base(path.Dir(name)) == "charts":
			inner, err := Unpack(content)
			if err != nil || depth == maxChartDepth || inner.schemaRefersOutside(depth+1) {
				return true
			}
		}
	}
	return false
}

// RefersOutside is [Chart.SchemaRefersOutside] for the text of one schema.
func RefersOutside(text []byte) bool {
	var schema any
	return json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &schema) != nil || refersOutside(schema)
}

func refersOutside(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		return slices.ContainsFunc(schema, refersOutside)
	case map[string]any:
		for key, value := range schema {
			target, isText := value.(string)
			isRef := key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef"
			if isText && (isRef && !strings.HasPrefix(target, "#") || key == "$schema" && !standardDraft().MatchString(target)) || refersOutside(value) {
				return true
			}
		}
	}
	return false
}
