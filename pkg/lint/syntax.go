package lint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"
	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/shell"
)

func init() {
	rego.RegisterBuiltin2(&rego.Function{Name: "ensemble.syntax_error", Decl: types.NewFunction(types.Args(types.A, types.A), types.S)}, syntaxError)
}

// syntaxError says why a text is no "json", "yaml" or "shell", as "line 3: cause". It is empty if the text parses.
// The reader is some other program, so none of our own limits on manifests apply.
func syntaxError(_ rego.BuiltinContext, language, content *ast.Term) (*ast.Term, error) {
	source := strings.TrimPrefix(text(content), "\ufeff")
	switch text(language) {
	case "json":
		return ast.StringTerm(jsonError(source)), nil
	case "yaml":
		return ast.StringTerm(yamlError(source)), nil
	case "shell":
		return ast.StringTerm(atLine(shell.SyntaxError(source))), nil
	}
	return nil, fmt.Errorf("unknown language %v; use json, yaml or shell", language)
}

func atLine(line int, cause string) string {
	if cause == "" {
		return ""
	}
	return fmt.Sprintf("line %d: %s", line, cause)
}

// jsonError takes a stream of values, as in JSON Lines. A comment shows that the reader takes some wider dialect.
func jsonError(source string) string {
	decoder := json.NewDecoder(strings.NewReader(source))
	for {
		err := decoder.Decode(new(json.RawMessage))
		failure, placed := errors.AsType[*json.SyntaxError](err)
		switch {
		case err == nil:
		case errors.Is(err, io.EOF) || strings.HasPrefix(err.Error(), "invalid character '/'"):
			return ""
		case placed:
			return atLine(1+strings.Count(source[:min(int(failure.Offset), len(source))], "\n"), err.Error())
		default:
			return "it ends too soon"
		}
	}
}

func yamlError(source string) string {
	// The parser knows neither all of JSON's escapes nor YAML 1.2's directive.
	if json.Valid([]byte(source)) || strings.Contains(source, "%YAML 1.2") {
		return ""
	}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return ""
		} else if err != nil {
			return strings.TrimPrefix(err.Error(), "yaml: ")
		}
	}
}
