package server

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var definitionKind = schema.GroupVersionKind{Group: definitionsGroup, Version: "v1", Kind: "CustomResourceDefinition"}

var judgedDefinitions byContent[Answer]

// definitionStrategy follows pkg/registry/customresourcedefinition in k8s.io/apiextensions-apiserver.
func definitionStrategy() strategy {
	type definition = apiextensions.CustomResourceDefinition
	store := func(crd *definition, status apiextensions.CustomResourceDefinitionStatus) {
		crd.Status = status
		if name, err := apiextensions.GetCRDStorageVersion(crd); err == nil && !slices.Contains(status.StoredVersions, name) {
			crd.Status.StoredVersions = append(slices.Clone(status.StoredVersions), name)
		}
	}
	byHand := direct[*definition]{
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
	}
	// A CRD has no declarative validation. Hiding those methods spares a conversion of all its schemas.
	return struct{ strategy }{byHand}
}

// writtenNames maps the fields of the internal type to those of v1. It holds at the top what all versions share.
var writtenNames = strings.NewReplacer(
	"spec.validation", "spec.versions[0].schema",
	"spec.subresources", "spec.versions[0].subresources",
	"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
	"spec.selectableFields", "spec.versions[0].selectableFields",
	"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
	"].JSONPath", "].jsonPath",
)

// nameAsWritten also sorts the errors, since upstream walks a schema's properties in no order.
func nameAsWritten(invalid field.ErrorList) {
	for _, fault := range invalid {
		if fault.Field == "spec.version" {
			fault.Field = "spec.versions[0].name"
		}
		fault.Field = writtenNames.Replace(fault.Field)
	}
	slices.SortStableFunc(invalid, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
}

// withoutSchemas gives a CRD schemas that take anything, since an update may change
// them freely and they are slow to validate. Any other object is returned as it is.
func withoutSchemas(gvk schema.GroupVersionKind, object []byte) []byte {
	if gvk != definitionKind {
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
