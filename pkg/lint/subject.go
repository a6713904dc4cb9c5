package lint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// subjects are a cluster's objects as the rules see them.
type subjects struct {
	*inventory.Inventory

	decoder *decoder
	schemas bool                           // keep the schemas of CRDs
	bodies  map[*inventory.Entry]*ast.Term // the object alone
	terms   map[*inventory.Entry]*ast.Term // with what the rules know about it
	byRef   []*inventory.Entry

	secretValues map[*inventory.Entry]*ast.Term // of the objects that have any
}

func newSubjects(cluster *inventory.Inventory, schemas bool) *subjects {
	size := len(cluster.Objects) + len(cluster.Context)
	return &subjects{
		Inventory: cluster, decoder: newDecoder(), schemas: schemas, secretValues: map[*inventory.Entry]*ast.Term{},
		bodies: make(map[*inventory.Entry]*ast.Term, size), terms: make(map[*inventory.Entry]*ast.Term, size),
	}
}

// list decodes objects, and adds to each what the rules know about it.
func (all *subjects) list(group []*inventory.Entry) (*ast.Term, error) {
	terms := make([]*ast.Term, len(group))
	intern := all.decoder.intern
	for i, s := range group {
		body, err := all.decode(s)
		if err != nil {
			return nil, err
		}
		known := []item{
			{intern("group"), intern(s.Group)},
			{intern("key"), ast.StringTerm(s.Key)},
			{intern("namespace"), intern(s.LandsIn)},
			{intern("origin"), intern(string(s.Origin))},
			{intern("overlay"), intern(s.Unit)},
			{intern("ref"), ast.InternedTerm(len(all.byRef))},
		}
		if values := all.secretValues[cmp.Or(s.Unchanged, s)]; values != nil {
			known = append(known, entry("secretValues", values))
		}
		if keys := nullKeys(s); len(keys) > 0 {
			known = append(known, entry("nullKeys", ast.ArrayTerm(keys...)))
		}
		if s.Chart != "" {
			known = append(known, entry("chart", intern(string(s.Chart))))
		}
		terms[i] = with(body, "ensemble", ast.ObjectTerm(known...))
		all.byRef = append(all.byRef, s)
		all.bodies[s], all.terms[s] = body, terms[i]
	}
	return ast.ArrayTerm(terms...), nil
}

func (all *subjects) decode(s *inventory.Entry) (*ast.Term, error) {
	if s.Unchanged != nil {
		return all.bodies[s.Unchanged], nil
	}
	skip := ""
	if inventory.IsCRD(s.ID) && !all.schemas {
		skip = "openAPIV3Schema"
	}
	data, values, err := maskedJSON(*s.Object, stateAndDigest)
	if err != nil {
		return nil, err
	}
	if values != nil {
		all.secretValues[s] = ast.ArrayTerm(values...)
	}
	body, err := all.decoder.decode(data, skip)
	if err != nil {
		return nil, fmt.Errorf("%s %w", s.ID, err)
	}
	// Rules count on these being strings, even with `name: 123` or generateName.
	for key, value := range map[string]string{"apiVersion": s.APIVersion, "kind": s.Kind} {
		if text(field(body, key)) == "" {
			body = with(body, key, ast.StringTerm(value))
		}
	}
	if _, ok := valueOf(field(body, "metadata", "name")).(ast.String); !ok {
		body = with(body, "metadata", with(field(body, "metadata"), "name", ast.StringTerm(s.Name)))
	}
	return body, nil
}

// find gives the object that a rule's result refers to, or nil.
func (all *subjects) find(object *ast.Term) *inventory.Entry {
	number, _ := valueOf(field(object, "ensemble", "ref")).(ast.Number)
	if ref, ok := number.Int(); ok && ref >= 0 && ref < len(all.byRef) {
		return all.byRef[ref]
	}
	return nil
}

// nullKeys lists the keys of a ConfigMap or Secret that have no value. The server stores them as empty.
func nullKeys(s *inventory.Entry) (keys []*ast.Term) {
	if s.Group != "" || s.Kind != "ConfigMap" && s.Kind != "Secret" || !bytes.Contains(s.JSON, []byte(":null")) {
		return nil
	}
	// A key may be a value that lost its name. Decoding the object has met any error, and a mistyped field has no keys.
	data, _, _ := maskedJSON(*s.Object, stateAndDigest)
	var held struct{ Data, StringData, BinaryData map[string]*json.RawMessage }
	_ = json.Unmarshal(data, &held)
	for _, values := range []map[string]*json.RawMessage{held.Data, held.StringData, held.BinaryData} {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if values[key] == nil {
				keys = append(keys, ast.StringTerm(key))
			}
		}
	}
	return keys
}
