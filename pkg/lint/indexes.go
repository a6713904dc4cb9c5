package lint

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/ensemblectl/ensemblectl/internal/slip"
)

// These builtins do in linear time what Rego, which has no recursion and no mutable map, would do in quadratic.
func init() {
	table := types.NewObject(nil, types.NewDynamicProperty(types.A, types.A))
	rego.RegisterBuiltin1(&rego.Function{Name: "ensemble.group", Decl: types.NewFunction(types.Args(types.A), table)}, groupPairs)
	rego.RegisterBuiltin2(&rego.Function{Name: "ensemble.slips", Decl: types.NewFunction(types.Args(types.A, types.A), table)}, slips)
	rego.RegisterBuiltin1(&rego.Function{Name: "ensemble.cycles", Decl: types.NewFunction(types.Args(types.A), table)}, cycles)
}

// groupPairs turns a list of [text, value] into a map from each text to its values, in order.
func groupPairs(_ rego.BuiltinContext, pairs *ast.Term) (*ast.Term, error) {
	list, _ := members(pairs)
	groups := make(map[string][]*ast.Term, len(list))
	for _, term := range list {
		if pair, ok := term.Value.(*ast.Array); ok && pair.Len() == 2 {
			key := text(pair.Elem(0))
			groups[key] = append(groups[key], pair.Elem(1))
		}
	}
	table := make([]item, 0, len(groups))
	for key, values := range groups {
		table = append(table, item{ast.StringTerm(key), ast.ArrayTerm(values...)})
	}
	return ast.ObjectTerm(table...), nil
}

// slips maps each wanted key to a known one that is one slip of the hand away, if there is one.
func slips(_ rego.BuiltinContext, wanted, known *ast.Term) (*ast.Term, error) {
	var table []item
	for key, near := range slip.Find(texts(wanted), texts(known)) {
		table = append(table, item{ast.StringTerm(key), ast.StringTerm(near)})
	}
	return ast.ObjectTerm(table...), nil
}

// cycles takes a map from each node to its successors, and numbers the nodes so that an edge lies
// on a cycle exactly if its two ends have one number. It is Tarjan's algorithm.
func cycles(_ rego.BuiltinContext, graph *ast.Term) (*ast.Term, error) {
	var (
		order, lowest = map[string]int{}, map[string]int{}
		numbered      = map[string]bool{}
		stack         []string
		table         []item
		visit         func(node string)
	)
	visit = func(node string) {
		if order[node] > 0 {
			return
		}
		order[node] = len(order) + 1
		lowest[node] = order[node]
		height := len(stack)
		stack = append(stack, node)
		for _, next := range texts(field(graph, node)) {
			if visit(next); !numbered[next] {
				lowest[node] = min(lowest[node], lowest[next])
			}
		}
		if lowest[node] == order[node] {
			for _, member := range stack[height:] {
				numbered[member] = true
				table = append(table, item{ast.StringTerm(member), ast.InternedTerm(order[node])})
			}
			stack = stack[:height]
		}
	}
	for _, pair := range items(graph) {
		visit(text(pair[0]))
	}
	return ast.ObjectTerm(table...), nil
}
