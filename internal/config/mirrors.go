package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

func (d *decoder) mirrors(node *yaml.Node) map[string]string {
	mirrors := map[string]string{}
	for _, field := range d.fields(node, "mirrors") {
		prefix, target := d.text(field.Key, "a mirrored prefix"), d.text(field.Value, "a mirror")
		switch {
		case !fetch.IsURL(prefix):
			d.fail(field.Key, "a key under mirrors must be a URL prefix, such as oci://registry.example.com/charts")
		case fetch.IsURL(target):
		case strings.Contains(target, "://"):
			d.fail(field.Value, `a mirror's URL needs a host, and may hold no "..", "#" or backslash`)
		default:
			target = d.path(field.Value, "a mirror")
		}
		mirrors[prefix] = target
	}
	return mirrors
}
