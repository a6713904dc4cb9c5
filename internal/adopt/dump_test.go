package adopt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
)

const openshiftDump = `apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {topology.cinder.csi.openstack.org/zone: az2}}}
- {apiVersion: v1, kind: Node, metadata: {name: a, labels: {topology.cinder.csi.openstack.org/zone: az2}}}
- {apiVersion: v1, kind: Node, metadata: {name: b, labels: {topology.kubernetes.io/zone: az1}}, spec: {providerID: "openstack:///b"}}
- {apiVersion: v1, kind: Secret, metadata: {name: private, namespace: shop}, stringData: {key: private}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: private, namespace: shop}}
- {apiVersion: v1, kind: Namespace, metadata: {name: unremarkable}}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
    labels: {team: private}
    annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000, openshift.io/requester: private}
  spec: {finalizers: [kubernetes]}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    name: fast
    uid: private
    annotations:
      storageclass.kubernetes.io/is-default-class: "true"
      kubectl.kubernetes.io/last-applied-configuration: private
  provisioner: cinder.csi.openstack.org
  reclaimPolicy: Retain
  parameters: {availability: nova, password: private}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk}
  spec: {persistentVolumeReclaimPolicy: Retain, claimRef: {namespace: shop, name: data, uid: private}, csi: {volumeAttributes: {key: private}}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: anyuid, namespace: shop}
  roleRef: {kind: ClusterRole, name: "system:openshift:scc:anyuid"}
  subjects: [{kind: User, name: private}, {kind: ServiceAccount, name: db}]
- apiVersion: security.openshift.io/v1
  kind: SecurityContextConstraints
  metadata: {name: own}
  runAsUser: {type: RunAsAny}
  users: [private, "system:serviceaccount:shop:db"]
`

const openshiftContext = `# What is already on the cluster, cut down to what the rules read. Never apply it.
---
apiVersion: v1
kind: Namespace
metadata:
  annotations:
    openshift.io/sa.scc.uid-range: 1000650000/10000
  name: shop
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: disk
spec:
  claimRef:
    name: data
    namespace: shop
  persistentVolumeReclaimPolicy: Retain
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: anyuid
  namespace: shop
roleRef:
  kind: ClusterRole
  name: system:openshift:scc:anyuid
subjects:
- kind: ServiceAccount
  name: db
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: own
runAsUser:
  type: RunAsAny
users:
- system:serviceaccount:shop:db
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
  name: fast
parameters:
  availability: nova
provisioner: cinder.csi.openstack.org
reclaimPolicy: Retain
`

func dump(t *testing.T, text string) *facts.Dump {
	t.Helper()
	s, err := facts.ReadDump("saved.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDumpKeepsOnlyWhatRulesRead(t *testing.T) {
	result := repository{}.plain("a").mustInit(t, adopt.Options{Dump: dump(t, openshiftDump)})
	if diff := cmp.Diff(openshiftContext, read(t, result, adopt.ContextFile)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !strings.Contains(summary(result), "saved.yaml holds Secrets") {
		t.Errorf("no word of the Secret:\n%s", summary(result))
	}
}

func TestDumpFacts(t *testing.T) {
	node := func(labels string) string {
		return "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {" + labels + "}}}"
	}
	const class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: nfs}"
	one := repository{}.plain("a")
	environments, distros := repository{}.app("a", "dev", "prod"), repository{}.app("a", "minikube", "openshift")
	for name, test := range map[string]struct {
		files                 repository
		dump, distro, cluster string
		want                  string
	}{
		"OpenShift on OpenStack":   {one, openshiftDump, "", "", "main openshift 2 [az1 az2] 1;"},
		"OpenStack":                {one, node("topology.cinder.csi.openstack.org/zone: z"), "", "", "main openstack 1 [z] 0;"},
		"minikube":                 {one, node("minikube.k8s.io/name: m"), "", "", "main minikube 1 [] 0;"},
		"another cloud's zones":    {one, node("topology.kubernetes.io/zone: z"), "", "", "main kubernetes 1 [] 0;"},
		"the flag, without marks":  {one, node(""), "openstack", "", "main openstack 1 [] 0;"},
		"the flag, against marks":  {one, openshiftDump, "minikube", "", "is from openshift, not minikube"},
		"no sign of a distro":      {one, class, "", "", "does not show the distro"},
		"one of several":           {environments, openshiftDump, "", "", "say which with --cluster"},
		"the one that is named":    {environments, openshiftDump, "minikube", "prod", "dev minikube 0 [] 0;prod openshift 2 [az1 az2] 1;"},
		"an unknown name":          {environments, openshiftDump, "", "qa", `no cluster "qa", only dev, prod`},
		"the one with that distro": {distros, openshiftDump, "", "", "minikube minikube 0 [] 0;openshift openshift 2 [az1 az2] 1;"},
		"none with that distro":    {distros, openshiftDump, "", "minikube", "named after another distro"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := test.files.init(t, adopt.Options{Dump: dump(t, test.dump), Distro: test.distro, Cluster: test.cluster})
			if err != nil {
				if !strings.Contains(err.Error(), test.want) {
					t.Errorf("got error %q, want %q", err, test.want)
				}
				return
			}
			parsed, _ := config.Parse([]byte(read(t, result, config.File)))
			var got strings.Builder
			for _, c := range parsed.Clusters {
				fmt.Fprintf(&got, "%s %s %d %v %d;", c.Name, c.Distro, c.Nodes, c.ComputeZones, len(c.Context))
			}
			if got.String() != test.want {
				t.Errorf("got %q, want %q", &got, test.want)
			}
		})
	}
}

func TestDumpWithoutFacts(t *testing.T) {
	_, err := facts.ReadDump("saved.yaml", []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}}"))
	if err == nil || !strings.Contains(err.Error(), facts.DumpCommand) {
		t.Errorf("got error %v, want one that gives the command", err)
	}
}
