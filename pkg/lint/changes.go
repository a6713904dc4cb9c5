package lint

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

// changeList pairs the two versions of each changed object, with what the API server's validation says of the update.
func (all *subjects) changeList() (*ast.Term, error) {
	updates, err := validate.Updates(all.Inventory)
	if err != nil {
		return nil, err
	}
	terms := make([]*ast.Term, len(all.Changes))
	for i, change := range all.Changes {
		refusals := make([]*ast.Term, len(updates[i].Refusals))
		for j, refusal := range updates[i].Refusals {
			refusals[j] = ast.ObjectTerm(entry("path", pathTerm(refusal.Path)), entry("cause", ast.StringTerm(refusal.Cause)))
		}
		fields := []item{
			entry("before", all.terms[change.Before]),
			entry("refusals", ast.ArrayTerm(refusals...)), entry("variables", stringList(updates[i].Variables)),
		}
		if change.After != nil {
			fields = append(fields, entry("after", all.terms[change.After]))
		}
		terms[i] = ast.ObjectTerm(fields...)
	}
	return ast.ArrayTerm(terms...), nil
}
