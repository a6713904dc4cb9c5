package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// writeSchemas gives kubeconform a local schema for each built-in kind, from the
// OpenAPI document of the Kubernetes module that ensemblectl is built with.
func writeSchemas(ctx context.Context, dir string) error {
	list := exec.CommandContext(ctx, "go", "mod", "download", "-json", "k8s.io/kubernetes")
	list.Dir = ".."
	var module struct{ Dir string }
	if text, err := list.Output(); err != nil || json.Unmarshal(text, &module) != nil {
		return fmt.Errorf("%s: %w", list, err)
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, "api", "openapi-spec", "swagger.json"))
	if err != nil {
		return err
	}
	var document struct{ Definitions map[string]map[string]any }
	if err := json.Unmarshal(text, &document); err != nil {
		return err
	}
	for name, definition := range document.Definitions {
		var kinds []struct{ Group, Version, Kind string }
		listed, _ := json.Marshal(definition["x-kubernetes-group-version-kind"])
		// The public catalog has no schema for a CustomResourceDefinition.
		if json.Unmarshal(listed, &kinds) != nil || len(kinds) != 1 || strings.Contains(name, "CustomResourceDefinition") {
			continue
		}
		group, _, _ := strings.Cut(kinds[0].Group, ".")
		file := strings.ToLower(strings.ReplaceAll(kinds[0].Kind+"-"+group+"-"+kinds[0].Version, "--", "-")) + ".json"
		schema, _ := json.Marshal(inline(definition, document.Definitions))
		if err := os.WriteFile(filepath.Join(dir, file), schema, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// inline replaces each reference with what it names, as kubeconform's catalog does.
// A definition that holds itself may hold anything there.
func inline(node any, definitions map[string]map[string]any, open ...string) any {
	fields, ok := node.(map[string]any)
	if !ok {
		return node
	}
	if ref, ok := fields["$ref"].(string); ok {
		name := strings.TrimPrefix(ref, "#/definitions/")
		if strings.HasSuffix(name, ".IntOrString") || strings.HasSuffix(name, ".Quantity") {
			return map[string]any{"type": []string{"string", "number"}}
		}
		if slices.Contains(open, name) {
			return true
		}
		return inline(definitions[name], definitions, append(open, name)...)
	}
	whole := map[string]any{}
	for key, value := range fields {
		whole[key] = inline(value, definitions, open...)
	}
	return whole
}
