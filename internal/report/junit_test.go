package report_test

import (
	"encoding/xml"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

func TestJUnitFailsWhereTheRunFails(t *testing.T) {
	f, warning := fixedUID("prod", "app"), fixedUID("prod", "app")
	warning.Level = check.Warning
	strict := passing(warning)
	strict.Strict = true
	for name, test := range map[string]struct {
		report          *report.Report
		cases, failures int
	}{
		"clean":        {passing(), 1, 0},
		"equal errors": {passing(f, f), 3, 2},
		"warning":      {passing(warning), 2, 0},
		"strict":       {strict, 2, 1},
		"stale":        {withOutput(passing(), report.Output{Check: true, Files: staleFiles[:1]}), 2, 1},
		"users' text":  {withOutput(passing(hostileReport().Findings[0]), report.Output{Orphans: []string{"<a>&\x00]]>"}}), 3, 2},
	} {
		var got struct {
			Cases []struct {
				Name    string    `xml:"name,attr"`
				Failure *struct{} `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal([]byte(write(t, test.report, "junit", report.Style{})), &got); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		names, failures := map[string]bool{}, 0
		for _, one := range got.Cases {
			if names[one.Name] = true; one.Failure != nil {
				failures++
			}
		}
		if len(names) != test.cases || failures != test.failures {
			t.Errorf("%s: %d distinct cases and %d failures, want %d and %d", name, len(names), failures, test.cases, test.failures)
		}
	}
}
