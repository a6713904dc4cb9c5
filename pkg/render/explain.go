package render

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// A rewording replaces one of Kustomize's errors, which are only text, and often
// hold whole objects. Its groups capture nothing but names and field paths.
type rewording struct {
	pattern *regexp.Regexp
	text    string
}

var rewordings = sync.OnceValue(func() (list []rewording) {
	const (
		id       = `([\w.\[\]-]+/[\w.:@$\[\]{}-]*[\w\]}])`
		name     = `([\w.:@-]+)`
		field    = `([\w./~\[\]=*-]*)`
		operates = `(add|remove|replace|move|copy|test)`
	)
	for _, pair := range [][2]string{
		{`no resource matches strategic merge patch "` + id, "the patch matches no single object: it is for $1; correct its kind, name and namespace"},
		{`no matches for Id ` + id, "the patch matches no object: it is for $1; correct its kind, name and namespace"},
		{`multiple matches for Id ` + id, "the patch matches several objects as $1; give it a namespace"},
		{`already registered id: ` + id, "$1 is defined twice; remove one, or make it a patch"},
		{`namespace transformation produces ID conflict`, "setting the namespace gives two objects the same name; rename one"},
		{`Name:"` + name + `".* does not exist; cannot merge or replace`, "the generator finds no $1 to merge into or replace; check its name and namespace, or remove behavior"},
		{`Name:"` + name + `".* exists; (?:behavior must|can not use behavior)`, "$1 already exists; set the generator's behavior to merge or replace"},
		{`configmap ` + name + ` illegally repeats the key`, "the generator $1 sets one key twice; remove one"},
		{`a configmap must have a name`, "the generator has no name; add one"},
		{operates + ` operation does not apply: (?:doc )?is missing [a-z ]+: "?` + field, "the patch cannot $1 $2: the object has no such place; correct the path"},
		{`error in ` + operates + ` for (?:path|from): '` + field, "the patch cannot $1 $2: the object has no such place; correct the path"},
		{`testing value ` + field + ` failed`, "the patch's test of $1 fails; correct the patch or the object"},
		{`Unable to complete the copy`, "the patch copies more than the limit of 2 MiB; copy less"},
		{`Unexpected kind: |operation failed to decode`, "an operation of the JSON patch is incomplete or unknown; give each an op and a path"},
		{`must specify (?:a target for|the target name)`, "a JSON patch needs a target; add one with a kind and a name"},
		{`unable to parse SM or JSON patch|illegally qualifies as both|cannot unmarshal \w+ into Go value of type jsonpatch`,
			"this is neither a strategic merge patch nor a list of JSON patch operations; check its shape"},
		{`Multiple Strategic-Merge Patches`, "a patch with a target must be one document; split it, or remove the target"},
		{`patch appears to be empty|seems to be empty`, "the patch is empty; fill it, or remove its entry"},
		{`error parsing regexp`, "a name in the target is not a valid regular expression; correct it"},
		{`nothing selected by ` + id, "the replacement's source $1 matches no object; correct it"},
		{`multiple matches for selector ` + id, "the replacement's source $1 matches several objects; narrow it"},
		{"fieldPath `" + field + "` is missing for replacement source " + id, "the replacement's source $2 has no $1; correct the fieldPath"},
		{`unable to find (?:or create )?field "` + field + `" in replacement target`, "the replacement's target has no $1; correct the path, or set options.create"},
		{`options.index -?\d+ is out of bounds`, "the replacement's options.index is past the end of its source; correct it or the delimiter"},
		{`resource with name ` + name + ` does not match a config`, "replicas names $1, and no workload has that name; correct it"},
		{`var '\{` + name + ` .* cannot be mapped`, "the var $1 names no object; correct its objref"},
		{`field specified in var '\{` + name, "the var $1 names no field; correct its fieldref"},
		{`var '` + name + `' already encountered`, "the var $1 is defined twice, as when two bases bring it; rename one, or use replacements"},
		{`resId matches for var \{` + name, "the var $1 could name several objects; give its objref a namespace"},
		{`the field 'sortOptions\.`, "sortOptions.order must be fifo or legacy, and legacySortOptions needs legacy; correct it"},
		{`the specified OpenAPI version is not built in`, "Kustomize does not hold this version of openapi; remove it, or name a file with path"},
		{`unable to parse open API definition`, "crds takes OpenAPI definitions; list a CustomResourceDefinition under resources"},
		{`unknown patch strategy`, "$$patch must be delete, replace or merge; correct it"},
		{`yaml: cannot decode`, "a replacement or var puts text where its target holds a number or a boolean; give both the same type"},
		{`cannot unmarshal \w+ into Go struct field [\w.]*\.([a-z]\w*) of type`, "$1 holds a value of the wrong type; check its indentation and quoting"},
		{`updating name reference in '` + field + `' field of '` + id + `'.*multiple possible referrals`, "$1 of $2 could refer to several objects; give them distinct names"},
		{`considering field '` + field + `' of object ` + id, "$1 of $2 has the wrong type; check its indentation"},
		{`wrong node kind`, "a field is a map, a list or a plain value where another of these is expected; check the indentation"},
		{`invalid document separator`, "a line starts with --- and is no document marker; indent or quote it"},
		{`unknown anchor`, "an alias names an anchor of another document, which Kustomize cannot follow; repeat the value"},
		{`missing (?:kind|metadata.name) in object|missing Resource metadata`, "an object is left without a kind or a name; restore them"},
		{`unable to load builtin ` + name, "Kustomize has no builtin plugin $1; check the kind"},
		{`external plugins disabled`, pluginRefusal},
		{`must specify --enable-helm`, "a chart cannot be configured in a directory of generators; list it under helmCharts"},
		{errNotInPlan.Error(), "Kustomize cannot parse this inline YAML, or a plugin's path was changed by a patch; " +
			"move the YAML to a file, or write the path in the plugin's own configuration"},
		{`^panic: `, "Kustomize crashes on this; look for an empty key or list item, a value of the wrong type, or a comma in a name"},
	} {
		list = append(list, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return list
})

var (
	escapes    = lazyregexp.New(`\\+(["n])`)
	configDump = lazyregexp.New("(?s)trouble configuring builtin \\w+ with config: `.*\n`: ")
	prefixes   = lazyregexp.New(`accumulation err='accumulating resources from '[^']*': file does not exist': |accumulation err='|` +
		`(?:accumulating|loading generator) \w+: |accumulateDirectory: "|(?:recursed|accumulating|merging) [a-z ]+ '[^']*': |` +
		`merging from generator .*?\}: |plugin \S+ fails configuration: |failed to load generator: |` +
		`error unmarshaling JSON: |while decoding JSON: |json: `)
	kustomizeID = lazyregexp.New(`([\w\[\]]+)\.[\w\[\]]+\.[\w.\[\]-]+/(\S+)\.([\w\[\]{}$-]+)`)
)

// explain gives the cause of a failed build, and no value from the sources.
func explain(err error, inputs []input) error {
	if fault, ok := errors.AsType[*objectError](err); ok {
		return fault
	}
	// A component's errors are quoted once for each level.
	message := strings.NewReplacer(`\"`, `"`, `\n`, "\n").Replace(escapes().ReplaceAllString(err.Error(), `\$1`))
	message = prefixes().ReplaceAllString(configDump().ReplaceAllString(message, ""), "")

	// What comes first is the cause; a later match may lie within a dump.
	var cause []byte
	first := len(message)
	for _, r := range rewordings() {
		if match := r.pattern.FindStringSubmatchIndex(message); match != nil && match[0] < first {
			cause, first = r.pattern.ExpandString(nil, r.text, message, match), match[0]
		}
	}
	if cause == nil {
		return fmt.Errorf("Kustomize fails: %s; `kustomize build` prints its whole message, which may show Secrets", redact(message, inputs)) //nolint:staticcheck // a name
	}
	if string(cause) == pluginRefusal {
		return &PluginError{}
	}
	return errors.New(kustomizeID().ReplaceAllStringFunc(string(cause), func(id string) string {
		parts := kustomizeID().FindStringSubmatch(id)
		return strings.NewReplacer("[noKind] ", "", "[noNs]/", "", "[noName]", "of any name").Replace(parts[1] + " " + parts[3] + "/" + parts[2])
	}))
}
