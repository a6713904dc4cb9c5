package lint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// suffixOf gives the name by which an exception refers to a rule.
func suffixOf(name string) string {
	_, suffix, _ := strings.Cut(name, "_")
	return suffix
}

func levelOf(name string) check.Level {
	if strings.HasPrefix(name, "warn") {
		return check.Warning
	}
	return check.Error
}

// conftestFile gives data.conftest, where an overlay stands in for the file under test.
func conftestFile(overlay string) item {
	return entry("conftest", ast.ObjectTerm(entry("file", ast.ObjectTerm(
		entry("name", ast.StringTerm(path.Base(overlay))),
		entry("dir", ast.StringTerm(path.Dir(overlay))),
	))))
}

// A conftestInput is what a policy is given at one time: an object, or a whole overlay.
type conftestInput struct {
	evaluator
	overlay string
	object  *inventory.Entry // nil for a whole overlay
}

func (in conftestInput) String() string {
	if in.object == nil {
		return in.overlay
	}
	return in.object.String()
}

func (in conftestInput) finding(r *rule) check.Finding {
	if in.object == nil {
		return check.Finding{Rule: r.ID, Overlay: in.overlay}
	}
	return r.Finding(in.object)
}

func (c *conftestPolicies) inputs(objects []*inventory.Entry, tables *ast.Term) ([]conftestInput, error) {
	byOverlay := map[string][]*inventory.Entry{}
	for _, s := range objects {
		byOverlay[s.Unit] = append(byOverlay[s.Unit], s)
	}
	decoder := newDecoder()
	decoder.plain = true
	var inputs []conftestInput
	for _, overlay := range slices.Sorted(maps.Keys(byOverlay)) {
		store := newStore(tables, conftestFile(overlay))
		documents := make([]*ast.Term, len(byOverlay[overlay]))
		for _, s := range byOverlay[overlay] {
			data, _, err := maskedJSON(*s.Object, maskText)
			if err != nil {
				return nil, err
			}
			document, err := decoder.decode(data, "")
			if err != nil {
				return nil, fmt.Errorf("%s %w", s.ID, err)
			}
			documents[s.Index] = document
			inputs = append(inputs, conftestInput{evaluator{store: store, input: document, lenient: true}, overlay, s})
		}
		if c.combines {
			inputs = append(inputs, conftestInput{evaluator{store: store, input: combine(overlay, documents), lenient: true}, overlay, nil})
		}
	}
	return inputs, nil
}

func (c *conftestPolicies) judge(ctx context.Context, run *run, tables *ast.Term) error {
	rules := run.enabled(c.rules)
	if len(rules) == 0 {
		return nil
	}
	inputs, err := c.inputs(run.subjects.Objects, tables)
	if err != nil {
		return err
	}
	for _, r := range rules {
		err := guard(ctx, r.String(), MaxPolicyTime, func(ctx context.Context) error {
			for _, input := range inputs {
				findings, err := c.judgeOne(ctx, input, r)
				if err != nil {
					return fmt.Errorf("rule %s, on %s: %w", r.ID, input, err)
				}
				run.result.Findings = append(run.result.Findings, findings...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conftestPolicies) judgeOne(ctx context.Context, in conftestInput, r *rule) ([]check.Finding, error) {
	in.cache = topdown.NewVirtualCache()
	var findings []check.Finding
	for _, query := range c.queries[r.ID] {
		name := query.name
		if query.combined != (in.object == nil) {
			continue
		}
		exceptions, err := in.value(ctx, c.compiler, query.exceptions())
		if err != nil {
			return nil, err
		}
		if excepts(exceptions, suffixOf(name)) {
			continue
		}
		value, err := in.value(ctx, c.compiler, query.document())
		if err != nil {
			return nil, err
		}
		messages, err := readMessages(name, value)
		if err != nil {
			return nil, fmt.Errorf("%s: %s %w", r.file, name, err)
		}
		for _, message := range messages {
			finding := in.finding(r)
			finding.Level, finding.Message = levelOf(name), message
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// excepts reports whether a set of lists of names holds this one.
func excepts(exceptions *ast.Term, suffix string) bool {
	lists, _ := members(exceptions)
	return slices.ContainsFunc(lists, func(list *ast.Term) bool {
		names, _ := members(list)
		return slices.ContainsFunc(names, ast.StringTerm(suffix).Equal)
	})
}

func readMessages(name string, value *ast.Term) ([]string, error) {
	results, ok := members(value)
	_, isMap := valueOf(value).(ast.Object)
	// A value such as deny_all := true is a helper. Anything else that conftest
	// would pass over in silence was meant to report something.
	if !ok && value != nil && (suffixOf(name) == "" || isMap && len(items(value)) > 0 && items(value)[0][1].Equal(ast.InternedTerm(true))) {
		return nil, fmt.Errorf(`is not a set; write "%s contains message if"`, name)
	}
	messages := make([]string, len(results))
	for i, result := range results {
		if message := field(result, "msg"); message != nil {
			result = message
		}
		if _, ok := result.Value.(ast.String); !ok {
			return nil, errors.New(`must hold strings, or objects with a string "msg"`)
		}
		messages[i] = text(result)
	}
	// Conftest counts an empty message as a pass.
	return slices.DeleteFunc(messages, func(message string) bool { return message == "" }), nil
}
