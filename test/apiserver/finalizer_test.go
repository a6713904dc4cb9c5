//go:build integration

package apiserver

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// The operator of examples/finalizer-rbac, its resource, and the child that it would create.
var operator = account{Namespace: "operators", Name: "cache-operator"}

const (
	cacheDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: caches.example.com},
		spec: {group: example.com, scope: Namespaced, names: {plural: caches, kind: Cache},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
	cacheChild = `{apiVersion: apps/v1, kind: Deployment,
		metadata: {name: sessions, namespace: operators, ownerReferences: [
			{apiVersion: example.com/v1, kind: Cache, name: sessions, uid: "1", controller: true, blockOwnerDeletion: true}]},
		spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}`
)

func TestFinalizerIncident(t *testing.T) {
	s, r := startServer(t), loadRule(t, "finalizer-rbac")
	definition := parse(t, cacheDefinition)
	s.applyAll(t, namespace(t, operator.Namespace), definition)
	s.awaitEstablished(t, definition)

	broken := harness.Objects(t, "examples/finalizer-rbac/broken/app/rbac.yaml")
	findings := r.findings(t, inventory.Input{Units: overlay(broken...)})
	if len(findings) != 1 || findings[0].Level != check.Error {
		t.Fatalf("want one error on the broken example, got %+v", findings)
	}
	finding := findings[0]
	withRole := func(operations []check.Operation) []manifest.Object {
		objects := slices.Clone(broken)
		objects[finding.Index] = patched(t, objects[finding.Index], operations)
		return objects
	}

	for name, cured := range map[string][]manifest.Object{
		"the finding's repair": withRole(finding.Repair),
		"the finding's help":   withRole(addRules(t, rulesIn(finding.Help)...)),
		"the repaired example": harness.Objects(t, "examples/finalizer-rbac/repaired/app/rbac.yaml"),
	} {
		t.Run("is cured by "+name, func(t *testing.T) {
			if s.admitsChild(t, broken) {
				t.Fatal("the server admits the child before any repair")
			}
			if !s.admitsChild(t, cured) {
				t.Error("the server still refuses the child")
			}
			if left := r.findings(t, inventory.Input{Units: overlay(cured...)}); len(left) > 0 {
				t.Errorf("the rule still says: %s", left[0].Message)
			}
		})
	}

	for _, grant := range []string{
		`{apiGroups: [example.com], resources: [caches/finalizers], verbs: ["*"]}`,
		`{apiGroups: [example.com], resources: [caches/finalizers], verbs: [get, create, patch, delete]}`,
		`{apiGroups: [example.com], resources: ["*/finalizers"], verbs: [update]}`,
		`{apiGroups: [example.com], resources: ["*"], verbs: [update]}`,
		`{apiGroups: [example.com], resources: [caches], verbs: ["*"]}`,
		`{apiGroups: [example.com], resources: ["caches/*", "*/*", cache/finalizers], verbs: [update]}`,
		`{apiGroups: ["*"], resources: [caches/finalizers], verbs: [update]}`,
		`{apiGroups: ["", apps], resources: [caches/finalizers], verbs: [update]}`,
	} {
		t.Run("is judged alike with "+grant, func(t *testing.T) {
			objects := withRole(addRules(t, grant))
			left := r.findings(t, inventory.Input{Units: overlay(objects...)})
			if admitted := s.admitsChild(t, objects); admitted != (len(left) == 0) {
				t.Errorf("the server admits the child: %t; the rule has %d findings", admitted, len(left))
			}
		})
	}
}

// admitsChild applies the operator's RBAC, and creates the child as the operator.
func (s *server) admitsChild(t *testing.T, rbac []manifest.Object) bool {
	t.Helper()
	s.applyAll(t, rbac...)
	s.awaitAuthorizer(t)
	var answer reply
	harness.Await(t, "admission to learn of the owner's kind", func() bool {
		answer = s.as(operator).dryCreate(t, parse(t, cacheChild))
		return !strings.Contains(answer.String(), "cannot find RESTMapping")
	})
	if !answer.ok() && !strings.Contains(answer.String(), "refers to a resource you can't set finalizers on") {
		t.Fatalf("the child was refused for another reason: %v", answer)
	}
	return answer.ok()
}

// rulesIn returns the role rules that a reader would paste from a help text.
func rulesIn(help string) []string {
	return regexp.MustCompile(`\{apiGroups:[^}]*\}`).FindAllString(help, -1)
}

func addRules(t *testing.T, rules ...string) []check.Operation {
	t.Helper()
	operations := make([]check.Operation, len(rules))
	for i, text := range rules {
		value, err := yaml.YAMLToJSON([]byte(text))
		harness.Must(t, err)
		operations[i] = check.Operation{Op: "add", Path: manifest.Path{manifest.Key("rules"), manifest.Key("-")}, Value: value}
	}
	return operations
}

func patched(t *testing.T, object manifest.Object, operations []check.Operation) manifest.Object {
	t.Helper()
	steps := make([]tree, len(operations))
	for i, operation := range operations {
		var pointer strings.Builder
		for _, step := range operation.Path {
			if step.InList {
				fmt.Fprintf(&pointer, "/%d", step.Index)
			} else {
				pointer.WriteString("/" + step.Key)
			}
		}
		steps[i] = tree{"op": operation.Op, "path": pointer.String(), "value": operation.Value}
	}
	patch, err := jsonpatch.DecodePatch(toJSON(t, steps))
	harness.Must(t, err)
	result, err := patch.Apply(object.JSON)
	harness.Must(t, err)
	return parse(t, "%s", result)
}
