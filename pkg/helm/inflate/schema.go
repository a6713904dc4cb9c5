package inflate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
)

const maxRefusals = 3

func checkSchema(j job, c *chart.Chart, values map[string]any) (notes []string, err error) {
	if j.SkipSchema {
		return nil, nil
	}
	if dropOutsideSchemas(c) {
		notes = append(notes, "chart "+c.Name()+": its values are not all validated: its schema refers to files that Helm would fetch")
	}
	refusal := util.ValidateAgainstSchema(c, values)
	switch {
	case refusal == nil:
		return notes, nil
	case j.Incomplete:
		return append(notes, "release "+j.Name+": its chart's schema refuses the values that are in sight; the others may mend that"), nil
	}
	return nil, errors.New("the chart's schema refuses its values: " + describeRefusal(j, refusal))
}

// dropOutsideSchemas keeps Helm from opening a URL that no allow-list has seen.
func dropOutsideSchemas(top *chart.Chart) (dropped bool) {
	for c := range withDependencies(top) {
		if c.Schema != nil && helm.RefersOutside(c.Schema) {
			c.Schema, dropped = nil, true
		}
	}
	return dropped
}

var refusalLine = lazyregexp.New(`(?m)^\s*- at '([^']*)': (.*)$`)

// describeRefusal names the keys at fault, and leaves out the values that Helm quotes.
func describeRefusal(j job, refusal error) string {
	var faults []string
	for _, line := range refusalLine().FindAllStringSubmatch(refusal.Error(), -1) {
		key := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(line[1], "/"), "/", "."), "the top")
		// Such a line only heads those that say why.
		if !strings.Contains(line[2], "validation failed") && !strings.Contains(line[2], "Of' failed") {
			cause := j.redact(line[2])
			faults = append(faults, "at "+key+", "+cmp.Or(cause, "the value is not allowed"))
		}
	}
	if len(faults) == 0 {
		return j.redact(helm.Explain("", refusal.Error()).Cause)
	}
	slices.Sort(faults)
	return strings.Join(faults[:min(len(faults), maxRefusals)], "; ")
}
