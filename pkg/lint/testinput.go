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
	Units, PreviousUnits       map[string]givenUnit
	Obstacles                  []givenObstacle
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
	if err := errors.Join(describeUnits(arg.Units, &in.Units, in.Cluster.Name), describeUnits(arg.PreviousUnits, &in.Previous, in.Cluster.Name)); err != nil {
		return nil, err
	}
	if err := addObstacles(arg.Obstacles, &in); err != nil {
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
		place := struct {
			Overlay, Namespace string
			Chart              manifest.ChartPart
		}{Overlay: "app"}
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
		overlay := unitNamed(place.Overlay, overlays)
		for _, object := range read {
			overlay.ChartParts[object.ID], overlay.Chart = place.Chart, overlay.Chart || place.Chart != ""
		}
		overlay.Namespace = cmp.Or(overlay.Namespace, place.Namespace)
		overlay.Objects = append(overlay.Objects, read...)
	}
	return nil
}

// unitNamed adds the unit if there is none.
func unitNamed(name string, units *[]inventory.Unit) *inventory.Unit {
	i := slices.IndexFunc(*units, func(unit inventory.Unit) bool { return unit.Name == name })
	if i < 0 {
		empty := inventory.Deployment{Dirs: []string{name}, ChartParts: map[manifest.ID]manifest.ChartPart{}}
		i, *units = len(*units), append(*units, inventory.Unit{Name: name, Deployment: empty})
	}
	return &(*units)[i]
}
