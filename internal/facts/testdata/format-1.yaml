# What the cluster held, cut down to what the rules read. Refresh it with: ensemblectl snapshot
# +argocd:skip-file-rendering
apiVersion: ensemblectl/v1
kind: ClusterSnapshot
metadata:
  name: clusters/prod/snapshot.yaml
  annotations:
    config.kubernetes.io/local-config: "true"
format: 1
identity: kube-system:5f0c
version: "1.30"
unknown:
- /ConfigMap
listed:
- /Secret
- storage.k8s.io/StorageClass
apis:
  example.com/v1:
  - Queue
  metrics.k8s.io/v1beta1: []
  v1:
  - Pod
  - Secret
names:
  /Secret:
    "007":
    - "null"
    shop:
    - "123"
    - db
    - "no"
objects:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: queues.example.com
  spec:
    group: example.com
    names:
      kind: Queue
      plural: queues
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            description:
              enum:
              - "on"
              - "1e3"
              - "~"
              - |-
                a
                b
              type: string
            routes:
              items:
                default:
                  description: kept
                type: object
                x-kubernetes-validations:
                - rule: size(self) < 3
              type: array
            size:
              maximum: 9007199254740993
              multipleOf: 0.5
              type: integer
          type: object
      served: true
      storage: true
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      openshift.io/sa.scc.uid-range: 1000650000/10000
    labels:
      monitored: "yes"
      pod-security.kubernetes.io/enforce: restricted
      tier: "010"
    name: shop
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      topology.kubernetes.io/zone: az1
    name: a
  spec:
    providerID: openstack://
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      topology.cinder.csi.openstack.org/zone: az2
    name: b
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: by-hand
  spec:
    persistentVolumeReclaimPolicy: Delete
    storageClassName: fast
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: cinder.csi.openstack.org
    name: retained
  spec:
    claimRef:
      name: data
      namespace: shop
    persistentVolumeReclaimPolicy: Retain
    storageClassName: fast
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: anyuid
    namespace: shop
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:openshift:scc:anyuid
  subjects:
  - kind: ServiceAccount
    name: db
    namespace: shop
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    creationTimestamp: "2026-01-02T03:04:05Z"
    name: fast
  parameters:
    availability: nova
  provisioner: cinder.csi.openstack.org
  reclaimPolicy: Delete
