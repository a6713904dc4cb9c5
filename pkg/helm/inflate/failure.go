package inflate

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// explain makes a rendering's error fit to show, and says if it proves nothing.
func (j job) explain(err error) error {
	failed, inTemplate := errors.AsType[templateError](err)
	if inTemplate {
		said := helm.Explain("template", failed.Error())
		cause := j.secrets.inError(j.redact(said.Cause))
		if said.Template != "" {
			cause = said.Template + ": " + cause
		}
		err = errors.New(cause)
	} else if cause := j.secrets.inError(err.Error()); cause != err.Error() {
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
