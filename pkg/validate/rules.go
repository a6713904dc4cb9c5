package validate

import (
	"sync"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/policies"
)

// Each rule's page and examples are in its folder of policies/rules.
var (
	applySize = check.Rule{
		ID: "apply-size", Level: check.Error,
		Title:       "Object is too large for client-side apply",
		Description: "Argo CD copies the whole object into an annotation, and the API server limits annotations to 256 KiB.",
		Help:        "add the annotation argocd.argoproj.io/sync-options: ServerSideApply=true",
	}
	invalidObject = check.Rule{
		ID: "invalid-object", Level: check.Error,
		Title:       "The API server will refuse this object",
		Description: "Kubernetes' own decoding and validation, or the kind's schema, refuses the object or the pods that it makes.",
		Help:        "correct the field",
	}
	removedAPI = check.Rule{
		ID: "removed-api", Level: check.Error,
		Title:       "The cluster does not serve this apiVersion",
		Description: "The cluster's version of Kubernetes, or the kind's CRD, has no such version of the kind, so the sync fails.",
		Help:        "use a version that the cluster serves",
	}
)

var documentedRules = sync.OnceValue(func() []check.Rule {
	rules := []check.Rule{applySize, invalidObject, removedAPI}
	for i, rule := range rules {
		rules[i].Page = check.BuiltInPage(policies.FS, rule, nil)
	}
	return rules
})
