package lint

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var errNoObject = errors.New(`"object" must be one of the input's objects, whole`)

// addFindings reads a rule's set of findings. Those on context are dropped.
func addFindings(r *check.Result, all *subjects, from *rule, set *ast.Term) error {
	values, ok := members(set)
	if !ok {
		return errors.New(`findings is not a set; write "findings contains finding if"`)
	}
	for _, value := range values {
		s := all.find(field(value, "object"))
		if s == nil {
			return fmt.Errorf("a finding's %w", errNoObject)
		}
		finding := from.Finding(s)
		for _, item := range items(value) {
			if err := setField(&finding, all, text(item[0]), item[1]); err != nil {
				return fmt.Errorf("a finding's %v %w", item[0], err)
			}
		}
		if finding.Message == "" {
			return errors.New(`a finding has no "message"`)
		}
		if s.Origin != inventory.FromContext {
			r.Findings = append(r.Findings, finding)
		}
	}
	return nil
}

func setField(f *check.Finding, all *subjects, key string, value *ast.Term) (err error) {
	switch key {
	case "object":
	case "message":
		f.Message, err = readString(value)
	case "help":
		f.Help, err = readString(value)
	case "container":
		f.Container, err = readString(value)
	case "path":
		f.Path, err = readPath(value)
	case "repair":
		f.Repair, err = readRepair(value)
	case "related":
		f.Related, err = readRelated(all, value)
	case "level":
		if f.Level = check.Level(text(value)); f.Level != check.Warning && f.Level != check.Error {
			err = errors.New(`must be "warning" or "error"`)
		}
	case "change":
		change, ok := value.Value.(ast.Boolean)
		if f.Change = f.Removed || bool(change); !ok {
			err = errors.New("must be true or false")
		}
	case "offerWaiver":
		offer, ok := value.Value.(ast.Boolean)
		if f.NoWaiverOffer = !bool(offer); !ok {
			err = errors.New("must be true or false")
		}
	default:
		err = errors.New("is unknown; use object, path, message, level, help, container, related, change, offerWaiver or repair")
	}
	return err
}

func readString(value *ast.Term) (string, error) {
	if _, ok := value.Value.(ast.String); !ok {
		return "", errors.New("must be a string")
	}
	return text(value), nil
}

func readPath(value *ast.Term) (manifest.Path, error) {
	malformed := errors.New("must be a list of keys and indexes")
	steps, ok := valueOf(value).(*ast.Array)
	if !ok {
		return nil, malformed
	}
	path := make(manifest.Path, steps.Len())
	for i := range path {
		step := steps.Elem(i)
		number, _ := step.Value.(ast.Number)
		if index, ok := number.Int(); ok && index >= 0 {
			path[i] = manifest.Index(index)
		} else if key, ok := step.Value.(ast.String); ok {
			path[i] = manifest.Key(string(key))
		} else {
			return nil, malformed
		}
	}
	return path, nil
}

// readRelated gives nil for an object of the context, which has no source line.
func readRelated(all *subjects, value *ast.Term) (*check.Related, error) {
	s, message := all.find(field(value, "object")), text(field(value, "message"))
	path, err := readPath(field(value, "path"))
	if s == nil || message == "" || err != nil {
		return nil, errors.New("must be {object, path, message}, with one of the input's objects, whole")
	}
	if s.Origin == inventory.FromContext {
		return nil, nil
	}
	return &check.Related{Message: message, Overlay: s.Unit, Object: s.ID, Index: s.Index, Path: path, Removed: s.Origin == inventory.FromPrevious}, nil
}

func readRepair(value *ast.Term) ([]check.Operation, error) {
	malformed := errors.New("must be a list of {op, path, value}, where op is add, replace or remove")
	if _, ok := value.Value.(*ast.Array); !ok {
		return nil, malformed
	}
	var repair []check.Operation
	steps, _ := members(value)
	for _, step := range steps {
		path, err := readPath(field(step, "path"))
		operation, operand := check.Operation{Op: text(field(step, "op")), Path: path}, field(step, "value")
		switch {
		case err == nil && operation.Op == "remove":
		case err == nil && operand != nil && (operation.Op == "add" || operation.Op == "replace"):
			plain, err := ast.JSON(operand.Value)
			if err != nil {
				return nil, malformed
			}
			if operation.Value, err = json.Marshal(plain); err != nil {
				return nil, malformed
			}
		default:
			return nil, malformed
		}
		repair = append(repair, operation)
	}
	return repair, nil
}

// addUndecided reads a rule's set of objects that it could not judge.
func addUndecided(r *check.Result, all *subjects, from *rule, set *ast.Term) error {
	values, ok := members(set)
	if set != nil && !ok {
		return errors.New(`undecided is not a set; write "undecided contains entry if"`)
	}
	for _, value := range values {
		s, fact := all.find(field(value, "object")), text(field(value, "fact"))
		path, _ := readPath(field(value, "reference")) // most entries have none
		switch {
		case s == nil:
			return fmt.Errorf("in undecided, %w", errNoObject)
		case fact == "":
			return errors.New(`in undecided, "fact" must name what is missing`)
		case s.Origin != inventory.FromContext:
			r.Undecided = append(r.Undecided, check.Undecided{Rule: from.ID, Fact: fact, Overlay: s.Unit, Object: s.ID, Path: path})
		}
	}
	return nil
}
