package worker

import (
	"errors"
	"reflect"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A failure is a job's error, in a form that can be sent to the parent. It keeps
// the text, and each typed error that [errors.As] found in the original.
type failure struct {
	Text           string
	Place          *manifest.Error
	NotAllowed     *fetch.NotAllowedError
	Fetch          *fetch.Error
	MissingProgram *fetch.MissingProgramError
	Helm           *render.HelmNotAllowedError
	Plugin         *render.PluginError
	Unseen         *recipe.UnseenError
	Outside        bool
}

func newFailure(err error) *failure {
	f := &failure{Text: err.Error(), Outside: errors.Is(err, render.ErrOutside)}
	if place, ok := errors.AsType[*manifest.Error](err); ok {
		// What it wraps may be of any type, which gob cannot send.
		f.Place = &manifest.Error{File: place.File, Line: place.Line, Cause: place.Cause, Field: place.Field}
	}
	f.NotAllowed, _ = errors.AsType[*fetch.NotAllowedError](err)
	f.Fetch, _ = errors.AsType[*fetch.Error](err)
	f.MissingProgram, _ = errors.AsType[*fetch.MissingProgramError](err)
	f.Helm, _ = errors.AsType[*render.HelmNotAllowedError](err)
	f.Plugin, _ = errors.AsType[*render.PluginError](err)
	f.Unseen, _ = errors.AsType[*recipe.UnseenError](err)
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool { return f.Outside && target == render.ErrOutside }

func (f *failure) Unwrap() []error {
	all := []error{f.Place, f.NotAllowed, f.Fetch, f.MissingProgram, f.Helm, f.Plugin, f.Unseen}
	return slices.DeleteFunc(all, func(err error) bool { return reflect.ValueOf(err).IsNil() })
}
