package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// A rule is a [Rule] with what the engine needs to run it.
type rule struct {
	check.Rule
	file    string
	distros []string // empty for all
	needs   []string // kinds such as "apps/StatefulSet", "changes" or "shared": it has nothing to say without one
}

// metadata is a rule's METADATA comment.
type metadata struct {
	Title       string
	Description string
	Custom      struct {
		Level    check.Level
		Help     string
		Baseline bool
		Distros  []string
		Needs    []string
	}
}

// readRule describes a built-in rule without parsing its Rego.
func readRule(fsys fs.FS, file string) (*rule, error) {
	source, err := fs.ReadFile(fsys, file)
	if err != nil {
		return nil, err
	}
	rule, err := describe(path.Base(path.Dir(file)), file, string(source))
	if err != nil {
		return nil, err
	}
	rule.Page = check.BuiltInPage(fsys, rule.Rule, rule.distros)
	return rule, nil
}

// describe reads the METADATA comment above a rule's package.
func describe(id, file, source string) (*rule, error) {
	var meta metadata
	err := yaml.Unmarshal([]byte(metadataComment(source)), &meta)
	if err == nil {
		err = meta.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the METADATA comment above the package of rule %s: %w", file, id, err)
	}
	return &rule{file: file, distros: meta.Custom.Distros, needs: meta.Custom.Needs, Rule: check.Rule{
		ID:          id,
		Title:       strings.TrimSpace(meta.Title),
		Description: strings.TrimSpace(meta.Description),
		Help:        strings.TrimSpace(meta.Custom.Help),
		Level:       cmp.Or(meta.Custom.Level, check.Error),
		Baseline:    meta.Custom.Baseline,
	}}, nil
}

func metadataComment(source string) string {
	var block strings.Builder
	inside := false
	for line := range strings.Lines(source) {
		comment, isComment := strings.CutPrefix(line, "#")
		switch {
		case strings.HasPrefix(line, "package"):
			return block.String()
		case isComment && strings.TrimSpace(comment) == "METADATA":
			block.Reset()
			inside = true
		case isComment && inside:
			block.WriteString(comment)
		default:
			inside = false
		}
	}
	return ""
}

func (m *metadata) check() error {
	if m.Title == "" {
		return errors.New(`there is no title; start the file with "# METADATA" and "# title: ..."`)
	}
	if level := m.Custom.Level; level != "" && level != check.Warning && level != check.Error && level != check.Off {
		return fmt.Errorf("custom.level is %q; use warning or error, or off for a rule that ensemble.yaml must switch on", level)
	}
	for _, distro := range m.Custom.Distros {
		if !slices.Contains(inventory.Distros, distro) {
			return fmt.Errorf("custom.distros names %q; use %s", distro, strings.Join(inventory.Distros, ", "))
		}
	}
	for _, need := range m.Custom.Needs {
		if need != "changes" && need != "shared" && need != "obstacles" && strings.Count(need, "/") != 1 {
			return fmt.Errorf("custom.needs names %q; use changes, shared, obstacles, or a kind such as apps/Deployment or /Secret", need)
		}
	}
	return nil
}

// canFire reports whether an input holds something that the rule needs.
func (r *rule) canFire(input *ast.Term) bool {
	return len(r.needs) == 0 || slices.ContainsFunc(r.needs, func(need string) bool {
		if strings.Contains(need, "/") {
			return field(input, "kinds", need) != nil || field(input, "previousKinds", need) != nil
		}
		list, ok := valueOf(field(input, need)).(*ast.Array)
		return ok && list.Len() > 0
	})
}

func (r *rule) appliesTo(distro string) bool {
	return len(r.distros) == 0 || slices.Contains(r.distros, distro)
}

// document gives the path of one of the rule's results.
func (r *rule) document(name string) ast.Ref {
	return dataRef("ensemble", "rules", r.ID, name)
}

func dataRef(names ...string) ast.Ref {
	ref := ast.Ref{ast.DefaultRootDocument}
	for _, name := range names {
		ref = append(ref, ast.StringTerm(name))
	}
	return ref
}

func (r *rule) String() string { return "rule " + r.ID + " (" + r.file + ")" }
