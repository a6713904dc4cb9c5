package lint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func init() {
	named := types.NewArray(nil, types.NewObject(nil, types.NewDynamicProperty(types.S, types.A)))
	rego.RegisterBuiltin2(&rego.Function{Name: "ensemble.named", Decl: types.NewFunction(types.Args(types.A, types.A), named)}, namedBy)
}

// A tableRow is a row of the table of references or of makers. docs/references.md describes its keys.
type tableRow struct {
	term            *ast.Term
	at, first       []fieldPattern
	keys, ports     []fieldPattern
	name, namespace []fieldPattern
	kinds, formats  []string
	in, defaultKey  string
	parts           *regexp.Regexp
}

func readRow(term *ast.Term) (row tableRow, err error) {
	row = tableRow{
		term: term, at: patterns(field(term, "at")), first: patterns(field(term, "first")), kinds: texts(field(term, "to")),
		name: patterns(field(term, "name"), "name"), namespace: patterns(field(term, "namespace"), "namespace"),
		keys: patterns(field(term, "key"), "key", "items.*.key"), ports: patterns(field(term, "port")),
		formats: texts(field(term, "format"), "{value}"), in: text(field(term, "in")), defaultKey: text(field(term, "defaultKey")),
	}
	if parts := text(field(term, "parts")); parts != "" {
		row.parts, err = regexp.Compile(parts)
	}
	return row, err
}

// namedBy lists the objects that one row finds named in some objects or pod sets. It judges nothing.
// policies/lib/references.rego describes the result.
func namedBy(_ rego.BuiltinContext, sources, rowTerm *ast.Term) (*ast.Term, error) {
	list, _ := members(sources)
	if len(list) == 0 {
		return ast.InternedEmptyArray, nil
	}
	row, err := readRow(rowTerm)
	if err != nil {
		return nil, err
	}
	var named []*ast.Term
	for _, source := range list {
		object, start := source, located{value: source}
		if field(source, "ensemble") == nil {
			object = field(source, "object")
			start.value = field(source, "spec")
			start.path, _ = members(field(source, "path"))
		}
		if object == nil || !applies(rowTerm, object) {
			continue
		}
		places := findAll(row.at, object, start)
		if first := findFirst(row.first, object, start); first.value != nil {
			places = append(places, first)
		}
		for _, place := range places {
			named = append(named, row.read(object, place)...)
		}
	}
	return ast.ArrayTerm(named...), nil
}

// read gives what one field names. The field is a name, or a map such as {kind, namespace, name, key, optional}.
func (r *tableRow) read(object *ast.Term, place located) (named []*ast.Term) {
	at := place
	if text(place.value) == "" {
		at = findFirst(r.name, object, place)
	}
	kind, ok := r.kindOf(place.value)
	name, namespace := text(at.value), text(findFirst(r.namespace, object, place).value)
	if r.parts != nil {
		name, namespace = r.part(name, "name"), cmp.Or(r.part(name, "namespace"), namespace)
	}
	if !ok || name == "" {
		return nil
	}
	namespace = cmp.Or(namespace, r.in, text(field(object, "ensemble", "namespace")), "*")
	if group, short, _ := strings.Cut(kind, "/"); inventory.IsClusterScoped(group, short) {
		namespace = ""
	}
	details := r.details(object, place, at)
	for _, format := range r.formats {
		name := strings.ReplaceAll(strings.ReplaceAll(format, "{name}", text(field(object, "metadata", "name"))), "{value}", name)
		named = append(named, ast.ObjectTerm(append([]item{
			entry("object", object), entry("row", r.term), entry("path", ast.ArrayTerm(at.path...)),
			entry("kind", ast.StringTerm(kind)), entry("namespace", ast.StringTerm(namespace)), entry("name", ast.StringTerm(name)),
			entry("target", ast.StringTerm(kind+"/"+namespace+"/"+name)),
		}, details...)...))
	}
	return named
}

func (r *tableRow) part(value, name string) string {
	match, i := r.parts.FindStringSubmatch(value), r.parts.SubexpIndex(name)
	if match == nil || i < 0 {
		return ""
	}
	return match[i]
}

// kindOf picks the first of the row's kinds that agrees with the kind and group that a field states.
func (r *tableRow) kindOf(value *ast.Term) (string, bool) {
	kind := text(field(value, "kind"))
	group := cmp.Or(text(field(value, "group")), text(field(value, "apiGroup")), manifest.GroupOf(text(field(value, "apiVersion"))))
	for _, candidate := range r.kinds {
		ownGroup, ownKind, _ := strings.Cut(candidate, "/")
		if cmp.Or(kind, ownKind) == ownKind && cmp.Or(group, ownGroup) == ownGroup {
			return candidate, true
		}
	}
	return "", false
}

// details gives the parts of a result that few have.
func (r *tableRow) details(object *ast.Term, place, name located) (details []item) {
	if valueOf(field(place.value, "optional")) == ast.Value(ast.Boolean(true)) {
		details = append(details, entry("optional", ast.InternedTerm(true)))
	}
	keys := slices.DeleteFunc(findAll(r.keys, object, place), func(key located) bool { return text(key.value) == "" })
	if len(keys) == 0 && r.defaultKey != "" {
		keys = []located{{name.path, ast.StringTerm(r.defaultKey)}}
	}
	ports := findAll(r.ports, object, place)
	if usual := field(r.term, "defaultPort"); len(ports) == 0 && usual != nil {
		ports = []located{{name.path, usual}}
	}
	for key, found := range map[string][]located{"keys": keys, "ports": ports} {
		if len(found) > 0 {
			details = append(details, entry(key, locatedList(found)))
		}
	}
	if held := heldKeys(r.term, object); held != nil {
		details = append(details, entry("holds", held))
	}
	return details
}

// heldKeys gives the keys of what a maker makes, or nil if the row cannot tell them all.
func heldKeys(row, object *ast.Term) *ast.Term {
	choices, _ := members(field(row, "holds"))
	i := slices.IndexFunc(choices, func(choice *ast.Term) bool { return applies(choice, object) })
	if i < 0 {
		return nil
	}
	keys := ast.NewSet()
	for _, found := range findAll(patterns(field(choices[i], "at")), object, located{value: object}) {
		if text(found.value) != "" {
			keys.Add(found.value)
		}
		for _, pair := range items(found.value) {
			keys.Add(pair[0])
		}
	}
	return ast.NewTerm(keys)
}

// applies reports whether any of a row's "when" holds of an object, and none of its "unless".
// Each maps a path to the value or values that it may have, or to "*" for any.
func applies(row, object *ast.Term) bool {
	holds := func(test item) bool {
		return slices.ContainsFunc(findAll(patterns(test[0]), object, located{value: object}), func(found located) bool {
			choices, _ := members(test[1])
			return text(test[1]) == "*" || found.value.Equal(test[1]) || slices.ContainsFunc(choices, found.value.Equal)
		})
	}
	when := items(field(row, "when"))
	return (len(when) == 0 || slices.ContainsFunc(when, holds)) && !slices.ContainsFunc(items(field(row, "unless")), holds)
}
