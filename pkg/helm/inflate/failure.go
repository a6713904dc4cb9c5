package inflate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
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

// explain makes a rendering's error fit to show, and says if it proves nothing.
func (j job) explain(err error) error {
	failed, inTemplate := errors.AsType[templateError](err)
	if inTemplate {
		said := helm.Explain("template", failed.Error())
		cause := j.redact(said.Cause)
		if said.Template != "" {
			cause = said.Template + ": " + cause
		}
		err = errors.New(cause)
	}
	switch {
	case j.Incomplete:
		return &recipe.UnseenError{Reason: "it does not render without the values that are encrypted or out of sight (" + err.Error() + ")"}
	case failed.lookedUp && j.Installer == release.Flux:
		return &recipe.UnseenError{Reason: "its chart looks objects up in the cluster, and does not render without them (" + err.Error() + ")"}
	}
	return err
}

var quotedWord = lazyregexp.New(`["']([\w./-]{1,60})["']`)

// redact hides whatever could be one of the user's values. Redaction stops at a
// quotation, so one that holds a mere word, such as a function's name, loses its marks.
func (j job) redact(cause string) string {
	values, _ := json.Marshal(j.values) // they were decoded from JSON or from text
	cause = strings.ReplaceAll(cause, "evaluating interface {}.", "where the template reads .")
	return render.Redact(quotedWord().ReplaceAllString(cause, "$1"), values)
}
