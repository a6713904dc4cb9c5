package fix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A repair is written as its object's name and a digit.
func TestSplitKeepsItsPartsFew(t *testing.T) {
	for _, test := range []struct {
		group, blamed string
		vague         bool
		want          string
	}{
		{"a1 b1 c1 d1", "b d", false, "[[a1 c1] [b1 d1]]"},
		{"a1 b1 c1 d1", "a b c d", false, "[]"},
		{"a1 a2 b1 c1 c2", "a b c", false, "[[a1 b1 c1] [a2 c2]]"},
		{"a1 a2 b1 c1 d1", "a b c d", true, "[[a1 a2 b1] [c1 d1]]"},
		{"a1 b1", "z", false, "[[a1] [b1]]"},
		{"a1 a2", "z", false, "[[a1] [a2]]"},
		{"a1", "a", true, "[]"},
	} {
		var group []report.Finding
		for name := range strings.FieldsSeq(test.group) {
			group = append(group, report.Finding{Finding: check.Finding{Rule: name, Object: manifest.ID{Name: name[:1]}}})
		}
		var faults []fault
		for name := range strings.FieldsSeq(test.blamed) {
			faults = append(faults, fault{subject: subject{object: manifest.ID{Name: name}}, vague: test.vague})
		}
		var got [][]string
		for i, part := range split(group, faults) {
			got = append(got, nil)
			for _, f := range part {
				got[i] = append(got[i], f.Rule)
			}
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
