package trace

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
)

func TestEveryFieldOfAKustomizationIsKnown(t *testing.T) {
	s := scope{marker: &marker{}}
	for _, field := range kustomization.Fields {
		if !s.field(mapping(nil), field.Key, nil) {
			t.Errorf("%s: say in scope.field how to mark what it writes", field.Key)
		}
	}
}
