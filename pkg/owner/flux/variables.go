package flux

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

type postBuild struct {
	Substitute         map[string]string
	SubstituteFrom     []variablesReference
	SubstituteStrategy string
}

type variablesReference struct {
	Kind, Name string
	Optional   bool
}

// A variable is one that is known to be defined.
type variable struct {
	value string
	known bool // a Secret's value never is, so that it reaches no report, diff or cache
	at    *recipe.Place
}

// variables are what a Kustomization substitutes, as far as they can be seen.
type variables struct {
	defined    map[string]variable
	outOfSight []string            // sources that may define or redefine any name
	certain    bool                // Flux is known to substitute
	invalid    *inventory.Obstacle // a name that Flux refuses
	// inherited are left in the Kustomization itself, for its own owner to fill in.
	inherited map[string]bool
}

var (
	validName     = lazyregexp.Matcher(`^[_a-zA-Z]\w*$`)
	variableStart = lazyregexp.New(`\$\{#?(\w+)`)
)

// findVariables follows LoadVariables in fluxcd/pkg, kustomize/kustomize_varsub.go.
// It returns nil if Flux substitutes nothing.
func findVariables(object owner.Object, spec postBuild, sight owner.Sight) *variables {
	all := &variables{defined: map[string]variable{}, inherited: map[string]bool{}}
	for i, ref := range spec.SubstituteFrom {
		id := manifest.ID{Kind: ref.Kind, Namespace: object.LandsIn, Name: ref.Name}
		holder, _ := sight.Get(id)
		if values, seen := valuesOf(holder); seen {
			all.addFrom(holder, values, append(owner.Field("spec", "postBuild", "substituteFrom"), manifest.Index(i)))
		} else if !ref.Optional || holder.JSON != nil || mayExist(id, sight) {
			all.outOfSight = append(all.outOfSight, id.String())
			for name := range all.defined {
				all.defined[name] = variable{}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Substitute)) {
		field := owner.Field("spec", "postBuild", "substitute", name)
		all.add(name, spec.Substitute[name], &recipe.Place{Field: field})
		if !validName(name) {
			all.invalid = failed(field, "the variable %q needs a name of letters, digits and underscores", name)
		}
	}
	if object.Unsettled {
		for _, match := range variableStart().FindAllSubmatch(object.JSON, -1) {
			all.inherited[string(match[1])] = true
		}
	}
	if all.certain = len(all.defined) > 0 || spec.SubstituteStrategy == "Always"; !all.certain && len(all.outOfSight) == 0 {
		return nil
	}
	return all
}

func (v *variables) add(name, value string, at *recipe.Place) {
	v.defined[name] = variable{value: strings.ReplaceAll(value, "\n", ""), known: !strings.HasPrefix(value, sopsValue), at: at}
}

func (v *variables) addFrom(holder owner.Object, values map[string]string, entry manifest.Path) {
	for name, value := range values {
		switch {
		case strings.HasPrefix(name, "sops_") && values["sops_mac"] != "":
			continue // an encrypted env file's own keys
		case holder.IsSecret():
			v.defined[name] = variable{}
		case holder.InContext:
			v.add(name, value, nil)
		default:
			v.add(name, value, &recipe.Place{Object: holder.ID, Field: owner.Field("data", name)})
		}
		if !validName(name) && !strings.Contains(name, "${") {
			v.invalid = failed(entry, "%s has a key that is no variable's name; use letters, digits and underscores", holder.ID)
		}
	}
}

// valuesOf reads a ConfigMap or a Secret. An empty one is not seen if something else may fill it.
func valuesOf(holder owner.Object) (values map[string]string, seen bool) {
	var read struct {
		Data, StringData map[string]string
		Metadata         struct{ Annotations map[string]string }
	}
	_ = json.Unmarshal(holder.JSON, &read) // a mistyped field is for the rules to report
	values = map[string]string{}
	maps.Copy(values, read.Data)
	maps.Copy(values, read.StringData)
	return values, len(values) > 0 || holder.JSON != nil && !holder.InContext && len(read.Metadata.Annotations) == 0
}

// mayExist reports whether an object that is not in sight may be on the cluster.
// Only a snapshot shows that a ConfigMap is not. Many kinds of object make Secrets.
func mayExist(id manifest.ID, sight owner.Sight) bool {
	_, snapshot := sight.Cluster().Facts()
	return id.IsSecret() || !slices.Contains(snapshot.Listed, "/"+id.Kind) || slices.Contains(snapshot.Names, "/"+id.Kind+"/"+id.Namespace+"/"+id.Name)
}
