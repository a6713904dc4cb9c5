package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

var (
	// What upstream adds for its developers: a name rule's expression, OpenAPI's own path and copy of the value, a diff.
	clutter = lazyregexp.New(`(?s) \(e\.g\. .*regex used for validation is .*|,? \(?regex used for validation is .*|^.* in body |: "[^"]*"$|^"[^"]*" |\n.*`)
	quoted  = lazyregexp.New(`"([^"]*)"`)
)

// A wording turns the faults of one object into findings.
type wording struct {
	entry   *inventory.Entry
	tree    any
	shape   decode.Shape
	secrets []secret.Value

	serverSide bool
}

// finding gives an error, or a warning if there is a condition under which the server takes the object.
func (w wording) finding(f fault, unless string) check.Finding {
	finding := invalidObject.Finding(w.entry)
	subject := "this " + w.entry.Kind
	if f.stage == makingPods {
		subject = "what this " + w.entry.Kind + " makes"
	}
	if f.Type == decode.UnknownField && !w.serverSide {
		subject += " or drop the field" // only a client that asks for strictness gets a refusal
	}
	if unless != "" {
		finding.Level, subject = check.Warning, subject+", unless "+unless
	}
	var problem, help string
	if w.isSecretKey(f) {
		finding.Path = f.path[:len(f.path)-1]
		problem = finding.Path.String() + " has a key with other characters than letters, digits, '-', '_' and '.'"
		help = "correct the key; in an env file, each line must be KEY=VALUE"
	} else {
		finding.Path, finding.Container = f.path, containerAt(w.tree, f.path)
		problem, help = w.describe(f)
	}
	if unless == ifMerged {
		help = cmp.Or(help, finding.Help) + "; if this only edits an object that is made elsewhere, put that one in context"
	}
	finding.Message = "the API server will refuse " + subject + ": " + problem
	finding.Help = cmp.Or(help, finding.Help)
	return finding
}

func (w wording) describe(f fault) (problem, help string) {
	name, detail := f.name(), plainDetail(f.Detail)
	value := w.shown(f)
	if w.isSecret(f) && f.stage != decoding {
		detail = "" // upstream's words may quote it
	}
	switch f.Type {
	case decode.UnknownField:
		return "there is no field " + name, suggestField(w.shape, f.path)
	case field.ErrorTypeRequired:
		return join(name+" is required", plainDetail(f.Detail)), "add the field"
	case field.ErrorTypeForbidden:
		return join(name+" is not allowed", detail), "remove the field, or what it clashes with"
	case field.ErrorTypeDuplicate:
		return join(strings.TrimSpace(name+" "+value)+" is there twice", detail), "remove or rename one of the two"
	case field.ErrorTypeNotFound:
		if bad, _ := f.text(); f.isMissingVolume() {
			return name + " names no volume of the pod" + prefixed(": ", value), cmp.Or(config.Suggest(bad, volumeNames(w.tree, f.path)), "add the volume, or remove the mount")
		}
		return join(strings.TrimSpace(name+" "+value)+" is not defined", detail), ""
	case field.ErrorTypeNotSupported:
		var choices []string
		for _, match := range quoted().FindAllStringSubmatch(f.Detail, -1) {
			choices = append(choices, match[1])
		}
		if bad, _ := f.text(); len(choices) > 0 {
			return name + " cannot be " + cmp.Or(value, "this"), config.Choices(bad, choices)
		}
	case field.ErrorTypeTypeInvalid:
		if _, isScalar := f.text(); isScalar && (detail == decode.MustBeString || detail == "must be of type string") {
			help = "put the value in quotes"
		}
	}
	if strings.HasPrefix(detail, "must ") || strings.HasPrefix(detail, "should ") || strings.HasPrefix(detail, "may not ") {
		return name + " " + detail + prefixed(", but is ", value), help
	}
	return join(name+" "+cmp.Or(prefixed("cannot be ", value), "is invalid"), detail), help
}

// name is the field as the manifest has it.
func (f fault) name() string {
	name := f.path.String()
	if name != "" && f.rest != "" && f.rest[0] != '[' {
		name += "."
	}
	return cmp.Or(name+f.rest, "the object")
}

func plainDetail(detail string) string {
	if !strings.HasPrefix(detail, "failed rule: ") { // a CEL expression may end as OpenAPI's messages do
		detail = clutter().ReplaceAllString(detail, "")
	}
	return strings.Join(strings.Fields(detail), " ")
}

// shown gives the value at fault, or "". It is never cut or escaped, so the report can find a Secret's value in it.
func (w wording) shown(f fault) string {
	const longest = 80
	if f.rest != "" || w.isSecret(f) {
		return ""
	}
	written := valueAt(w.tree, f.path)
	if bad, _ := f.text(); len(f.path) > 0 && bad == f.path[len(f.path)-1].Key && written != bad {
		return "" // the key is at fault, and is in the field's name
	}
	switch written := written.(type) {
	case nil, []any, map[string]any:
		return ""
	case string:
		if len(written) > longest || strconv.Quote(written) != `"`+written+`"` {
			return ""
		}
		return strconv.Quote(written)
	default:
		return fmt.Sprint(written)
	}
}

func (w wording) isSecret(f fault) bool {
	return f.rest == "" && slices.ContainsFunc(w.secrets, func(value secret.Value) bool {
		return value.Place != secret.InKey && liesIn(f.path, value.Path)
	}) || w.isSecretKey(f)
}

// isSecretKey reports whether a fault is on a key that may be a value, as a broken env file makes.
func (w wording) isSecretKey(f fault) bool {
	inParent := func(value secret.Value) bool {
		return value.Place == secret.InKey && len(value.Path) == len(f.path) && sharedSteps(f.path, value.Path) == len(f.path)-1
	}
	isShown := func(value secret.Value) bool { return slices.Equal(value.Path, f.path) }
	return slices.ContainsFunc(w.secrets, inParent) && !slices.ContainsFunc(w.secrets, isShown)
}

func join(problem, detail string) string { return problem + prefixed(": ", detail) }

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// containerStep gives the place in a path of its list of containers, or -1.
func containerStep(path manifest.Path) int {
	return slices.IndexFunc(path, func(step manifest.Step) bool { return step.Key == "containers" || step.Key == "initContainers" })
}

func containerAt(tree any, path manifest.Path) (name string) {
	if i := containerStep(path); i >= 0 && i+1 < len(path) {
		name, _ = valueAt(tree, path[:i+2].Below("name")).(string)
	}
	return name
}

func volumeNames(tree any, mount manifest.Path) (names []string) {
	volumes, _ := valueAt(tree, mount[:max(containerStep(mount), 0)].Below("volumes")).([]any)
	claims, _ := valueAt(tree, keys("spec", "volumeClaimTemplates")).([]any)
	for _, item := range slices.Concat(volumes, claims) {
		for _, at := range []manifest.Path{keys("name"), keys("metadata", "name")} {
			if name, ok := valueAt(item, at).(string); ok {
				names = append(names, name)
			}
		}
	}
	return names
}
