package lint

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"
	"sigs.k8s.io/yaml"
)

// These are conftest's builtins. What conftest could do and we cannot halts the
// run: an ordinary error would make the call undefined, and its rule would pass.
func init() {
	rego.RegisterBuiltin2(&rego.Function{Name: "parse_config", Decl: types.NewFunction(types.Args(types.S, types.S), types.A)}, parseConfig)
	for _, name := range []string{"parse_config_file", "parse_combined_config_files"} {
		rego.RegisterBuiltin1(&rego.Function{Name: name, Decl: types.NewFunction(types.Args(types.A), types.A)},
			func(rego.BuiltinContext, *ast.Term) (*ast.Term, error) {
				return nil, rego.NewHaltError(errors.New("policies cannot read files; pass the text to parse_config"))
			})
	}
}

// parseConfig gives one document, or a list of several.
func parseConfig(_ rego.BuiltinContext, format, config *ast.Term) (*ast.Term, error) {
	if _, ok := config.Value.(ast.String); !ok {
		return nil, errors.New("the text to parse must be a string")
	}
	switch text(format) {
	case "json":
		return jsonTerm([]byte(strings.TrimPrefix(text(config), "\ufeff")))
	case "yaml":
		return parseYAML(text(config))
	}
	return nil, rego.NewHaltError(fmt.Errorf("cannot read %v; use yaml or json", format))
}

// parseYAML splits and reads documents as conftest's parser/yaml does.
func parseYAML(config string) (*ast.Term, error) {
	var documents []*ast.Term
	for part := range strings.SplitSeq(strings.ReplaceAll(config, "\r\n", "\n"), "\n---\n") {
		data, err := yaml.YAMLToJSON([]byte(part))
		if err != nil {
			return nil, err
		}
		document, err := jsonTerm(data)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	if len(documents) == 1 {
		return documents[0], nil
	}
	return ast.ArrayTerm(documents...), nil
}

func jsonTerm(data []byte) (*ast.Term, error) {
	value, err := ast.ValueFromReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return ast.NewTerm(value), nil
}
