package flux

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A finisher does to each built object what kustomize-controller does before it applies it.
type finisher struct {
	variables           *variables // nil if nothing is substituted
	labels, annotations map[string]string
}

const substituteSwitch = "kustomize.toolkit.fluxcd.io/substitute"

func (f finisher) substitutes(object manifest.Object) bool {
	if f.variables == nil || !bytes.Contains(object.JSON, []byte(substituteSwitch)) {
		return f.variables != nil
	}
	var read struct {
		Metadata struct{ Labels, Annotations map[string]string }
	}
	_ = json.Unmarshal(object.JSON, &read) // a mistyped field is for the rules to report
	return read.Metadata.Labels[substituteSwitch] != "disabled" && read.Metadata.Annotations[substituteSwitch] != "disabled"
}

func (f finisher) finish(object manifest.Object) (_ manifest.Object, met []inventory.Obstacle) {
	if f.substitutes(object) {
		object, met = f.variables.substitute(object)
	}
	if len(f.labels)+len(f.annotations) == 0 {
		return object, met
	}
	return edit(object, func(fields map[string]any) {
		metadata, _ := fields["metadata"].(map[string]any)
		for key, added := range map[string]map[string]string{"labels": f.labels, "annotations": f.annotations} {
			if len(added) == 0 || metadata == nil {
				continue
			}
			old, _ := metadata[key].(map[string]any)
			merged := map[string]any{}
			maps.Copy(merged, old)
			for name, value := range added {
				merged[name] = value
			}
			metadata[key] = merged
		}
	}), met
}

// substitute works on an object's YAML text, which is then parsed again, so a value's type can change.
func (v *variables) substitute(object manifest.Object) (manifest.Object, []inventory.Obstacle) {
	if v.invalid != nil {
		return object, []inventory.Obstacle{*v.invalid}
	}
	if !bytes.Contains(object.JSON, []byte("$")) {
		return object, nil
	}
	text := object.YAML
	if text == nil {
		text, _ = yaml.JSONToYAML(object.JSON) // what fails here does not parse below
	}
	expanded, gaps, err := v.expand(string(text))
	if err != nil {
		return object, v.refusal(object, "its variables cannot be substituted"+whereIn(text, err)+": "+err.Error())
	}
	met := v.obstaclesOf(object, gaps)
	if expanded == string(text) {
		return object, met
	}
	data, _ := yaml.YAMLToJSON([]byte(expanded)) // its error could quote a Secret
	finished, ok := objectOf(data)
	if !ok {
		return object, v.refusal(object, "it is no valid YAML object once its variables are substituted; check their values, and the quotes around them")
	}
	return withPlaceholders(finished, object), met
}

func (v *variables) refusal(object manifest.Object, cause string) []inventory.Obstacle {
	if !v.certain {
		return []inventory.Obstacle{v.undecided()}
	}
	obstacle := failed(owner.Field("spec", "postBuild"), "%s: %s", object.ID, cause)
	obstacle.Help = "where the text is not meant for Flux, write $${ for ${, or annotate the object with `" + substituteSwitch + ": disabled`"
	return []inventory.Obstacle{*obstacle}
}

func (v *variables) undecided() inventory.Obstacle {
	return inventory.Obstacle{Kind: inventory.UnknownVariable, Message: "the keys of " + strings.Join(v.outOfSight, " and ")}
}

// whereIn names the field that holds an expression which does not parse.
func whereIn(text []byte, err error) string {
	malformed, ok := errors.AsType[*syntaxError](err)
	if !ok {
		return ""
	}
	line := 1 + bytes.Count(text[:len(text)-len(malformed.rest)], []byte("\n"))
	field, _ := manifest.PathAt(text, manifest.Point{Line: line})
	return " in " + field.String()
}

func (v *variables) obstaclesOf(object manifest.Object, gaps []gap) (met []inventory.Obstacle) {
	undefined := map[string]string{} // by expression, the name that it lacks
	for _, left := range gaps {
		if left.undefined {
			undefined[left.expression] = left.name
		}
	}
	switch {
	case len(gaps) == 0:
		return nil
	case len(undefined) == 0:
		return []inventory.Obstacle{{Kind: inventory.UnknownVariable}}
	case len(v.outOfSight) > 0:
		return []inventory.Obstacle{v.undecided()}
	}
	// Each field is read again on its own, to learn where the variables are.
	holdsSecret := secret.In(object)
	eachText(topOf(object), nil, func(field manifest.Path, text string) {
		_, gaps, _ := v.expand(text) // a field that does not parse alone has no gap
		var names []string
		for _, left := range gaps {
			if left.undefined && holdsSecret && left.expression != text {
				names = append(names, "a variable inside this value") // which may be part of a password
			} else if left.undefined {
				names = append(names, "${"+left.name+"}")
			}
		}
		if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 0 {
			met = append(met, inventory.Obstacle{Kind: inventory.UndefinedVariable, Path: slices.Clone(field), Message: strings.Join(names, ", ")})
		}
	})
	if len(met) == 0 {
		met = append(met, inventory.Obstacle{Kind: inventory.UndefinedVariable, Message: "a variable whose expression spans several fields"})
	}
	return met
}

func topOf(object manifest.Object) *yamlv3.Node {
	if documents, _ := manifest.Documents("", object.JSON); len(documents) > 0 { // one past the limits has no fields
		return documents[0]
	}
	return &yamlv3.Node{}
}

// eachText visits the keys and values that hold a variable.
func eachText(node *yamlv3.Node, field manifest.Path, visit func(manifest.Path, string)) {
	if strings.Contains(node.Value, "${") {
		visit(field, node.Value)
	}
	for i, child := range node.Content {
		step := manifest.Index(i)
		if node.Kind == yamlv3.MappingNode {
			step = manifest.Key(node.Content[i-i%2].Value)
		}
		eachText(child, append(field, step), visit)
	}
}

// withPlaceholders puts back each value of a Secret that is wholly a variable.
// That is what Git holds, so it is no plaintext.
func withPlaceholders(finished, built manifest.Object) manifest.Object {
	if !secret.MayBeIn(built) {
		return finished
	}
	written := map[string]any{}
	_, _ = secret.Mask(built, func(value secret.Value) any { // an object is valid JSON
		if value.State == secret.Placeholder {
			written[value.Path.String()] = value.Written
		}
		return nil
	})
	return edit(finished, func(fields map[string]any) { restore(fields, nil, written) })
}

func restore(value any, field manifest.Path, written map[string]any) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			restore(item, append(field, manifest.Index(i)), written)
		}
	case map[string]any:
		for key, inner := range value {
			field := append(field, manifest.Key(key))
			if restore(inner, field, written); written[field.String()] != nil {
				value[key] = written[field.String()]
			}
		}
	}
}

// edit returns a changed copy of an object.
func edit(object manifest.Object, change func(fields map[string]any)) manifest.Object {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(object.JSON))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // an object is valid JSON
	change(fields)
	data, _ := json.Marshal(fields)
	if changed, ok := objectOf(data); ok {
		return changed
	}
	return object
}

func objectOf(data []byte) (manifest.Object, bool) {
	objects, err := manifest.Read("", data)
	if err != nil || len(objects) != 1 {
		return manifest.Object{}, false
	}
	objects[0].YAML, err = yaml.JSONToYAML(objects[0].JSON)
	return objects[0], err == nil
}

var onlyVariable = lazyregexp.New(`^\$\{(\w+)(?::?[=-][^}]*)?\}$`)

// setBy finds the line to edit for a field that is common metadata, or wholly one variable.
func (f finisher) setBy(built manifest.Object, field manifest.Path) *recipe.Place {
	if len(field) == 3 && field[0].Key == "metadata" {
		if _, common := map[string]map[string]string{"labels": f.labels, "annotations": f.annotations}[field[1].Key][field[2].Key]; common {
			return &recipe.Place{Field: owner.Field("spec", "commonMetadata", field[1].Key, field[2].Key)}
		}
	}
	at, _ := manifest.Find(topOf(built), field)
	match := onlyVariable().FindStringSubmatch(at.Value)
	if match == nil || !f.substitutes(built) || f.variables.defined[match[1]].value == "" {
		return nil
	}
	return f.variables.defined[match[1]].at
}
