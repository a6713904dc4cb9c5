//go:build integration

package apiserver

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

var (
	seed      = flag.Uint64("seed", 1, "of the mutations")
	mutations = flag.Int("mutations", 4000, "how many to put to the server")
)

func readObjects(t *testing.T, name string) []manifest.Object {
	t.Helper()
	data, err := os.ReadFile("../../pkg/validate/testdata/" + name)
	harness.Must(t, err)
	objects, err := manifest.Read(name, data)
	harness.Must(t, err)
	return objects
}

// prepareShop readies the server for the valid objects that it returns.
func (s *server) prepareShop(t *testing.T) (definitions, objects []manifest.Object) {
	t.Helper()
	definitions, objects = readObjects(t, "definitions.yaml"), readObjects(t, "objects.yaml")
	s.applyAll(t, namespace(t, "shop"), parse(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}`))
	s.applyAll(t, definitions...)
	s.awaitServed(t, definitions...)
	return definitions, objects
}

func TestInvalidObjectAgreesWithTheServer(t *testing.T) {
	s, rule := startServer(t), loadRule(t, "invalid-object")
	definitions, objects := s.prepareShop(t)

	// Larger objects have more ways to go wrong.
	var weighted []manifest.Object
	for _, object := range objects {
		for _, controller := range []string{"argocd", "flux"} {
			s.create(t, object, controller).must(t)
		}
		weighted = append(weighted, slices.Repeat([]manifest.Object{object}, 1+len(object.JSON)/150)...)
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	kinds, seen := map[string]bool{}, map[string]bool{}
	var accepted, caught, missed int
	for len(seen) < *mutations {
		object, mistake := mutate(t, random, weighted[random.IntN(len(weighted))])
		controller := []string{"argocd", "flux"}[random.IntN(2)]
		if seen[string(object.JSON)] {
			continue
		}
		seen[string(object.JSON)], kinds[object.Kind] = true, true
		answer := s.create(t, object, controller)
		findings := rule.errors(t, inventory.Input{Cluster: inventory.Cluster{Controller: controller}, Units: overlay(object), Context: definitions})
		switch {
		case answer.ok() && len(findings) > 0:
			t.Errorf("%s under %s: the server accepts this, but the rule says: %s", mistake, controller, findings[0].Message)
		case answer.ok():
			accepted++
		case len(findings) > 0:
			caught++
		default:
			missed++
			t.Logf("missed %s under %s: %v", mistake, controller, answer)
		}
	}
	t.Logf("of %d mutations of %d kinds, the server accepted %d; the rule caught %d of the rest and missed %d", len(seen), len(kinds), accepted, caught, missed)
	if missed*100 > 2*(caught+missed) {
		t.Error("the rule catches less than 98% of what the server refuses")
	}
}

func (r rule) errors(t *testing.T, in inventory.Input) []check.Finding {
	t.Helper()
	return slices.DeleteFunc(r.findings(t, in), func(f check.Finding) bool { return f.Level != check.Error })
}

// create sends an object as a controller would, and then what its own controller would make of it. Nothing is stored.
func (s *server) create(t *testing.T, object manifest.Object, controller string) reply {
	t.Helper()
	var answer reply
	if controller == "flux" {
		answer = s.send(t, http.MethodPatch, s.collection(t, object)+"/"+url.PathEscape(object.Name)+applyQuery+"&dryRun=All", object.JSON)
	} else {
		answer = s.dryCreate(t, object)
	}
	if !answer.ok() {
		return answer
	}
	for _, made := range offspring(t, object.Kind, answer.body) {
		if answer := s.create(t, parse(t, "%s", toJSON(t, made)), ""); !answer.ok() {
			return answer
		}
	}
	return answer
}

// offspring does what kube-controller-manager would with a stored workload.
func offspring(t *testing.T, kind string, stored []byte) (made []any) {
	t.Helper()
	from := func(template metav1.ObjectMeta, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Namespace: "shop", Labels: template.Labels, Annotations: template.Annotations}
	}
	if kind == "CronJob" {
		var cron batchv1.CronJob
		harness.Must(t, json.Unmarshal(stored, &cron))
		template := cron.Spec.JobTemplate
		return []any{batchv1.Job{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: from(template.ObjectMeta, cron.Name+"-29000000"), Spec: template.Spec}}
	}
	if !slices.Contains([]string{"DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"}, kind) {
		return nil
	}
	var workload struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Template             corev1.PodTemplateSpec
			ServiceName          string
			VolumeClaimTemplates []corev1.PersistentVolumeClaim
		}
	}
	harness.Must(t, json.Unmarshal(stored, &workload))
	template := workload.Spec.Template
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: from(template.ObjectMeta, "made"), Spec: template.Spec}
	if kind == "StatefulSet" {
		pod.Name = workload.Metadata.Name + "-0"
		pod.Spec.Subdomain = workload.Spec.ServiceName
		metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetRevisionLabel, workload.Metadata.Name+"-7d9c6b5f48")
	}
	for _, claim := range workload.Spec.VolumeClaimTemplates {
		volume := corev1.Volume{Name: claim.Name}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + pod.Name}
		pod.Spec.Volumes = append(slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }), volume)
		claim.APIVersion, claim.Kind, claim.ObjectMeta = "v1", "PersistentVolumeClaim", from(claim.ObjectMeta, volume.PersistentVolumeClaim.ClaimName)
		made = append(made, claim)
	}
	return append(made, pod)
}
