package server

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// largeDefinition is the size past which a CRD's own schemas are not validated.
// That compiles all their CEL, and a CRD so large comes from a generator.
const largeDefinition = 16 << 10

// definitionStrategy follows pkg/registry/customresourcedefinition in k8s.io/apiextensions-apiserver.
func definitionStrategy() strategy {
	type definition = apiextensions.CustomResourceDefinition
	store := func(crd *definition, status apiextensions.CustomResourceDefinitionStatus) {
		crd.Status = status
		if name, err := apiextensions.GetCRDStorageVersion(crd); err == nil && !slices.Contains(status.StoredVersions, name) {
			crd.Status.StoredVersions = append(slices.Clone(status.StoredVersions), name)
		}
	}
	return direct[*definition]{
		clusterScoped: true,
		prepare:       func(crd *definition) { store(crd, apiextensions.CustomResourceDefinitionStatus{}) },
		prepareUpdate: func(crd, old *definition) { store(crd, old.Status) },
		validate: func(crd *definition) field.ErrorList {
			// The status is made of spec.versions, whose faults it only repeats.
			return slices.DeleteFunc(validation.ValidateCustomResourceDefinition(context.Background(), crd), func(fault *field.Error) bool {
				return fault.Field == "status.storedVersions"
			})
		},
		update: func(crd, old *definition) field.ErrorList {
			return validation.ValidateCustomResourceDefinitionUpdate(context.Background(), crd, old)
		},
	}.in(definitionsGroup)
}

// withoutLargeSchemas gives a large CRD schemas that take anything. Any other object is returned as it is.
func withoutLargeSchemas(gvk schema.GroupVersionKind, object []byte) []byte {
	if gvk.Group != definitionsGroup || len(object) <= largeDefinition {
		return object
	}
	type fields = map[string]json.RawMessage
	var crd, spec fields
	var versions []fields
	if json.Unmarshal(object, &crd) != nil || json.Unmarshal(crd["spec"], &spec) != nil || json.Unmarshal(spec["versions"], &versions) != nil {
		return object
	}
	for _, version := range versions {
		if version["schema"] != nil {
			version["schema"] = json.RawMessage(`{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}`)
			delete(version, "selectableFields") // they name fields of the schema
		}
	}
	// What was JSON a moment ago encodes.
	spec["versions"], _ = json.Marshal(versions)
	crd["spec"], _ = json.Marshal(spec)
	object, _ = json.Marshal(crd)
	return object
}
