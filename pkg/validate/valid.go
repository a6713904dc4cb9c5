package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// A verdict is what one judge has against an object.
type verdict struct {
	faults        []fault
	tree          any // the object; nil if nothing was wrong
	needsVariable bool
}

// A judge answers for one kind.
type judge interface {
	Shape() decode.Shape
	Create(minor int, object []byte) (server.Answer, error)
}

// ask puts an object to a judge, and keeps the faults that are certain.
func ask(by judge, minor int, object *manifest.Object, how manner) (v verdict, err error) {
	answer, err := by.Create(minor, object.JSON)
	if err != nil || len(answer.Misfits)+len(answer.Invalid)+len(answer.Pods)+len(answer.Duplicates) == 0 {
		return v, err
	}
	if v.tree, err = decode.Tree(object.JSON); err != nil {
		return v, err
	}
	v.faults = slices.DeleteFunc(faultsOf(answer, v.tree), func(f fault) bool {
		// Decryption takes off the key that SOPS adds.
		isSOPS := f.Type == decode.UnknownField && f.Field == "sops" && valueAt(v.tree, keys("sops", "mac")) != nil
		// OpenShift's trigger controller replaces a blank image before a pod is made of it.
		isTriggered := f.stage == makingPods && strings.HasSuffix(f.Field, ".image") &&
			valueAt(v.tree, keys("metadata", "annotations", "image.openshift.io/triggers")) != nil
		return isSOPS || isTriggered || how.fragment && !f.standsAlone(v.tree)
	})
	u := unknownsOf(object, how)
	v.faults, v.needsVariable = certain(v.faults, u, u.find(object, v.tree))
	return v, nil
}

// lacksFields reports whether an object may be only a part of one. The kind may be nil.
func lacksFields(kind server.Kind, minor int, object *manifest.Object) (bool, error) {
	if kind == nil {
		return true, nil
	}
	answer, err := kind.Create(minor, object.JSON)
	return slices.ContainsFunc(answer.Invalid, func(own *field.Error) bool { return own.Type == field.ErrorTypeRequired }), err
}

// checkValid is the rule invalid-object.
func checkValid(kinds *catalog, entry *inventory.Entry, how manner) (result check.Result, err error) {
	by, err := kinds.judgeOf(gvkOf(entry.Object))
	if err != nil {
		return result, err
	}
	if by == (schemaless{}) {
		result.Schemaless = []check.Schemaless{{Overlay: entry.Unit, Object: entry.ID}}
	}
	v, err := ask(by, kinds.minor, entry.Object, how)
	if err != nil {
		return result, err
	}
	if v.needsVariable {
		result.Undecided = append(result.Undecided, undecided(invalidObject, entry, "variables"))
	}
	faults := causes(v.faults)
	if len(faults) > 0 && faults[0].stage == applying && !how.serverSide {
		if how.controller == "" {
			result.Undecided = append(result.Undecided, undecided(invalidObject, entry, "controller"))
		}
		return result, nil
	}
	doubt, err := doubtsAbout(kinds, by, entry, how, v)
	if err != nil {
		return result, err
	}
	words := wording{entry: entry, tree: v.tree, shape: by.Shape(), serverSide: how.serverSide}
	if len(faults) > 0 {
		words.secrets = secretValues(entry.Object)
	}
	for _, f := range faults {
		result.Findings = append(result.Findings, words.finding(f, doubt(f)))
	}
	return result, nil
}

// doubtsAbout returns a function that gives the condition under which the
// server takes an object in spite of a fault, or "" if the fault is a proof.
func doubtsAbout(kinds *catalog, by judge, entry *inventory.Entry, how manner, v verdict) (func(fault) string, error) {
	older := v
	if !kinds.declared && len(v.faults) > 0 && server.IsBuiltInGroup(entry.Group) {
		var err error
		if older, err = ask(by, server.Newest-emulatedMinors, entry.Object, how); err != nil {
			return nil, err
		}
	}
	_, byMaker := by.(makersType)
	mayBePart := how.mayMerge && slices.ContainsFunc(v.faults, func(f fault) bool { return f.Type == field.ErrorTypeRequired })
	return func(f fault) string {
		switch {
		case byMaker && !liesIn(f.path, keys("metadata")):
			return "its CRD differs from the API that ensemblectl knows"
		case by == (schemaless{}) && f.Type == decode.UnknownField && len(f.path) == 1:
			return "its CRD has such a field"
		case how.serverSide && f.overflows():
			return "server-side apply wraps the number around"
		case mayBePart && !f.standsAlone(v.tree):
			return "it is applied onto one that exists"
		case kinds.minor > server.Newest && server.IsBuiltInGroup(entry.Group) && (f.Type == decode.UnknownField || f.Type == field.ErrorTypeNotSupported):
			return "this is new since Kubernetes " + minorName(server.Newest)
		case !slices.ContainsFunc(older.faults, func(other fault) bool { return other.key() == f.key() }):
			return "the cluster is as old as " + minorName(server.Newest-emulatedMinors) + " (declare its version)"
		}
		return ""
	}, nil
}

// emulatedMinors is how far back upstream keeps every feature gate.
const emulatedMinors = 3
