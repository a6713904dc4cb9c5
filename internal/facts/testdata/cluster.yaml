# Objects as a server gives them. Nothing that says "private" may be saved.
apiVersion: v1
kind: Node
metadata:
  name: a
  uid: private
  labels: {topology.kubernetes.io/zone: az1, rack: private}
spec: {providerID: "openstack:///private", podCIDR: private}
status: {addresses: [{address: private}]}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {topology.cinder.csi.openstack.org/zone: az2}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {pod-security.kubernetes.io/enforce: restricted, monitored: "yes", tier: "010"}
  annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000, openshift.io/requester: private}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, creationTimestamp: "2026-01-02T03:04:05Z", resourceVersion: private}
provisioner: cinder.csi.openstack.org
reclaimPolicy: Delete
parameters: {availability: nova, password: private}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: private, annotations: {pv.kubernetes.io/provisioned-by: cinder.csi.openstack.org}}
spec: {storageClassName: fast, persistentVolumeReclaimPolicy: Delete}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: retained, annotations: {pv.kubernetes.io/provisioned-by: cinder.csi.openstack.org}}
spec: {storageClassName: fast, persistentVolumeReclaimPolicy: Retain, claimRef: {namespace: shop, name: data, uid: private}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: by-hand}
spec: {storageClassName: fast, persistentVolumeReclaimPolicy: Delete, nfs: {server: private}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: anyuid, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:anyuid"}
subjects: [{kind: User, name: private}, {kind: ServiceAccount, name: db, namespace: shop}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: private}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: Group, name: private}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  conversion: {strategy: Webhook, webhook: {clientConfig: {url: private}}}
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{name: private}]
      schema:
        openAPIV3Schema:
          type: object
          description: private
          properties:
            description: {type: string, description: private, enum: ["on", "1e3", "~", "a\nb"]}
            size: {type: integer, maximum: 9007199254740993, multipleOf: 0.5}
            routes:
              type: array
              items: {type: object, title: private, default: {description: kept}, x-kubernetes-validations: [{rule: "size(self) < 3"}]}
status: {storedVersions: [private]}
