package validate

import (
	"bytes"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var (
	variable    = lazyregexp.New(`\$\{#?([A-Za-z_]\w*)[^}]*\}`)
	filledIn    = lazyregexp.New(`^ENC\[AES256_GCM,|<path:[^<>#\n]+#[^<>\n]+>`) // by SOPS, or argocd-vault-plugin
	vaultKey    = lazyregexp.New(`<[^<>\n]+>`)
	vaultSwitch = []byte(`"avp.kubernetes.io/path"`)
)

// unknowns knows which of an object's values are replaced before the server sees them.
type unknowns struct {
	literal bool // nothing substitutes its variables
	vault   bool // it names a path in a vault, so <key> is a placeholder
	// compared holds the variables that count as texts, since they differ only where their values do.
	compared map[string]bool
}

func unknownsOf(object *manifest.Object, how manner) unknowns {
	return unknowns{literal: how.literal, vault: bytes.Contains(object.JSON, vaultSwitch)}
}

// variables lists those in a value, in order, each as ${NAME}. Flux reads $${NAME} as text.
func (u unknowns) variables(value any) (names []string) {
	if text, _ := value.(string); !u.literal && strings.Contains(text, "${") {
		for _, match := range variable().FindAllStringSubmatch(strings.ReplaceAll(text, "$$", ""), -1) {
			if !u.compared[match[0]] {
				names = append(names, "${"+match[1]+"}")
			}
		}
	}
	return names
}

func (u unknowns) isPlaceholder(value any) bool {
	text, _ := value.(string)
	return filledIn().MatchString(text) || u.vault && vaultKey().MatchString(text)
}

func (u unknowns) holds(value any) bool { return len(u.variables(value)) > 0 || u.isPlaceholder(value) }

// An unknownValue is the place of a value, or of a key, that is not what the server will see.
type unknownValue struct {
	path       manifest.Path
	text       string
	isVariable bool
	objectedTo bool // by decoding or validation
}

func (u unknowns) find(object *manifest.Object, tree any) (found []unknownValue) {
	var walk func(node any, path manifest.Path)
	walk = func(node any, path manifest.Path) {
		if u.holds(node) {
			found = append(found, unknownValue{path: path, text: node.(string), isVariable: !u.isPlaceholder(node)})
		}
		for _, step := range steps(node) {
			if u.holds(step.Key) {
				found = append(found, unknownValue{path: with(path, step), text: step.Key, isVariable: true})
			}
			inner, _ := step.Into(node)
			walk(inner, with(path, step))
		}
	}
	walk(tree, nil)
	for _, value := range secretValues(object) {
		if slices.Contains([]secret.State{secret.Ciphertext, secret.SOPSFile}, value.State) || value.State == secret.Placeholder && !u.holds(value.Written) {
			found = append(found, unknownValue{path: value.Path})
		}
	}
	return found
}

// secretValues lists what must not be shown of an object.
func secretValues(object *manifest.Object) (values []secret.Value) {
	if secret.MayBeIn(*object) {
		_, _ = secret.Mask(*object, func(value secret.Value) any { // an object is valid JSON
			values = append(values, value)
			return nil
		})
	}
	return values
}

// mayCause reports whether a fault might not be one, given the real value.
// A value that validation objected to may also have steered it astray in the fields around.
func (u unknownValue) mayCause(f fault) bool {
	shared, last := sharedSteps(f.path, u.path), u.path[len(u.path)-1].Key
	isIn := func(key string) bool { return slices.Contains(u.path, manifest.Key(key)) }
	switch {
	case shared == len(u.path), shared == len(f.path) && f.rest == "", isIn("selector") && strings.Contains(f.Detail, "selector"):
		return true
	case u.text != "" && strings.Contains(f.Detail, u.text), // such as the pattern that a default must match
		last == "name" && isIn("variables") && strings.Contains(f.Detail, "undefined field"):
		return true
	case !u.objectedTo || u.path[0].Key == "metadata":
		return false
	case f.isMissingVolume():
		return isIn("volumes") || isIn("volumeClaimTemplates")
	case f.Type == field.ErrorTypeForbidden: // which is always for the sake of another field
		return true
	case f.Type != field.ErrorTypeNotSupported && last != "" && strings.Contains(plainDetail(f.Detail), last):
		return true
	}
	const near = 2 // such as resources.limits.cpu, to resources.requests
	return len(u.path)-shared <= near && f.depth()-shared <= 1
}
