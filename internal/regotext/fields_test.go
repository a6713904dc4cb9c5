package regotext_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
)

// The encoder refuses a type that it does not know, but it cannot see a new
// field of one that it does. So an upgrade of OPA that adds one fails here.
func TestEveryFieldOfTheASTIsAccountedFor(t *testing.T) {
	// What is left out serves only the compiler, the formatter, traces or
	// messages; or the decoder derives it, as it does Module and Index.
	for node, fields := range map[reflect.Type]struct{ stored, refused, leftOut string }{
		reflect.TypeFor[ast.Module]():  {stored: "Package Rules", leftOut: "Imports Annotations Comments regoVersion"},
		reflect.TypeFor[ast.Package](): {stored: "Path", leftOut: "Location"},
		reflect.TypeFor[ast.Rule]():    {stored: "Default Head Body Else Location", leftOut: "Module Annotations generatedBody"},
		reflect.TypeFor[ast.Head]():    {stored: "Name Reference Args Key Value Assign", leftOut: "Location keywords generatedValue"},
		reflect.TypeFor[ast.Expr](): {
			stored: "Terms Negated Location", refused: "With", leftOut: "Index Generated generatedFrom generates fromAssignment",
		},
		reflect.TypeFor[ast.Every]():               {stored: "Key Value Domain Body", leftOut: "Location"},
		reflect.TypeFor[ast.Term]():                {stored: "Value", leftOut: "Location"},
		reflect.TypeFor[ast.Null]():                {},
		reflect.TypeFor[ast.ArrayComprehension]():  {stored: "Term Body"},
		reflect.TypeFor[ast.SetComprehension]():    {stored: "Term Body"},
		reflect.TypeFor[ast.ObjectComprehension](): {stored: "Key Value Body"},
	} {
		var actual []string
		for field := range node.Fields() {
			actual = append(actual, field.Name)
		}
		slices.Sort(actual)
		known := slices.Sorted(strings.FieldsSeq(fields.stored + " " + fields.refused + " " + fields.leftOut))
		if diff := cmp.Diff(known, actual); diff != "" {
			t.Errorf("%v has changed (-known +OPA's):\n%s\nIf OPA's topdown package reads a new field, store or refuse it in encode.go. Then list it here.", node, diff)
		}
	}
}
