package appset

import (
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// unrepeatable are the functions that read the clock or chance, or are slow by design.
var unrepeatable = strings.Fields(`now ago randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4
	bcrypt htpasswd derivePassword encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey
	genSignedCert genSignedCertWithKey buildCustomCert`)

// functions returns those that Argo CD gives a template (utils/utils.go), and
// those of Go's own that build text, so that they can be metered.
func functions() template.FuncMap {
	all := template.FuncMap(sprig.GenericFuncMap())
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	for _, name := range unrepeatable {
		all[name] = func(...any) (any, error) {
			return nil, argocd.Unseen("", "its template calls %s, which only Argo CD can answer", name)
		}
	}
	all["normalize"], all["slugify"] = normalize, slugify
	all["toYaml"], all["fromYaml"], all["fromYamlArray"] = toYAML, fromYAML[mapping], fromYAML[[]any]
	all["print"], all["printf"], all["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	all["html"], all["js"], all["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	return all
}

var (
	notInName  = lazyregexp.New(`[^-a-z0-9.]`)
	separators = lazyregexp.New(`[-.]+`)
)

// normalize makes a valid object name (SanitizeName in utils/template_functions.go).
func normalize(name string) string {
	name = notInName().ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

// slugify takes a name, after an optional length and an optional switch for cutting between words.
func slugify(args ...any) (string, error) {
	name, limit, betweenWords, ok := "", 50, true, true
	for i, arg := range args {
		switch {
		case !ok:
		case i == len(args)-1:
			name, ok = arg.(string)
		case i == 0:
			limit, ok = arg.(int)
		case i == 1:
			betweenWords, ok = arg.(bool)
		}
	}
	if !ok {
		return "", errors.New("it takes a length, a boolean and a name, in that order")
	}
	if name = normalize(name); !betweenWords && limit > 0 {
		name = name[:min(len(name), limit)]
	}
	name = strings.Trim(separators().ReplaceAllString(name, "-"), "-")
	if limit <= 0 || len(name) <= limit {
		return name, nil
	}
	if end := strings.LastIndex(name[:limit+1], "-"); end >= 0 {
		return name[:end], nil
	}
	return name[:limit], nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}
