package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"

	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// A combination is a matrix or a merge generator.
type combination struct {
	Generators []json.RawMessage `json:"generators"`
	MergeKeys  []string          `json:"mergeKeys"`
	Template   mapping           `json:"template"`
}

func nested(x *expansion, written json.RawMessage, depth int) ([]mapping, error) {
	g, err := readGenerator(written)
	switch {
	case err != nil:
		return nil, err
	case depth > maxNesting:
		return nil, refused("matrix and merge generators may be nested only once")
	case len(g.kinds()) != 1:
		return nil, refused("each entry of a matrix or a merge must have exactly one generator")
	}
	return x.selected(g, g.kinds()[0], depth)
}

// multiply mirrors generators/matrix.go. The second generator may use the first one's parameters.
func (g *combination) multiply(x *expansion, depth int) (all []mapping, _ error) {
	if len(g.Generators) != 2 {
		return nil, refused("a matrix needs exactly two generators, and has %d", len(g.Generators))
	}
	firsts, err := nested(x, g.Generators[0], depth+1)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		filled, err := x.text.fillGenerator(g.Generators[1], first)
		if err != nil {
			return nil, inTemplate(err, nil)
		}
		seconds, err := nested(x, filled, depth+1)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			both, err := pair(x, first, second)
			if err != nil {
				return nil, err
			}
			if all = append(all, both); len(all) > maxApplications {
				return nil, errTooMany
			}
		}
	}
	return all, nil
}

// pair lets the first generator win under goTemplate. Otherwise the two must agree.
func pair(x *expansion, first, second mapping) (mapping, error) {
	both := mapping{}
	if err := x.text.meter.spend(first); err != nil {
		return nil, err
	}
	if x.GoTemplate {
		if mergo.Merge(&both, second, mergo.WithOverride) != nil || mergo.Merge(&both, first, mergo.WithOverride) != nil {
			return nil, refused("the parameters of its matrix cannot be merged")
		}
		return both, nil
	}
	for _, params := range []mapping{first, second} {
		for _, key := range slices.Sorted(maps.Keys(params)) {
			value := fmt.Sprint(params[key])
			if earlier, set := both[key]; set && earlier != value {
				return nil, refused("both generators of its matrix set %s, to different values; rename one, or set pathParamPrefix", key)
			}
			both[key] = value
		}
	}
	return both, nil
}

// merge mirrors generators/merge.go. Later generators only override what the first gives.
func (g *combination) merge(x *expansion, depth int) (base []mapping, _ error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, refused("a merge needs mergeKeys, and two generators or more")
	}
	byKey := map[string]mapping{}
	for i, written := range g.Generators {
		known := len(x.gaps)
		sets, err := nested(x, written, depth+1)
		if err != nil {
			return nil, err
		}
		if i > 0 && len(x.gaps) > known {
			return nil, &argocd.Blocked{Obstacle: x.gaps[known]} // any of the base may lack an override
		}
		seen := map[string]bool{}
		for _, params := range sets {
			key := g.keyOf(params)
			if seen[key] {
				return nil, refused("a generator of its merge gives %s twice, and mergeKeys must tell its results apart", key)
			}
			seen[key] = true
			switch into := byKey[key]; {
			case i == 0:
				base, byKey[key] = append(base, params), params
			case into == nil:
			case !x.GoTemplate:
				maps.Copy(into, params)
			case mergo.Merge(&into, params, mergo.WithOverride) != nil:
				return nil, refused("the parameters of its merge cannot be merged")
			}
		}
	}
	return base, nil
}

func (g *combination) keyOf(params mapping) string {
	key := mapping{}
	for _, name := range g.MergeKeys {
		key[name] = params[name]
	}
	text, _ := json.Marshal(key) // it was read from JSON
	return string(text)
}
