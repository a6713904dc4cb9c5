package flux

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

type valuesReference struct {
	Kind, Name, ValuesKey, TargetPath string
	Optional, Literal                 bool
}

// chartValues are a HelmRelease's values, as far as they can be seen.
type chartValues struct {
	layers      []release.Values
	hidden      bool // some are encrypted or out of sight
	hasVariable bool // some may wait for a substitution
}

const (
	// unknownValue fills a targetPath whose value is hidden, since a chart may require one.
	unknownValue = "unknown"
	sopsValue    = "ENC[AES256_GCM,"
)

var leftVariable = lazyregexp.New(`\$\{\w+[^}]*\}`)

// findValues follows ChartValuesFromReferences in fluxcd/pkg, chartutil/values.go.
// That merges the inline values before each targetPath, and last.
func findValues(object owner.Object, spec helmReleaseSpec, sight owner.Sight) (all chartValues, _ *inventory.Obstacle) {
	inline := release.Values{Text: string(spec.Values), Field: owner.Field("spec", "values")}
	for i, ref := range spec.ValuesFrom {
		key, entry := cmp.Or(ref.ValuesKey, "values.yaml"), append(owner.Field("spec", "valuesFrom"), manifest.Index(i))
		id := manifest.ID{Kind: ref.Kind, Namespace: object.LandsIn, Name: ref.Name}
		holder, inSight := sight.Get(id)
		text, hasKey := dataOf(holder.Object, key)
		_, isFilled := valuesOf(holder)
		layer := release.Values{Text: text, OneDocument: true, Object: holder.ID, Field: owner.Field("data", key)}
		// A Secret's value that is wholly a variable is left as it is written.
		isUnknown := strings.Contains(text, sopsValue) || holder.IsSecret() && onlyVariable().MatchString(text)
		switch {
		case !inSight && ref.Optional && !mayExist(id, sight):
			continue
		case !inSight || isUnknown || !hasKey && (holder.InContext || !isFilled):
			if all.hidden = true; ref.TargetPath == "" || ref.Optional && !hasKey {
				continue
			}
			layer = release.Values{Text: unknownValue, Field: entry}
		case !hasKey && ref.Optional:
			continue
		case !hasKey:
			return all, &inventory.Obstacle{Kind: inventory.BuildFailed, Path: entry, Message: fmt.Sprintf("%s has no key %s", holder.ID, key)}
		case holder.IsSecret():
			layer = release.Values{Text: text, OneDocument: true, Secret: true, Field: entry}
		}
		if all.noteVariables(holder, text); ref.TargetPath != "" {
			all.layers, layer = append(all.layers, inline), atPath(layer, ref)
		}
		all.layers = append(all.layers, layer)
	}
	all.layers, all.hidden = append(all.layers, inline), all.hidden || strings.Contains(inline.Text, sopsValue)
	all.noteVariables(object, inline.Text)
	return all, nil
}

// noteVariables looks at values that stand in an object.
func (v *chartValues) noteVariables(in owner.Object, text string) {
	ownerUnknown := in.DeployedBy == manifest.ID{}
	if (in.Unsettled || ownerUnknown) && leftVariable().MatchString(text) {
		v.hasVariable, v.hidden = true, v.hidden || in.Unsettled && owner.HasWholeVariable(text)
	}
}

func atPath(layer release.Values, ref valuesReference) release.Values {
	layer.Key, layer.Format = ref.TargetPath, release.Set
	within := func(quote string) bool {
		return strings.HasPrefix(layer.Text, quote) && strings.HasSuffix(layer.Text, quote)
	}
	if ref.Literal {
		layer.Format = release.SetLiteral
	} else if within(`'`) || within(`"`) {
		layer.Format, layer.Text = release.SetString, strings.Trim(layer.Text, `'"`)
	}
	return layer
}

// dataOf returns one value of a ConfigMap or a Secret. One that is not base64, as ciphertext is not, stays as written.
func dataOf(holder manifest.Object, key string) (text string, found bool) {
	var read struct{ Data, StringData map[string]string }
	_ = json.Unmarshal(holder.JSON, &read) // a mistyped field is for the rules to report
	if text, found = read.StringData[key]; found {
		return text, true
	}
	text, found = read.Data[key]
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && holder.IsSecret() {
		text = string(decoded)
	}
	return text, found
}
