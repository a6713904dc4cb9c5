//go:build integration

package apiserver

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

const (
	snapshotFile = "clusters/prod/snapshot.yaml"
	takeSnapshot = "snapshot --cluster prod"

	secretValue, secretNote = "the-value-itself", "the-annotation-itself"
	overOnePage             = 510

	queue       = `{apiVersion: example.com/v1, kind: Queue, metadata: {name: orders, namespace: shop}, spec: %s}`
	queueSchema = `{type: object, properties: {spec: {type: object, description: Some prose, properties: {size: {type: integer, minimum: 1}},
		x-kubernetes-validations: [{rule: "self.size != 13", message: unlucky}]}}}`
)

// fillCluster gives a cluster something of every kind that a snapshot reads.
func fillCluster(t *testing.T, s *server) {
	t.Helper()
	const open = `{type: object, x-kubernetes-preserve-unknown-fields: true}`
	s.installKind(t, "example.com", "Queue", "queues", "Namespaced", queueSchema)
	s.installKind(t, "example.com", "Topic", "topics", "Namespaced", queueSchema)
	s.installKind(t, "security.openshift.io", "SecurityContextConstraints", "securitycontextconstraints", "Cluster", open)
	s.installKind(t, "snapshot.storage.k8s.io", "VolumeSnapshotClass", "volumesnapshotclasses", "Cluster", open)
	s.installKind(t, "gateway.networking.k8s.io", "GatewayClass", "gatewayclasses", "Cluster", open)
	s.applyAll(t,
		parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}, annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000}}}`),
		parse(t, `{apiVersion: v1, kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: az1}}, spec: {providerID: "openstack:///a"}}`),
		parse(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com}`),
		parse(t, `{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {name: own}, runAsUser: {type: RunAsAny}}`),
		parse(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {key: %s}}`, secretValue),
		parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop, annotations: {note: %s}}, stringData: {key: %s}}`, secretNote, secretValue),
		parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.db.v7, namespace: shop}, type: helm.sh/release.v1}`),
	)
	for i := range overOnePage {
		s.applyAll(t,
			parse(t, `{apiVersion: v1, kind: Secret, metadata: {name: many-%d, namespace: default}}`, i),
			parse(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: many-%d, namespace: default}}`, i))
	}
}

func newCheckout(t *testing.T, program string) checkout {
	t.Helper()
	c := checkout{program, t.TempDir()}
	writeFiles(t, c.dir, map[string]string{
		"ensemble.yaml":          "clusters: {prod: {distro: kubernetes, overlays: [app], snapshot: " + snapshotFile + "}}",
		"app/kustomization.yaml": "resources: [objects.yaml]",
	})
	c.deploy(t, queue, "{size: 3}")
	return c
}

func (c checkout) deploy(t *testing.T, format string, args ...any) {
	t.Helper()
	writeFiles(t, c.dir, map[string]string{"app/objects.yaml": fmt.Sprintf(format, args...)})
}

func (c checkout) saved(t *testing.T) ([]byte, *facts.Snapshot) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(c.dir, snapshotFile))
	harness.Must(t, err)
	snapshot, err := facts.Parse(snapshotFile, content)
	harness.Must(t, err)
	return content, snapshot
}

func namesOfKind(objects []manifest.Object, kind, namespace string) (names []string) {
	for _, object := range objects {
		if object.Kind == kind && object.Namespace == namespace {
			names = append(names, object.Name)
		}
	}
	return names
}

func holdsSecret(text []byte) bool {
	return slices.ContainsFunc([]string{secretValue, base64.StdEncoding.EncodeToString([]byte(secretValue)), secretNote},
		func(secret string) bool { return bytes.Contains(text, []byte(secret)) })
}

func TestSnapshot(t *testing.T) {
	program := buildProgram(t)
	admin, newEvents := startAuditedServer(t)
	fillCluster(t, admin)
	roles := documentedRoles(t)
	reader, noSecrets, nobody := admin.readerWith(t, "all", roles...), admin.readerWith(t, "some", roles[0]), admin.readerWith(t, "none")

	t.Run("the documented roles read everything", func(t *testing.T) {
		c := newCheckout(t, program)
		c.run(t, reader, takeSnapshot, 0, "Saved "+snapshotFile)
		content, saved := c.saved(t)
		wantListed := slices.Clone(facts.NamedKinds)
		for _, kind := range facts.Kinds {
			if kind.Name != facts.CRDs && kind.Name != facts.Volumes {
				wantListed = append(wantListed, kind.Name)
			}
		}
		for what, pair := range map[string][2]any{
			"unknown":            {[]string{}, saved.Unknown},
			"listed":             {slices.Sorted(slices.Values(wantListed)), saved.Listed},
			"kinds":              {[]string{"Queue", "Topic"}, saved.APIs["example.com/v1"]},
			"CRDs":               {[]string{"queues.example.com"}, namesOfKind(saved.Objects, "CustomResourceDefinition", "")},
			"SCCs":               {[]string{"own"}, namesOfKind(saved.Objects, "SecurityContextConstraints", "")},
			"nodes":              {[]string{"a"}, namesOfKind(saved.Objects, "Node", "")},
			"Secrets":            {[]string{"db"}, saved.Names["/Secret"]["shop"]},
			"ConfigMaps":         {[]string{"settings"}, saved.Names["/ConfigMap"]["shop"]},
			"ServiceAccounts":    {[]string{"all", "none", "some"}, saved.Names["/ServiceAccount"]["default"]},
			"a table over pages": {overOnePage, len(saved.Names["/Secret"]["default"])},
			"a list over pages":  {overOnePage, len(namesOfKind(saved.Objects, "Role", "default"))},
		} {
			if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
				t.Errorf("%s (-want +got):\n%s", what, diff)
			}
		}
		if holdsSecret(content) || bytes.Contains(content, []byte("Some prose")) {
			t.Error("the file holds a Secret's value or a schema's description")
		}
		if version := admin.send(t, http.MethodGet, "/version", nil).body; !bytes.Contains(version, []byte(`"v`+saved.Version+".")) {
			t.Errorf("saved the version %s of %s", saved.Version, version)
		}

		admin.applyAll(t, parse(t, `{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {seen: again},
			labels: {topology.kubernetes.io/zone: az1}}, spec: {providerID: "openstack:///a"}}`))
		c.run(t, admin, takeSnapshot, 0, "is up to date")
		if again, _ := c.saved(t); !bytes.Equal(content, again) {
			t.Errorf("a second snapshot differs:\n%s", cmp.Diff(string(content), string(again)))
		}
	})

	t.Run("the server sends no Secret", func(t *testing.T) {
		newEvents()
		newCheckout(t, program).run(t, reader, takeSnapshot, 0)
		continued, sawName := map[string]bool{}, false
		for _, event := range newEvents() {
			resource := event.ObjectRef.Resource
			continued[resource] = continued[resource] || strings.Contains(event.RequestURI, "continue=")
			if event.Verb != "list" && (event.Verb != "get" || resource != "") || holdsSecret(event.ResponseObject) {
				t.Errorf("%s %s gave %.300s", event.Verb, event.RequestURI, event.ResponseObject)
			}
			if resource == "secrets" {
				sawName = sawName || bytes.Contains(event.ResponseObject, []byte(`"db"`))
				if !strings.Contains(event.RequestURI, "includeObject=None") || !bytes.Contains(event.ResponseObject, []byte(`"kind":"Table"`)) {
					t.Errorf("%s is no table without objects", event.RequestURI)
				}
			}
		}
		if !sawName || !continued["secrets"] || !continued["roles"] {
			t.Errorf("the log shows the Secret's name: %t; second pages: %v", sawName, continued)
		}
		reader.send(t, http.MethodGet, "/api/v1/namespaces/shop/secrets", nil).must(t)
		harness.Await(t, "the log to show that a plain list does leak", func() bool {
			return slices.ContainsFunc(newEvents(), func(event auditEvent) bool { return holdsSecret(event.ResponseObject) })
		})
	})

	t.Run("a forbidden kind is unknown", func(t *testing.T) {
		c := newCheckout(t, program)
		c.run(t, noSecrets, takeSnapshot, 0, "could not be read, and stay unknown: Secret.")
		_, saved := c.saved(t)
		if !slices.Equal(saved.Unknown, []string{"/Secret"}) || slices.Contains(saved.Listed, "/Secret") || saved.Names["/ConfigMap"] == nil {
			t.Errorf("unknown: %v; listed: %v", saved.Unknown, saved.Listed)
		}

		c = newCheckout(t, program)
		c.run(t, nobody, takeSnapshot, 0)
		if _, saved = c.saved(t); len(saved.Unknown) != len(facts.Kinds)+len(facts.NamedKinds) || len(saved.Listed) > 0 {
			t.Errorf("with no role, unknown: %v; listed: %v", saved.Unknown, saved.Listed)
		}
	})

	t.Run("the rules follow it", func(t *testing.T) {
		c := newCheckout(t, program)
		c.deploy(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop},
			spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
		c.run(t, reader, "lint", 2, snapshotFile+" does not exist")
		c.run(t, reader, takeSnapshot, 0)
		c.run(t, reader, "lint", 1, "storage-class-missing", "the cluster has fast")

		admin.applyAll(t, parse(t, `{apiVersion: v1, kind: PersistentVolume, metadata: {name: by-hand},
			spec: {storageClassName: slow, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}`))
		c.run(t, reader, takeSnapshot, 0)
		c.run(t, reader, "lint", 0)
	})

	t.Run("a custom resource is judged with no CRD in Git", func(t *testing.T) {
		c := newCheckout(t, program)
		c.run(t, reader, takeSnapshot, 0)
		for _, spec := range []string{"{size: 3}", "{size: 0}", "{size: large}", "{size: 3, sise: 3}", "{size: 13}"} {
			c.deploy(t, queue, spec)
			accepted := admin.dryCreate(t, parse(t, queue, spec)).ok()
			if accepted != (spec == "{size: 3}") {
				t.Fatalf("the server accepts %s: %t", spec, accepted)
			}
			if accepted {
				c.run(t, reader, "lint", 0)
			} else {
				c.run(t, reader, "lint", 1, "error[invalid-object]")
			}
		}

		// Kinds that are first used afterwards: one that was served, and two that may have been installed since.
		c.deploy(t, `{apiVersion: example.com/v1, kind: Topic, metadata: {name: a, namespace: shop}, spec: {size: 0}}
---
{apiVersion: example.com/v1, kind: Stream, metadata: {name: a, namespace: shop}}
---
{apiVersion: later.example.com/v1, kind: Stream, metadata: {name: a, namespace: shop}}`)
		c.run(t, reader, "lint", 0)
		c.run(t, reader, takeSnapshot, 0)
		c.run(t, reader, "lint", 1, "error[invalid-object]", "Topic shop/a")
	})

	t.Run("a shared file has the CRDs of each of its clusters", func(t *testing.T) {
		c := newCheckout(t, program)
		writeFiles(t, c.dir, map[string]string{
			"ensemble.yaml": fmt.Sprintf(`clusters: {prod: {distro: kubernetes, overlays: [app], snapshot: %s},
				test: {distro: kubernetes, overlays: [other], snapshot: %[1]s}}`, snapshotFile),
			"other/kustomization.yaml": "resources: [topic.yaml]",
			"other/topic.yaml":         "{apiVersion: example.com/v1, kind: Topic, metadata: {name: news}}",
		})
		c.run(t, reader, takeSnapshot, 0)
		if _, saved := c.saved(t); len(namesOfKind(saved.Objects, "CustomResourceDefinition", "")) != 2 {
			t.Errorf("saved the CRDs %v", namesOfKind(saved.Objects, "CustomResourceDefinition", ""))
		}
	})

	t.Run("it has the CRDs of what an owner deploys", func(t *testing.T) {
		c := newCheckout(t, program)
		c.deploy(t, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: news, namespace: argocd},
			spec: {project: default, source: {repoURL: "https://git.example.com/shop", path: news}, destination: {name: prod, namespace: shop}}}`)
		writeFiles(t, c.dir, map[string]string{
			"ensemble.yaml": "repository: [https://git.example.com/shop]\n" +
				"clusters: {prod: {distro: kubernetes, overlays: [app], snapshot: " + snapshotFile + "}}",
			"news/topic.yaml": "{apiVersion: example.com/v1, kind: Topic, metadata: {name: news}, spec: {size: 0}}",
		})
		c.run(t, reader, takeSnapshot, 0)
		c.run(t, reader, "lint", 1, "error[invalid-object]", "Topic news")
	})

	t.Run("a failure leaves the file whole", func(t *testing.T) {
		c := newCheckout(t, program)
		c.run(t, reader, takeSnapshot, 0)
		before, _ := c.saved(t)
		c.deploy(t, "[")
		c.run(t, reader, takeSnapshot, 2, "objects.yaml")
		c.deploy(t, queue, "{size: 3}")
		expired := *reader
		expired.token = "expired"
		c.run(t, &expired, takeSnapshot, 2, "Unauthorized")

		other := startServer(t)
		harness.Await(t, "kube-system", func() bool { return other.send(t, http.MethodGet, "/api/v1/namespaces/kube-system", nil).ok() })
		c.run(t, other, takeSnapshot, 2, "is not the cluster that "+snapshotFile+" was saved from")
		if after, _ := c.saved(t); !bytes.Equal(before, after) {
			t.Error("the file changed")
		}
	})
}
