package validate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// The suite in test/apiserver says which updates are refused. This test is about the place and the words.
func TestUpdates(t *testing.T) {
	const (
		service = `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}], %s}}`
		claim   = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, %s}}`
		sized   = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}`
		job     = `{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, %s}]}}}}`
		set     = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, %s,
			template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`
		templates = `volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}]`
		settings  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: true, %s}`
		secret    = `{apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, %s}`
		part      = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}, spec: {%s}}`
		disk      = `{apiVersion: example.com/v1, kind: Disk, metadata: {name: a}, spec: {%s}}`
	)
	definition := read(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Disk, plural: disks}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: "self.spec.mode == oldSelf.spec.mode || oldSelf.status.idle"}], properties: {
			status: {type: object, properties: {idle: {type: boolean}}},
			spec: {type: object, properties: {mode: {type: string, default: a},
				size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: a disk only grows}]}}}}}}}]}}`)
	withTemplate := func(size string) string { return fmt.Sprintf(templates, size) }
	for name, c := range map[string]struct{ format, before, after, want string }{
		"one field of many":     {set, withTemplate("1Gi"), withTemplate("1G") + ", replicas: 3", "spec.volumeClaimTemplates[0].spec.resources.requests.storage cannot change"},
		"two fields":            {set, "serviceName: a", "serviceName: b, podManagementPolicy: Parallel", "spec.podManagementPolicy cannot change | spec.serviceName cannot change"},
		"respelled":             {set, withTemplate("1Gi"), withTemplate("1024Mi") + ", podManagementPolicy: OrderedReady", ""},
		"a variable":            {set, withTemplate("1Gi"), withTemplate(`"${SIZE}"`), "${SIZE}"},
		"a variable's default":  {set, `serviceName: "${A:=x}"`, `serviceName: "${A:=y}"`, "${A}"},
		"around a variable":     {set, `serviceName: "a-${A}"`, `serviceName: "b-${A}"`, "spec.serviceName cannot change"},
		"a variable as choice":  {claim, "volumeMode: Block", `volumeMode: "${MODE}"`, "${MODE}"},
		"shrunk":                {sized, "2Gi", "1Gi", "a bound claim cannot shrink"},
		"a source":              {claim, "", "dataSource: {kind: PersistentVolumeClaim, name: b}", "spec.dataSource cannot change"},
		"an argument":           {job, "", `args: [""]`, "spec.template.spec.containers[0].args cannot change"},
		"an address":            {service, "clusterIP: 10.0.0.1", "clusterIP: 10.0.0.2", "spec.clusterIP cannot change"},
		"headless to a port":    {service, "clusterIP: None", "type: NodePort", "spec.type cannot change in this way: may not be set to 'None' for NodePort services"},
		"an empty map":          {settings, "", "binaryData: {}", "an empty binaryData counts as an edit on every update, so omit it"},
		"a Secret's value":      {secret, "stringData: {a: hunter1}", "stringData: {a: hunter2}", "the data of an immutable Secret cannot change"},
		"the same bytes":        {secret, "data: {a: MQ==}", `stringData: {a: "1"}`, ""},
		"ciphertext":            {secret, `data: {a: "ENC[AES256_GCM,data:a]"}`, `data: {a: "ENC[AES256_GCM,data:b]"}`, ""},
		"never deployed":        {service, "clusterIP: none", "clusterIP: None", ""},
		"a part gains a field":  {part, "replicas: 1", "replicas: 1, serviceName: a", ""},
		"a part edits a field":  {part, "serviceName: a", "serviceName: b", "spec.serviceName cannot change"},
		"a CRD's rule":          {disk, "size: 2", "size: 1", "spec.size cannot change in this way: a disk only grows"},
		"a rule on live status": {disk, "mode: a", "mode: b", ""},
	} {
		t.Run(name, func(t *testing.T) {
			unit := func(fields string) []inventory.Unit {
				return []inventory.Unit{{Name: "app", Objects: read(t, fmt.Sprintf(c.format, fields))}}
			}
			updates, err := Updates(inventory.New(inventory.Input{Previous: unit(c.before), Units: unit(c.after), Context: definition, Baseline: true}))
			if err != nil {
				t.Fatal(err)
			}
			got := updates[0].Variables
			for _, refusal := range updates[0].Refusals {
				got = append(got, refusal.Cause)
			}
			if slices.Sort(got); strings.Join(got, " | ") != c.want {
				t.Errorf("want %q, got %q", c.want, got)
			}
		})
	}
}
