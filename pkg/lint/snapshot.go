package lint

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// withSnapshot adds input.snapshot, if the cluster has one.
func withSnapshot(document *ast.Term, snapshot inventory.Snapshot) *ast.Term {
	if !snapshot.Taken {
		return document
	}
	return with(document, "snapshot", ast.ObjectTerm(
		entry("apis", lookupTable(snapshot.APIs)),
		entry("listed", lookupTable(snapshot.Listed)),
		entry("names", lookupTable(snapshot.Names)),
	))
}

// lookupTable maps each text to true. The input is JSON, which has no sets.
func lookupTable(texts []string) *ast.Term {
	table := make([]item, len(texts))
	for i, text := range texts {
		table[i] = item{ast.StringTerm(text), ast.InternedTerm(true)}
	}
	return ast.ObjectTerm(table...)
}
