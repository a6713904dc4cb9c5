package lint

import (
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

func init() {
	declaration := types.NewFunction(types.Args(types.S, types.A, types.A), types.NewArray(nil, types.A))
	rego.RegisterBuiltin3(&rego.Function{Name: "ensemble.pod_security", Decl: declaration}, podSecurity)
}

// podSecurity lists the [validate.Violation]s of a pod, which is {metadata, spec},
// given the cluster's version or "", and the labels of the pod's Namespace.
func podSecurity(_ rego.BuiltinContext, version, labels, pod *ast.Term) (*ast.Term, error) {
	texts := map[string]string{}
	for _, label := range items(labels) {
		texts[text(label[0])] = text(label[1])
	}
	plain, err := ast.JSON(pod.Value)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(plain)
	if err != nil {
		return nil, err
	}
	violations, err := validate.PodSecurity(text(version), texts, data)
	if err != nil || len(violations) == 0 {
		return ast.ArrayTerm(), err
	}
	value, err := ast.InterfaceToValue(violations)
	return ast.NewTerm(value), err
}
