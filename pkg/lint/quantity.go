package lint

import (
	"encoding/json"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

func init() {
	rego.RegisterBuiltin1(
		&rego.Function{Name: "ensemble.quantity", Decl: types.NewFunction(types.Args(types.A), types.NewAny(types.N, types.Nl))},
		func(_ rego.BuiltinContext, value *ast.Term) (*ast.Term, error) { return quantity(value), nil },
	)
}

// quantity gives one number for all spellings of a Kubernetes quantity, and null for anything else.
func quantity(value *ast.Term) *ast.Term {
	written := strings.TrimSpace(scalarText(value))
	if decode.IsHugeQuantity(written) {
		return ast.InternedNullTerm
	}
	amount, err := resource.ParseQuantity(written)
	if err != nil {
		return ast.InternedNullTerm
	}
	decimal := amount.AsDec().String()
	if strings.Contains(decimal, ".") {
		decimal = strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
	}
	return ast.NumberTerm(json.Number(decimal))
}
