object:
  apiVersion: apps/v1
  kind: StatefulSet
  spec:
    selector: {matchLabels: {app: a}}
    template:
      metadata: {labels: {app: a, tier: db}}
      spec: {containers: [{name: a, image: "a:1"}]}
    volumeClaimTemplates:
      - metadata: {name: data}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      - metadata: {name: logs}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
pairs:
  selector: [{}, {spec.selector.matchLabels.tier: db}]
  empty expressions in selector: [{}, {spec.selector.matchExpressions: []}]
  service name: [{spec.serviceName: a}, {spec.serviceName: b}]
  service name added: [{}, {spec.serviceName: a}]
  service name dropped: [{spec.serviceName: a}, {}]
  service name empty: [{}, {spec.serviceName: ""}]
  pod management: [{}, {spec.podManagementPolicy: Parallel}]
  pod management dropped: [{spec.podManagementPolicy: Parallel}, {}]
  pod management default spelled: [{}, {spec.podManagementPolicy: OrderedReady}]
  pod management default dropped: [{spec.podManagementPolicy: OrderedReady}, {}]
  claim size: [{}, {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 2Gi}]
  claim size in Mi: [{}, {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 1024Mi}]
  claim size in bytes: [{}, {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 1073741824}]
  claim size in G: [{}, {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 1G}]
  claim label: [{}, {spec.volumeClaimTemplates.0.metadata.labels.app: a}]
  claim annotation: [{}, {spec.volumeClaimTemplates.1.metadata.annotations.note: a}]
  claim label with empty value: [{}, {spec.volumeClaimTemplates.0.metadata.labels.app: ""}]
  claim labels empty: [{}, {spec.volumeClaimTemplates.0.metadata.labels: {}}]
  claim labels null: [{}, {spec.volumeClaimTemplates.0.metadata.labels: null}]
  claim order: [{}, {spec.volumeClaimTemplates.0.metadata.name: logs, spec.volumeClaimTemplates.1.metadata.name: data}]
  claims removed: [{}, {spec.volumeClaimTemplates: []}]
  no claims respelled: [{spec.volumeClaimTemplates: null}, {spec.volumeClaimTemplates: []}]
  claim class: [{}, {spec.volumeClaimTemplates.0.spec.storageClassName: fast}]
  claim class empty: [{}, {spec.volumeClaimTemplates.0.spec.storageClassName: ""}]
  claim attributes class: [{}, {spec.volumeClaimTemplates.0.spec.volumeAttributesClassName: gold}]
  claim selector empty: [{}, {spec.volumeClaimTemplates.0.spec.selector: {}}]
  claim mode spelled: [{}, {spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem}]
  claim mode block: [{}, {spec.volumeClaimTemplates.0.spec.volumeMode: Block}]
  claim type spelled: [{}, {spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim}]
  claim timestamp null: [{}, {spec.volumeClaimTemplates.0.metadata.creationTimestamp: null}]
  claim status empty: [{}, {spec.volumeClaimTemplates.0.status: {}}]
  claim status pending: [{}, {spec.volumeClaimTemplates.0.status.phase: Pending}]
  replicas: [{spec.replicas: 1}, {spec.replicas: 3}]
  template: [{}, {spec.template.spec.containers.0.image: "a:2"}]
  update strategy: [{spec.updateStrategy.type: OnDelete}, {spec.updateStrategy.type: RollingUpdate}]
  update partition: [{}, {spec.updateStrategy.rollingUpdate.partition: 1}]
  min ready seconds: [{}, {spec.minReadySeconds: 10}]
  ordinals: [{}, {spec.ordinals.start: 1}]
  revision history: [{}, {spec.revisionHistoryLimit: 3}]
  claim retention: [{}, {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}]
  rolling update named: [{spec.updateStrategy.type: RollingUpdate}, {spec.updateStrategy.type: OnDelete}]
  rolling update written first: [{spec.updateStrategy.rollingUpdate.partition: 0}, {spec.updateStrategy.type: OnDelete}]
  rolling update left behind: [{}, {spec.updateStrategy.type: OnDelete}]
  rolling update written as null: [{}, {spec.updateStrategy: {type: OnDelete, rollingUpdate: null}}]
