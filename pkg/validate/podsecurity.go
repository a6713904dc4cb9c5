package validate

import (
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// A Violation is one check of Pod Security that a pod fails.
type Violation struct {
	Reason    string        `json:"reason"`
	Detail    string        `json:"detail"`
	Path      manifest.Path `json:"path"`      // in the pod's spec
	Container string        `json:"container"` // if it alone is at fault
}

var evaluators sync.Map // by minor

// PodSecurity judges a pod, as {metadata, spec}, by its Namespace's labels.
// With no version, a violation is one that every minor sees.
func PodSecurity(version string, labels map[string]string, pod []byte) ([]Violation, error) {
	// A variable in a warn or an audit label leaves the enforced level known.
	labels = maps.Clone(labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return key != api.EnforceLevelLabel && key != api.EnforceVersionLabel })
	enforced, invalid := api.PolicyToEvaluate(labels, api.Policy{Enforce: api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}})
	if len(invalid) > 0 {
		return nil, nil // the Namespace is refused, or its label holds a variable
	}
	var template corev1.PodTemplateSpec
	if _, err := decode.Strict(pod, &template, nil); err != nil {
		return nil, err
	}
	if err := server.DefaultPod(&template); err != nil {
		return nil, err
	}
	minor, declared := minorOf(version)
	failed, err := evaluate(minor, enforced.Enforce, &template)
	if err != nil {
		return nil, err
	}
	older := failed
	if !declared && len(failed) > 0 {
		if older, err = evaluate(oldestAssumed, enforced.Enforce, &template); err != nil {
			return nil, err
		}
	}
	var violations []Violation
	for _, result := range failed {
		if slices.ContainsFunc(older, func(other policy.CheckResult) bool { return other.ForbiddenReason == result.ForbiddenReason }) {
			violations = append(violations, locate(result, &template.Spec))
		}
	}
	return violations, nil
}

func evaluate(minor int, level api.LevelVersion, pod *corev1.PodTemplateSpec) ([]policy.CheckResult, error) {
	evaluator, ok := evaluators.Load(minor)
	if !ok {
		var err error
		if evaluator, err = policy.NewEvaluator(policy.DefaultChecks(), new(api.MajorMinorVersion(1, minor))); err != nil {
			return nil, err
		}
		evaluators.Store(minor, evaluator)
	}
	results := evaluator.(policy.Evaluator).EvaluatePod(level, &pod.ObjectMeta, &pod.Spec)
	return slices.DeleteFunc(results, func(result policy.CheckResult) bool { return result.Allowed }), nil
}

// checkedFields are those that upstream's reasons or details name.
var checkedFields = strings.Fields(`privileged allowPrivilegeEscalation capabilities runAsNonRoot runAsUser
	seccompProfile seLinuxOptions procMount sysctls appArmorProfile`)

// locate finds the field of a failed check. Upstream gives only words, in which names are quoted.
func locate(result policy.CheckResult, spec *corev1.PodSpec) Violation {
	found := Violation{Reason: result.ForbiddenReason, Detail: result.ForbiddenDetail, Path: manifest.Path{}}
	name := ""
	if match := quoted().FindStringSubmatch(found.Detail); match != nil {
		name = match[1]
	}
	if found.Reason == "host namespaces" {
		setting, _, _ := strings.Cut(found.Detail, "=")
		found.Path = keys(setting)
		return found
	}
	if i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }); i >= 0 && strings.Contains(found.Reason, "volume") {
		found.Path = with(keys("volumes"), manifest.Index(i))
		return found
	}
	for list, containers := range map[string][]corev1.Container{"initContainers": spec.InitContainers, "containers": spec.Containers} {
		i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
		if i >= 0 && !strings.HasPrefix(found.Detail, "pod must") && (list == "containers" || len(found.Path) == 0) {
			found.Path = with(keys(list), manifest.Index(i))
			if !strings.Contains(found.Detail, "containers ") && !strings.HasPrefix(found.Detail, "pod and") {
				found.Container = name
			}
		}
	}
	if found.Reason == "hostPort" {
		found.Path = found.Path.Below("ports")
	} else if i := slices.IndexFunc(checkedFields, func(field string) bool { return strings.Contains(found.Reason, field) }); i >= 0 {
		found.Path = found.Path.Below("securityContext", checkedFields[i])
	}
	return found
}
