package flux

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A gap is an expression that stays as it is written, since its value is not known.
type gap struct {
	expression, name string
	// undefined is set if the expression needs a variable that nothing in sight defines.
	undefined bool
}

// expand is envsubst's Eval, one expression at a time, so that some can be left alone.
func (v *variables) expand(text string) (_ string, gaps []gap, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a substring lies outside its text")
		}
	}()
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return out.String(), gaps, nil
		}
		if !strings.HasPrefix(after, "{") {
			out.WriteByte('$')
			text = strings.TrimPrefix(after, "$")
			continue
		}
		expression, template, err := firstExpression(text[len(before):])
		if err != nil {
			return "", nil, err
		}
		value, left := v.evaluate(expression, template)
		if left != nil {
			value, gaps = expression, append(gaps, *left)
		}
		if out.WriteString(value); out.Len() > manifest.MaxFileSize {
			return "", nil, fmt.Errorf("it grows past the limit of %d bytes", manifest.MaxFileSize)
		}
		text = text[len(before)+len(expression):]
	}
}

// maxExpression bounds the search for the brace that ends an expression, and what nesting can multiply.
const maxExpression = 16 << 10

// firstExpression parses the shortest start of a text that is a whole expression.
func firstExpression(text string) (string, *envsubst.Template, error) {
	for end := range min(len(text), maxExpression) {
		if text[end] != '}' {
			continue
		}
		if template, err := envsubst.Parse(text[:end+1]); err == nil {
			return text[:end+1], template, nil
		}
	}
	_, err := envsubst.Parse(text[:min(len(text), maxExpression)])
	return "", nil, &syntaxError{rest: text, cause: err}
}

// A syntaxError is an expression that does not parse. Its text may be a Secret's, so the message lacks it.
type syntaxError struct {
	rest  string
	cause error
}

func (e *syntaxError) Error() string { return fmt.Sprint(e.cause) }

func (v *variables) evaluate(expression string, template *envsubst.Template) (string, *gap) {
	var last, unknown string
	var partial []string // values that themselves wait for a variable
	value, err := template.Execute(func(name string) (string, bool) {
		found, defined := v.defined[name]
		switch last = name; {
		case defined && !found.known, !defined && (len(v.outOfSight) > 0 || v.inherited[name]):
			unknown = name
		case strings.Contains(found.value, "${"):
			partial = append(partial, found.value)
		}
		return found.value, defined || v.inherited[name]
	})
	switch {
	case err != nil:
		return "", &gap{expression: expression, name: last, undefined: true}
	case unknown != "":
		return "", &gap{expression: expression, name: unknown}
	case len(partial) > 0 && !strings.Contains(value, partial[len(partial)-1]):
		return "", &gap{expression: expression, name: last}
	}
	return value, nil
}
