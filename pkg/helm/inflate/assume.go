package inflate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

const maxAssumedAPIs = 32

// settle renders a job. Some charts stop unless the cluster serves an API, and a
// cluster may serve any that we do not know of. So it returns the job with the
// fewest further APIs under which the chart renders, if there is one.
func (j job) settle(ctx context.Context) (job, output, error) {
	out, failure := j.render(ctx)
	if _, inTemplate := errors.AsType[templateError](failure); !inTemplate || j.Cluster.OnlyAPIs {
		return j, out, failure
	}
	assumed := slices.DeleteFunc(unknownAPIs(j), func(api string) bool {
		return j.Cluster.Distro != "openshift" && strings.Contains(api, ".openshift.io/")
	})
	if len(assumed) == 0 || len(assumed) > maxAssumedAPIs {
		return j, out, failure
	}
	out, err := j.serving(assumed...).render(ctx)
	if err != nil {
		return j, out, err // it is about more than what the cluster serves
	}
	for i := len(assumed) - 1; i >= 0 && len(assumed) > 1; i-- {
		fewer := slices.Delete(slices.Clone(assumed), i, i+1)
		if without, err := j.serving(fewer...).render(ctx); err == nil {
			assumed, out = fewer, without
		}
	}
	out.notes = append(out.notes, fmt.Sprintf("release %s: renders only if the cluster serves %s, which is assumed", j.Name, strings.Join(assumed, ", ")))
	return j.serving(assumed...), out, nil
}

func (j job) serving(apis ...string) job {
	j.Cluster.APIs = slices.Concat(j.Cluster.APIs, apis)
	return j
}

var quotedAPI = lazyregexp.New(`"(((?:[a-z0-9-]+\.)+[a-z]+)/v\d[a-z0-9]*(?:/[A-Z]\w*)?)"`)

// unknownAPIs lists the custom APIs that a chart's templates name, and that its cluster is not known to serve.
func unknownAPIs(j job) []string {
	c, _ := load(j.chart) // a chart that does not load names none
	named, served := map[string]bool{}, capabilities(j.Release, nil).APIVersions
	for c := range withDependencies(c) {
		for _, template := range c.Templates {
			for _, match := range quotedAPI().FindAllStringSubmatch(string(template.Data), -1) {
				if !scheme.Scheme.IsGroupRegistered(match[2]) && !served.Has(match[1]) {
					named[match[1]] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(named))
}
