package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// A verdict is what one judge has against an object.
type verdict struct {
	faults        []fault
	tree          any // the object; nil if nothing was wrong
	shape         decode.Shape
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
	v.shape = by.Shape()
	v.faults = slices.DeleteFunc(faultsOf(answer, v.tree), func(f fault) bool {
		// Decryption takes off the key that SOPS adds.
		isSOPS := f.Type == decode.UnknownField && f.Field == "sops" && valueAt(v.tree, keys("sops", "mac")) != nil
		// OpenShift's trigger controller replaces a blank image before a pod is made of it.
		isTriggered := f.stage == makingPods && strings.HasSuffix(f.Field, ".image") &&
			valueAt(v.tree, keys("metadata", "annotations", "image.openshift.io/triggers")) != nil
		return isSOPS || isTriggered || how.fragment && !v.standsAlone(f)
	})
	u := unknownsOf(object, how)
	v.faults, v.needsVariable = certain(v.faults, u, u.find(object, v.tree))
	return v, nil
}

// checkValid is the rule invalid-object.
func checkValid(kinds *catalog, s subject) (result check.Result, err error) {
	by, err := kinds.judgeOf(gvkOf(s.Object))
	if err != nil {
		return result, err
	}
	if by == (schemaless{}) {
		result.Schemaless = []check.Schemaless{{Overlay: s.Unit, Object: s.ID}}
	}
	v, err := ask(by, kinds.minor, s.Object, s.how)
	if err != nil {
		return result, err
	}
	if v.needsVariable {
		result.Undecided = append(result.Undecided, undecided(invalidObject, s.Entry, "variables"))
	}
	if i := slices.IndexFunc(v.faults, func(f fault) bool { return f.stage == applying }); i >= 0 && !s.how.serverSide {
		if v.faults = v.faults[:i]; i == 0 && s.how.missingFact != "" {
			result.Undecided = append(result.Undecided, undecided(invalidObject, s.Entry, s.how.missingFact))
		}
	}
	if s.set != nil && len(v.faults) > 0 {
		// What does not fit in the template is reported once, on the set.
		set, _ := decode.Tree(s.set) // an object is valid JSON
		template := valueAt(set, keys("spec", "template"))
		v.faults = slices.DeleteFunc(v.faults, func(f fault) bool { return f.stage == decoding && valueAt(template, f.path) != nil })
	}
	if len(v.faults) == 0 {
		return result, nil
	}
	doubt, err := doubtsAbout(kinds, by, s, v)
	if err != nil {
		return result, err
	}
	words := wording{entry: s.Entry, tree: v.tree, shape: v.shape, serverSide: s.how.serverSide, secrets: secretValues(s.Object)}
	for _, f := range v.reported(doubt) {
		result.Findings = append(result.Findings, words.finding(f, doubt(f)))
	}
	return result, nil
}

// reported gives the causes up to the first stage that is sure to object, so that no warning hides an error.
func (v verdict) reported(doubt func(fault) string) (kept []fault) {
	for rest := slices.Clone(v.faults); len(rest) > 0; {
		found, passed := causes(rest), rest[0].stage
		if kept = append(kept, found...); slices.ContainsFunc(found, func(f fault) bool { return doubt(f) == "" }) {
			break
		}
		// The later stages saw the object without the doubtful values, and may object to just that.
		rest = slices.DeleteFunc(rest, func(f fault) bool {
			return f.stage == passed || f.Type == field.ErrorTypeRequired || !v.standsAlone(f) || slices.ContainsFunc(found, f.repeats)
		})
	}
	return kept
}

// ifMerged is the doubt about a fault of what may be a part.
const ifMerged = "it is applied onto one that exists"

// doubtsAbout returns a function that gives the condition under which the
// server takes an object in spite of a fault, or "" if the fault is a proof.
func doubtsAbout(kinds *catalog, by judge, s subject, v verdict) (func(fault) string, error) {
	merged, err := mergedAway(by, kinds.minor, s, v)
	if err != nil {
		return nil, err
	}
	older, isBuiltIn := v, server.IsBuiltInGroup(s.Group)
	if !kinds.declared && isBuiltIn {
		if older, err = ask(by, server.Newest-emulatedMinors, s.Object, s.how); err != nil {
			return nil, err
		}
	}
	_, byMaker := by.(makersType)
	version, _ := server.VersionOf(gvkOf(s.Object))
	return func(f fault) string {
		inMetadata := liesIn(f.path, keys("metadata"))
		switch {
		case byMaker && !inMetadata:
			return "its CRD differs from the API that ensemblectl knows"
		case by == (schemaless{}) && f.Type == decode.UnknownField && len(f.path) == 1:
			return "its CRD has such a field"
		case s.how.serverSide && f.overflows():
			return "server-side apply wraps the number around"
		case merged[f.key()]:
			return ifMerged
		case kinds.minor > server.Newest && f.mayBeNew(isBuiltIn):
			return "this is new since Kubernetes " + minorName(server.Newest)
		case version.Removed <= lenientBetasRemoved && f.stage == validating && !inMetadata:
			return s.APIVersion + " is more lenient than its successor"
		case !slices.ContainsFunc(older.faults, func(other fault) bool { return other.key() == f.key() }):
			return "the cluster is as old as " + minorName(server.Newest-emulatedMinors) + " (declare its version)"
		}
		return ""
	}, nil
}

// mayBeNew reports whether a later Kubernetes may know the field, the choice or the CEL function at fault.
func (f fault) mayBeNew(isBuiltIn bool) bool {
	return isBuiltIn && (f.Type == decode.UnknownField || f.Type == field.ErrorTypeNotSupported) || strings.Contains(f.Detail, "undeclared reference to")
}

const (
	// emulatedMinors is how far back upstream keeps every feature gate.
	emulatedMinors = 3
	// lenientBetasRemoved is the minor in which the betas of webhooks, CRDs and Ingress went, with their own validation.
	lenientBetasRemoved = 22
)
