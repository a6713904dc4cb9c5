package lint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// inputBuiltin is ensemble.input, which exists only in tests.
func inputBuiltin(editContext func([]manifest.Object) []manifest.Object) *tester.Builtin {
	const name = "ensemble.input"
	signature := types.NewFunction(types.Args(types.A), types.A)
	return &tester.Builtin{
		Decl: &ast.Builtin{Name: name, Decl: signature},
		Func: rego.Function1(&rego.Function{Name: name, Decl: signature}, func(_ rego.BuiltinContext, arg *ast.Term) (*ast.Term, error) {
			value, err := testInput(arg, editContext)
			if err != nil {
				// Otherwise the call would be undefined, and `not deny` would pass.
				return nil, rego.NewHaltError(err)
			}
			return value, nil
		}),
	}
}

// given is the argument of ensemble.input.
type given struct {
	Cluster struct {
		inventory.Cluster
		OwnerReferencesEnforced *bool
	}
	Objects, Context, Previous []map[string]json.RawMessage
	Printing                   bool
	Snapshot                   *struct{ APIs, Listed, Names []string }
}

// testInput makes a real input of plain objects.
func testInput(argument *ast.Term, editContext func([]manifest.Object) []manifest.Object) (*ast.Term, error) {
	plain, err := ast.JSON(argument.Value)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(plain)
	if err != nil {
		return nil, err
	}
	var arg given
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&arg); err != nil {
		return nil, err
	}
	in := inventory.Input{Cluster: arg.Cluster.Cluster, Printing: arg.Printing, Baseline: arg.Previous != nil}
	in.Cluster.Name = cmp.Or(in.Cluster.Name, "test")
	if err := checkDistro(in.Cluster.Distro); err != nil {
		return nil, err
	}
	if enforced := arg.Cluster.OwnerReferencesEnforced; enforced != nil {
		in.Cluster.OwnerReferencesEnforced = map[bool]inventory.Switch{true: inventory.Yes, false: inventory.No}[*enforced]
	}
	if saved := arg.Snapshot; saved != nil {
		in.Snapshot = inventory.Snapshot{Taken: true, APIs: saved.APIs, Listed: saved.Listed, Names: saved.Names}
	}
	var context []inventory.Unit
	if err := errors.Join(overlaysOf(arg.Objects, &in.Units), overlaysOf(arg.Previous, &in.Previous), overlaysOf(arg.Context, &context)); err != nil {
		return nil, err
	}
	for _, overlay := range context {
		in.Context = append(in.Context, overlay.Objects...)
	}
	if editContext != nil {
		in.Context = editContext(in.Context)
	}
	return newSubjects(inventory.New(in), true).document()
}

// overlaysOf puts each object in the overlay that its "ensemble" key names, or in "app".
func overlaysOf(objects []map[string]json.RawMessage, overlays *[]inventory.Unit) error {
	for _, fields := range objects {
		place := struct{ Overlay, Namespace string }{Overlay: "app"}
		if declared, ok := fields["ensemble"]; ok {
			if err := json.Unmarshal(declared, &place); err != nil {
				return err
			}
			delete(fields, "ensemble")
		}
		data, err := json.Marshal(fields)
		if err != nil {
			return err
		}
		read, err := manifest.Read("an object", data)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(*overlays, func(overlay inventory.Unit) bool { return overlay.Name == place.Overlay })
		if i < 0 {
			i, *overlays = len(*overlays), append(*overlays, inventory.Unit{Name: place.Overlay})
		}
		overlay := &(*overlays)[i]
		overlay.Namespace = cmp.Or(overlay.Namespace, place.Namespace)
		overlay.Objects = append(overlay.Objects, read...)
	}
	return nil
}
