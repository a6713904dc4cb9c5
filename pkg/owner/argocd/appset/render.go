package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// A renderer fills in templates of either syntax (Render in utils/utils.go).
type renderer struct {
	goTemplate bool
	missingKey string // the option of that name
	meter      *meter
	functions  template.FuncMap
	parsed     map[string]*template.Template
}

func newRenderer(goTemplate bool, options []string) (*renderer, error) {
	r := &renderer{goTemplate: goTemplate, missingKey: "missingkey=default", meter: newMeter()}
	if !goTemplate {
		return r, nil
	}
	for _, option := range options {
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			return nil, fmt.Errorf("%s is no option of Go's templates; write missingkey=error", option)
		}
		r.missingKey = option
	}
	r.functions, r.parsed = r.meter.wrap(functions()), map[string]*template.Template{}
	return r, nil
}

func (r *renderer) fill(text string, params mapping) (string, error) {
	return r.fillWith(text, params, r.missingKey)
}

func (r *renderer) fillWith(text string, params mapping, missingKey string) (_ string, err error) {
	if !strings.Contains(text, "{{") {
		return text, r.meter.take(len(text) + itemCost)
	}
	out := &output{meter: r.meter}
	if !r.goTemplate {
		err = replaceTags(out, text, params)
		return out.text.String(), err
	}
	parsed := r.parsed[text]
	if parsed == nil {
		if err := r.meter.take(parseCost + itemCost*len(text)); err != nil {
			return "", err
		}
		if parsed, err = template.New("").Funcs(r.functions).Parse(text); err != nil {
			return "", templateError{err}
		}
		r.meter.addTolls(parsed, len(text))
		r.parsed[text] = parsed
	}
	if err := parsed.Option(missingKey).Execute(out, params); err != nil {
		return "", templateError{err}
	}
	return out.text.String(), nil
}

// replaceTags leaves a tag as it is unless a parameter has its name, and is text.
func replaceTags(out *output, text string, params mapping) error {
	_, afterFirst, _ := strings.Cut(text, "{{")
	hasTags := strings.Contains(afterFirst, "}}")
	for {
		before, rest, opened := strings.Cut(text, "{{")
		tag, after, closed := strings.Cut(rest, "}}")
		if !opened || !hasTags {
			_, err := out.Write([]byte(text))
			return err
		} else if !closed {
			return errors.New("its template has a {{ with no }}")
		}
		value, known := params[strings.TrimSpace(tag)].(string)
		if !known {
			value = "{{" + tag + "}}"
		}
		if _, err := out.Write([]byte(before + value)); err != nil {
			return err
		}
		text = after
	}
}

// A templateError is an error of Go's templates, less its place in a nameless template.
type templateError struct{ error }

func (e templateError) Unwrap() error { return e.error }

func (e templateError) Error() string {
	_, cause, _ := strings.Cut(strings.TrimPrefix(e.error.Error(), "template: "), ": ")
	return "its template fails: " + strings.TrimPrefix(cause, `executing "" `)
}

// fillAll fills each string and key of a template. With no parameters, nothing is filled.
func (r *renderer) fillAll(template, params mapping) (any, error) {
	if len(params) == 0 {
		return template, nil
	}
	return r.fillValue(template, nil, func(text string, _ []string) (string, error) { return r.fill(text, params) })
}

// fillGenerator fills a matrix's second generator. A value that needs that
// generator's own parameters stays as it is (RenderGeneratorParams).
func (r *renderer) fillGenerator(written json.RawMessage, params mapping) (json.RawMessage, error) {
	var generator any
	if json.Unmarshal(written, &generator) != nil || len(params) == 0 {
		return written, nil
	}
	filled, err := r.fillValue(generator, nil, func(text string, keys []string) (string, error) {
		if len(keys) < 3 || keys[len(keys)-2] != "values" || !slices.Contains([]string{"clusters", "git"}, keys[len(keys)-3]) {
			return r.fill(text, params)
		}
		filled, err := r.fillWith(text, params, "missingkey=error")
		if err != nil && (strings.Contains(err.Error(), "map has no entry for key") || strings.Contains(err.Error(), "can't evaluate field")) {
			return text, nil // Go's templates have no type for these errors
		}
		return filled, err
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(filled)
}

// fillValue copies decoded JSON, less its null fields. keys lead to the value.
func (r *renderer) fillValue(value any, keys []string, fill func(text string, keys []string) (string, error)) (_ any, err error) {
	if err := r.meter.take(itemCost); err != nil {
		return nil, err
	}
	switch nested := value.(type) {
	case string:
		return fill(nested, keys)
	case []any:
		items := make([]any, len(nested))
		for i := 0; i < len(nested) && err == nil; i++ {
			items[i], err = r.fillValue(nested[i], keys, fill)
		}
		return items, err
	case mapping:
		fields := make(mapping, len(nested))
		for _, key := range slices.Sorted(maps.Keys(nested)) {
			name, err := fill(key, nil)
			if err == nil && nested[key] != nil {
				fields[name], err = r.fillValue(nested[key], append(keys, key), fill)
			}
			if err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}
