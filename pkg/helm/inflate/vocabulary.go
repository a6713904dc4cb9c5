package inflate

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A vocabulary is what can be read of a release without its Secrets: the chart, and the other values.
type vocabulary struct {
	text  string
	words map[string]bool
	// compared holds each key's last step with a text that a template compares it with.
	compared map[[2]string]bool
}

func vocabularyOf(j job) vocabulary {
	var text strings.Builder
	fmt.Fprintln(&text, "Helm", j.Name, j.Namespace, j.Labels, j.Annotations, j.PostRenderers)
	for _, l := range j.layers {
		if fmt.Fprintln(&text, l.Key); !l.Secret {
			fmt.Fprintln(&text, l.Text)
		}
	}
	c, _ := load(j.chart) // a chart that does not load has no words
	for c := range withDependencies(c) {
		for _, file := range c.Raw {
			if !strings.HasPrefix(file.Name, "charts/") && path.Ext(file.Name) != ".md" {
				fmt.Fprintf(&text, "%s\n%s\n", file.Name, file.Data)
			}
		}
	}
	v := vocabulary{text: text.String(), words: map[string]bool{}, compared: map[[2]string]bool{}}
	for _, word := range wordsOf(v.text) {
		v.words[word] = true
	}
	for _, match := range comparison().FindAllStringSubmatch(v.text, -1) {
		v.compared[[2]string(match[1:])] = true
	}
	return v
}

var comparison = lazyregexp.New(`\b(?:eq|ne) [$\w.]*\.(\w+) "([\w-]+)"`)

// isChoice reports whether a value only chooses between templates, which then show it anyway.
func (v vocabulary) isChoice(key manifest.Path, text string) bool {
	return slices.Contains([]string{"", "null", "true", "false"}, text) || len(key) > 0 && v.compared[[2]string{key[len(key)-1].Key, text}]
}

var wellKnownKey = lazyregexp.Matcher(`^([a-z.-]+\.)?(helm\.sh|(kubernetes|k8s|openshift|fluxcd|argoproj)\.io)/[a-zA-Z-]+$`)

// hasKey tells the key of a setting from one that is data, as in a map from tokens to users.
func (v vocabulary) hasKey(key string) bool {
	isUnknown := func(word string) bool { return !v.words[word] }
	return builtInFields()[key] || wellKnownKey(key) || !slices.ContainsFunc(wordsOf(key), isUnknown) && strings.Contains(v.text, key)
}

// builtInFields holds the names of the fields of Kubernetes' own kinds.
var builtInFields = sync.OnceValue(func() map[string]bool {
	names, seen := map[string]bool{}, map[reflect.Type]bool{}
	types := slices.Collect(maps.Values(scheme.Scheme.AllKnownTypes()))
	for i := 0; i < len(types); i++ {
		switch t := types[i]; t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			types = append(types, t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if names[name] = true; !seen[field.Type] {
					seen[field.Type], types = true, append(types, field.Type)
				}
			}
		default:
		}
	}
	return names
})

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isInWord(r) })
}
