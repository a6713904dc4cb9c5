package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// maxApplications bounds what one generator, and one set, may give.
const maxApplications = 5000

var errTooMany = fmt.Errorf("generates more than the limit of %d Applications; split it", maxApplications)

// maxNesting is how many matrix and merge generators Argo CD lets lie above another generator.
const maxNesting = 2

type generator struct {
	List     *listGenerator    `json:"list"`
	Clusters *clusterGenerator `json:"clusters"`
	Git      *gitGenerator     `json:"git"`
	Matrix   *combination      `json:"matrix"`
	Merge    *combination      `json:"merge"`

	SCMProvider             mapping `json:"scmProvider"`
	PullRequest             mapping `json:"pullRequest"`
	ClusterDecisionResource mapping `json:"clusterDecisionResource"`
	Plugin                  mapping `json:"plugin"`

	Selector *selector `json:"selector"`
}

func readGenerator(written json.RawMessage) (g generator, err error) {
	if err := argocd.Decode(written, &g); err != nil {
		return g, refused("in a generator, %v", err)
	}
	return g, nil
}

// A kind is one key of a generator. At the top, a generator may have several.
type kind struct {
	template mapping
	generate func(x *expansion, depth int) ([]mapping, error)
}

func (g generator) kinds() (all []kind) {
	if g.List != nil {
		all = append(all, kind{g.List.Template, g.List.generate})
	}
	if g.Clusters != nil {
		all = append(all, kind{g.Clusters.Template, g.Clusters.generate})
	}
	if g.Git != nil {
		all = append(all, kind{g.Git.Template, g.Git.generate})
	}
	if g.Matrix != nil {
		all = append(all, kind{g.Matrix.Template, g.Matrix.multiply})
	}
	if g.Merge != nil {
		all = append(all, kind{g.Merge.Template, g.Merge.merge})
	}
	live := func(name string, settings mapping) {
		if settings != nil {
			all = append(all, kind{generate: func(*expansion, int) ([]mapping, error) {
				return nil, argocd.Unseen("", "its %s generator asks a live system", name)
			}})
		}
	}
	live("scmProvider", g.SCMProvider)
	live("pullRequest", g.PullRequest)
	live("clusterDecisionResource", g.ClusterDecisionResource)
	live("plugin", g.Plugin)
	return all
}

// selected gives the parameters that pass the generator's selector (Transform in generators/generator_spec_processor.go).
func (x *expansion) selected(g generator, of kind, depth int) ([]mapping, error) {
	all, err := of.generate(x, depth)
	if err != nil {
		return nil, err
	}
	if len(all) > maxApplications {
		return nil, errTooMany
	}
	if err := x.text.meter.spend(all); err != nil || g.Selector == nil {
		return all, err
	}
	if err := g.Selector.check(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(params mapping) bool { return !g.Selector.matches(flatten(params)) }), nil
}

// flatten joins the keys and indexes on the way to each value with dots.
func flatten(params mapping) map[string]string {
	flat := map[string]string{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch nested := value.(type) {
		case mapping:
			for name, item := range nested {
				add(key+"."+name, item)
			}
		case map[string]string:
			for name, item := range nested {
				flat[key+"."+name] = item
			}
		case []any:
			for i, item := range nested {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range params {
		add(key, value)
	}
	return flat
}

// asParams gives text the type of parameters.
func asParams(flat map[string]string) mapping {
	params := make(mapping, len(flat))
	for key, value := range flat {
		params[key] = value
	}
	return params
}

// addValues fills a generator's values from its parameters, and adds them (generators/value_interpolation.go).
func (x *expansion) addValues(params mapping, values map[string]string) error {
	filled := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text, err := x.text.fill(values[key], params)
		if err != nil {
			return inTemplate(err, nil)
		}
		filled[key] = text
	}
	if !x.GoTemplate {
		maps.Copy(params, asParams(flatten(mapping{"values": filled})))
	} else if len(filled) > 0 {
		params["values"] = filled
	}
	return nil
}

type listGenerator struct {
	Elements     []json.RawMessage `json:"elements"`
	ElementsYAML string            `json:"elementsYaml"`
	Template     mapping           `json:"template"`
}

func (g *listGenerator) generate(x *expansion, _ int) (all []mapping, _ error) {
	for _, written := range g.Elements {
		var element mapping
		if json.Unmarshal(written, &element) != nil {
			return nil, refused("an element of its list is no map")
		}
		if !x.GoTemplate {
			if key, found := firstNotText(element); found {
				return nil, refused("%s in its list is no string; quote it, or set goTemplate", key)
			}
			element = asParams(flatten(element))
		}
		all = append(all, element)
	}
	var more []mapping
	if yaml.Unmarshal([]byte(g.ElementsYAML), &more) != nil {
		return nil, refused("its elementsYaml is no list of maps")
	}
	return append(all, more...), nil
}

// firstNotText finds what an element may not hold without goTemplate: only values may be a map.
func firstNotText(element mapping) (string, bool) {
	all := maps.Clone(element)
	if values, ok := element["values"].(mapping); ok {
		delete(all, "values")
		for key, value := range values {
			all["values."+key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if _, ok := all[key].(string); !ok {
			return key, true
		}
	}
	return "", false
}
