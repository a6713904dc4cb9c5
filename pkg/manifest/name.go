package manifest

import (
	"path"
	"slices"
	"strings"
)

// IsFileName reports whether a file's extension is one that manifests have.
func IsFileName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}
