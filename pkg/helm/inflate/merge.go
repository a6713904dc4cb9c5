package inflate

import (
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// merge is MergeValues of pkg/cli/values/options.go, for layers in any order.
//
// Flux merges its inline values again after each targetPath, which outranks them only
// where it wrote into their own maps and lists. So they are read once.
func merge(layers []layer) (values map[string]any, err error) {
	values, inline := map[string]any{}, map[string]map[string]any{}
	for _, l := range layers {
		if l.Format != release.YAML || l.File != nil || l.OneDocument {
			values, err = l.over(values)
		} else {
			if inline[l.Text] == nil {
				inline[l.Text], err = l.over(nil)
			}
			values = loader.MergeMaps(values, inline[l.Text])
		}
		if err != nil {
			return nil, l.malformed()
		}
	}
	return values, nil
}

// own returns the layer's values alone.
func (l layer) own() map[string]any {
	values, _ := l.over(map[string]any{}) // it was merged before
	return values
}

// over may change the values that it is given.
func (l layer) over(values map[string]any) (map[string]any, error) {
	switch l.Format {
	case release.Set:
		return values, strvals.ParseInto(l.Key+"="+l.Text, values)
	case release.SetString:
		return values, strvals.ParseIntoString(l.Key+"="+l.Text, values)
	case release.SetLiteral:
		return values, strvals.ParseIntoFile(l.Key+"=text", values, func([]rune) (any, error) { return l.Text, nil })
	}
	if l.OneDocument {
		own, err := common.ReadValues([]byte(l.Text))
		return loader.MergeMaps(values, own), err
	}
	own, err := loader.LoadValues(strings.NewReader(l.Text))
	return loader.MergeMaps(values, own), err
}

// malformed leaves out Helm's words, which quote the values.
func (l layer) malformed() error {
	if l.Format != release.YAML {
		return fmt.Errorf("the value for %s does not parse as one of --set; check the key, and escape any comma", l.Key)
	}
	where := l.name
	switch {
	case where != "":
	case l.Object != manifest.ID{}:
		where = l.Object.String()
	default:
		where = l.Field.String()
	}
	if _, err := manifest.Documents(where, []byte(l.Text)); err != nil && !l.Secret {
		return err
	}
	return fmt.Errorf("%s: its values are not a map", where)
}
